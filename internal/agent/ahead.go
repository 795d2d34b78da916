package agent

import (
	"context"
	"slices"
	"time"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/sandbox"
)

const (
	// leastAhead and mostAhead bound the reads of one operation that have been sent and
	// not yet used. The bound grows with each that is used, and is all that can be wasted.
	leastAhead, mostAhead = 10, 30
	// mostAwaited is how many calls a program may await together and still be read ahead of. More keep a server busy by themselves.
	mostAwaited = 5
	// leastForeseen is how many calls a scout looks ahead, or else as many as have been made.
	leastForeseen = 256
	// waitsPerScout is how many times a scout's cost a program must have spent waiting, to be worth one.
	waitsPerScout = 4
	// scoutStart is the cost of a scout beyond that of running the program, and scoutPatience bounds it.
	scoutStart, scoutPatience = 5 * time.Millisecond, time.Second
)

// A readAhead is the coming reads of one operation, in a program that awaits them one by one.
type readAhead struct {
	// foreseen are not sent yet. sent are by key.
	foreseen []foreseenRead
	sent     map[string]*entry
	used     int
	// rank is the operation's place in the order in which the program first awaited them.
	rank int
}

// A foreseenRead is a call that the program is likely to make. It may have to follow another.
type foreseenRead struct {
	call  sandbox.Call
	ref   catalog.Ref
	after *foreseenRead
	// unknown reports that its arguments hang on a reply that has not come.
	unknown bool
}

func (a *readAhead) take(key string) *entry {
	if a == nil || a.sent[key] == nil {
		return nil
	}
	early := a.sent[key]
	delete(a.sent, key)
	a.used++
	return early
}

// A timing is how long a pass's program has run, and how long it has waited since its last scout.
type timing struct{ ran, waited time.Duration }

// readAhead sends the reads that are likely to follow, if the program now waits for a lookup, and for little else.
func (p *pass) readAhead(ctx, reading context.Context) {
	heldBack := func(call awaited) bool { return call.entry == nil }
	if len(p.waiting) == 0 || len(p.waiting) > mostAwaited || slices.ContainsFunc(p.waiting, heldBack) || p.pretending {
		return
	}
	awaited := p.waiting[0].entry
	if awaited.Repeat || !p.onlyLooksUp(awaited.ref) || p.source(awaited.Action.Source).Config.NoSample {
		return
	}
	ahead := p.atHand.ahead[awaited.ref.Op]
	if ahead == nil {
		// One call is no loop.
		p.atHand.ahead[awaited.ref.Op] = &readAhead{sent: map[string]*entry{}, rank: len(p.atHand.ahead)}
		return
	}
	p.sendForeseen(ctx, reading)
	cost, ranDry := p.timing.ran+scoutStart, len(ahead.foreseen) == 0 || len(ahead.sent) == 0
	if ranDry && !awaited.settled() && p.timing.waited >= waitsPerScout*cost {
		p.timing.waited = 0
		p.foreseeLookups(p.comingCalls(ctx, cost))
		p.sendForeseen(ctx, reading)
	}
}

// comingCalls returns the calls that the program is likely to wait for, up to the first write or poll.
//
// A program may throw on a placeholder, as when it reads a date from it. It is then run with
// earlier replies for those to come, twice. Calls that are the same both times do not hang on them.
func (p *pass) comingCalls(ctx context.Context, cost time.Duration) []foreseenRead {
	calls := p.scoutLookups(ctx, cost, nil)
	if slices.ContainsFunc(calls, func(read foreseenRead) bool { return p.known(read.call, read.ref) == nil }) {
		return calls
	}
	last, before := p.likenesses()
	if len(last) == 0 {
		return calls
	}
	// Two more scouts must be waited for as the first was.
	p.timing.waited -= 2 * waitsPerScout * cost
	// A reply may come between the two, so their calls are matched by ID.
	others := map[int]string{}
	for _, read := range p.scoutLookups(ctx, cost, before) {
		others[read.call.ID] = keyOf(read.call)
	}
	calls = p.scoutLookups(ctx, cost, last)
	for i, read := range calls {
		calls[i].unknown = read.unknown || keyOf(read.call) != others[read.call.ID]
	}
	return calls
}

// scoutLookups returns the calls that one scout comes to, of the operations that are read ahead.
func (p *pass) scoutLookups(ctx context.Context, cost time.Duration, likeness map[*catalog.Op]*entry) (calls []foreseenRead) {
	ctx, cancel := context.WithTimeout(ctx, cost+scoutPatience)
	defer cancel()
	left := max(leastForeseen*len(p.atHand.ahead), len(p.journal.entries))
	p.scout(ctx, likeness, func(call sandbox.Call, ref catalog.Ref) bool {
		if p.atHand.ahead[ref.Op] != nil {
			calls = append(calls, foreseenRead{call: call, ref: ref, unknown: call.Dependent()})
		}
		left--
		return left > 0 && p.onlyLooksUp(ref)
	})
	return calls
}

// foreseeLookups lists the coming reads whose arguments are known already. Each is to follow
// the last read of an operation that the program came to earlier, which may be what it waits for.
func (p *pass) foreseeLookups(coming []foreseenRead) {
	for _, ahead := range p.atHand.ahead {
		ahead.foreseen = nil
	}
	var last *foreseenRead
	for _, read := range coming {
		ahead := p.atHand.ahead[read.ref.Op]
		for last != nil && p.atHand.ahead[last.ref.Op].rank >= ahead.rank {
			last = last.after
		}
		read.after, last = last, &read
		if !read.unknown {
			ahead.foreseen = append(ahead.foreseen, read)
		}
	}
}

// sendForeseen sends, in their order, as many foreseen reads as may go now.
func (p *pass) sendForeseen(ctx, reading context.Context) {
	for _, ahead := range p.atHand.ahead {
		for len(ahead.foreseen) > 0 && len(ahead.sent) < min(leastAhead+ahead.used, mostAhead) && p.mayGo(ahead.foreseen[0]) {
			p.sendAhead(ctx, reading, ahead, ahead.foreseen[0])
			ahead.foreseen = ahead.foreseen[1:]
		}
	}
}

// mayGo reports whether the reads that a foreseen one is to follow have their replies.
func (p *pass) mayGo(read foreseenRead) bool {
	for before := read.after; before != nil; before = before.after {
		if known := p.known(before.call, before.ref); known == nil || !known.settled() {
			return false
		}
	}
	return true
}

// sendAhead sends a read that the guard allows as things stand. It rules again when the program comes to the call.
func (p *pass) sendAhead(ctx, reading context.Context, ahead *readAhead, read foreseenRead) {
	key := keyOf(read.call)
	if p.known(read.call, read.ref) != nil || p.earlier(key) != nil {
		return
	}
	proposed, err := p.propose(ctx, read.call, read.ref)
	if err != nil || proposed.needsApproval() {
		return
	}
	ahead.sent[key] = proposed.entry()
	p.launchRead(reading, ahead.sent[key], proposed.request, nil)
}
