package agent

import (
	"slices"
	"strings"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/check/syntax"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/text/english"
)

// atHand holds the replies that a pass has, or will have, without another request.
// A write may change any of them, as may whatever a program polls for, and an approval ends the pass.
type atHand struct {
	// lookups are the reads that have been made, by key, of operations that the program only looks things up with.
	lookups map[string]*entry
	// trials say of each such operation whether its replies stay the same.
	trials map[*catalog.Op]*trial
	// ahead are the reads of each such operation that are sent before the program comes to them.
	ahead map[*catalog.Op]*readAhead
	// polled has the keys of the other reads that have been made.
	polled map[string]bool
	// outdated is set once one of those has been sent: the replies from before this program may not show what it waited for.
	outdated bool
}

func newAtHand() atHand {
	return atHand{lookups: map[string]*entry{}, trials: map[*catalog.Op]*trial{}, ahead: map[*catalog.Op]*readAhead{}, polled: map[string]bool{}}
}

// onlyLooksUp reports whether one reply may serve all the program's like calls of a read.
func (p *pass) onlyLooksUp(ref catalog.Ref) bool {
	if p.script == nil || ref.Op.Effect != catalog.Read {
		return false
	}
	verdict, known := p.looksUp[ref.Op]
	if !known {
		verdict = !drawsAtRandom(ref.Op) && p.script.OnlyLooksUp(func(site syntax.Site) bool {
			named, _ := p.lookup(site.Source, site.Op)
			return site.Source == "" || site.Source == ref.Source.Name && (site.Op == "" || named.Op == ref.Op)
		})
		p.looksUp[ref.Op] = verdict
	}
	return verdict
}

// drawWords mark a read that gives something new each time. A [trial] can miss one that has few outcomes.
var drawWords = strings.Fields("random randomly randomize randomized shuffle shuffled draw roll generate")

func drawsAtRandom(op *catalog.Op) bool {
	words := english.KeyWords(op.Path + " " + op.ID + " " + op.Summary)
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(drawWords, word) })
}

// reuse returns an entry whose reply will do for the read e, or nil if e must be sent.
func (p *pass) reuse(e *entry) *entry {
	if first := p.atHand.lookups[e.Key]; first != nil {
		if e.Repeat = p.mayServe(first, e); e.Repeat {
			return first
		}
		return nil
	}
	if p.onlyLooksUp(e.ref) {
		p.atHand.lookups[e.Key] = e
	} else {
		p.notePoll(e)
	}
	if early := p.atHand.ahead[e.ref.Op].take(e.Key); early != nil {
		return early
	}
	// A reply to a sample or an earlier program serves once, so that a program which polls gets a new one.
	earlier := p.earlier(e.Key)
	delete(p.reads, e.Key)
	return earlier
}

// notePoll forgets the replies that may be from before whatever the read e waits for.
func (p *pass) notePoll(e *entry) {
	if p.atHand.polled[e.Key] {
		p.atHand = newAtHand()
	}
	p.atHand.polled[e.Key] = true
	if p.reads[e.Key] == nil {
		p.atHand.outdated = true
	}
}

// earlier returns the reply that a sample or an earlier program got, if it is still good.
func (p *pass) earlier(key string) *entry {
	if p.wrote || p.atHand.outdated {
		return nil
	}
	return p.reads[key]
}

// known returns the entry that has, or will have, the reply to a call; nil if there is none. It uses nothing up.
func (p *pass) known(call sandbox.Call, ref catalog.Ref) *entry {
	key := keyOf(call)
	if made := p.journal.at(call.ID); made != nil && made.Key == key {
		return made
	}
	if ahead := p.atHand.ahead[ref.Op]; ahead != nil && ahead.sent[key] != nil {
		return ahead.sent[key]
	}
	return p.atHand.lookups[key]
}
