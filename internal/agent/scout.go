package agent

import (
	"context"
	"maps"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/sandbox"
)

// scout finds the calls that a program has yet to make. It runs a second copy, which
// gets the replies that are at hand and placeholders for the rest, and sends nothing.
// An operation that has a likeness gets that entry's reply in place of a placeholder.
// It gives each unanswered call to visit, until that returns false. It reports whether the
// copy came to its end without using a placeholder, so that no call can have been missed.
func (p *pass) scout(ctx context.Context, likeness map[*catalog.Op]*entry, visit func(sandbox.Call, catalog.Ref) bool) (sure bool) {
	program, step, err := p.start(ctx)
	if err != nil {
		return false
	}
	defer program.Close()
	var replies []sandbox.Reply
	for err == nil && !step.Done {
		for _, call := range step.Calls {
			ref, err := p.lookup(call.Source, call.Op)
			if err != nil {
				return false
			}
			from := p.known(call, ref)
			if from == nil || !from.settled() {
				if !visit(call, ref) {
					return false
				}
				from = likeness[ref.Op]
			}
			replies = append(replies, replyFrom(from, call.ID))
		}
		if len(replies) == 0 {
			return false
		}
		step, err = program.Resume(ctx, replies[0])
		replies = replies[1:]
	}
	return err == nil && !step.Touched
}

// replyFrom returns a settled entry's reply, or a placeholder if there is no entry.
func replyFrom(e *entry, id int) sandbox.Reply {
	if e == nil {
		return sandbox.Reply{ID: id, Placeholder: true}
	}
	return e.settlement(id)
}

// likenesses returns the last reply of each operation that has had two, and the one before it.
func (p *pass) likenesses() (last, before map[*catalog.Op]*entry) {
	last, before = map[*catalog.Op]*entry{}, map[*catalog.Op]*entry{}
	for e := range p.journal.made() {
		if op := e.ref.Op; !e.Repeat && e.settled() && e.Err == nil {
			last[op], before[op] = e, last[op]
		}
	}
	maps.DeleteFunc(last, func(op *catalog.Op, _ *entry) bool { return before[op] == nil })
	return last, before
}
