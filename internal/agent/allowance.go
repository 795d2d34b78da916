package agent

import (
	"context"
	"fmt"
	"slices"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/remedy"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/sandbox"
)

// A shortage ends a pass whose program needs more requests than the run may make.
type shortage struct {
	// next is the first request that does not fit.
	next result.Action
	// pages is how many requests a list needs that the limit cut short, if one was.
	pages int
}

func (*shortage) Error() string { return "the run needs more requests" }

// limit returns how many requests the run may make.
func (r *run) limit() int { return min(max(r.Settings.MaxRequests, r.allowed), r.ceiling()) }

// ceiling returns how many a person may allow it.
func (r *run) ceiling() int { return max(r.Settings.MaxRequests, r.Settings.MaxAllowed) }

// pagesAreFree reports whether the full pages of a list go uncounted. They
// count against a limit that cannot be lifted, since each request may cost money.
func (r *run) pagesAreFree() bool { return r.ceiling() > r.Settings.MaxRequests }

// applyAllowances gives the journal a new budget if a person has allowed more requests.
func (r *run) applyAllowances(j *journal) {
	for _, c := range j.Cleared {
		r.allowed, r.expected = max(r.allowed, c.Action.Allows), max(r.expected, c.Calls)
	}
	if j.budget.MaxRequests == r.limit() {
		return
	}
	if j.budget = r.newBudget(); j.Rehearsed {
		j.budget.Double()
	}
}

// shortAt is the error for a call past the limit.
func (p *pass) shortAt(ctx context.Context, call sandbox.Call) error {
	ref, err := p.lookup(call.Source, call.Op)
	if err != nil || p.pretending && p.unsure {
		return p.journal.budget.Spent()
	}
	_, action, err := p.prepare(ctx, ref, call.Args)
	if err != nil {
		return p.journal.budget.Spent()
	}
	return &shortage{next: action}
}

// checkBurst stops a program before it sends any of more reads at once than would fit.
func (p *pass) checkBurst(ctx context.Context, calls []sandbox.Call) error {
	if len(calls) < 2 || p.pretending || p.journal.Rehearsed || calls[len(calls)-1].ID-p.repeats < p.limit() {
		return nil
	}
	count, isNew := calls[0].ID-p.repeats, p.newCalls()
	for _, call := range calls {
		// An unknown operation is reported when its call is admitted, and writes are counted by a rehearsal.
		ref, _ := p.lookup(call.Source, call.Op)
		if ref.Op == nil || ref.Op.Effect != catalog.Read {
			return nil
		}
		if isNew(call, ref) && p.atHand.lookups[keyOf(call)] == nil {
			count++
		}
	}
	if count <= p.limit() {
		return nil
	}
	return p.shortAt(ctx, calls[0])
}

// newCalls returns a function that tells the calls which need a request from those that repeat a lookup.
func (p *pass) newCalls() func(sandbox.Call, catalog.Ref) bool {
	seen := map[string]bool{}
	return func(call sandbox.Call, ref catalog.Ref) bool {
		key := keyOf(call)
		repeats := seen[key] && p.onlyLooksUp(ref)
		seen[key] = true
		return !repeats
	}
}

// checkCutShort stops a program before it gets a reply that the limit cut short, if a person could allow the rest.
func (p *pass) checkCutShort(e *entry) error {
	if !p.cutShort(e) || p.limit() == p.ceiling() {
		return nil
	}
	if e.Err != nil {
		return &shortage{next: e.Action}
	}
	// With no total, a list may have no end.
	if e.total <= e.Response.Rows || e.Response.Rows == 0 {
		return nil
	}
	pages := (e.total*e.Response.Pages + e.Response.Rows - 1) / e.Response.Rows
	if pages > p.ceiling() {
		return nil
	}
	return &shortage{next: e.Action, pages: pages}
}

func (p *pass) cutShort(e *entry) bool {
	if e.State != "" || e.kept || e.id < p.answered || p.journal.budget.RequestsLeft() > 0 {
		return false
	}
	return e.Err != nil && e.Err.Kind == backend.OverLimit || e.Response != nil && len(e.Response.Gaps) > 0
}

// askForMore counts what the program needs, and puts that to a person. It returns nil if the run goes on.
func (p *pass) askForMore(ctx context.Context, short *shortage) *ending {
	j, needs := p.journal, demand{requests: max(short.pages-1, 0)}
	// No lookup serves a call after the approval, so each is counted anew.
	p.atHand = newAtHand()
	for e := range j.made() {
		if p.cutShort(e) {
			j.entries[e.id] = nil
			continue
		}
		if !e.Repeat {
			needs.requests += e.requests(j.budget)
		}
	}
	isNew := p.newCalls()
	needs.sure = p.scout(ctx, nil, func(call sandbox.Call, ref catalog.Ref) bool {
		if call.Dependent() || isNew(call, ref) {
			needs.requests++
		}
		needs.calls = call.ID + 1
		return needs.requests <= p.ceiling()
	})
	needs.requests = max(needs.requests, p.limit()+1)
	switch {
	case ctx.Err() != nil:
		return &ending{Result: stopped(ctx)}
	case needs.requests > p.ceiling():
		return &ending{Result: Failure(fmt.Errorf("the question needs more than the run's limit of %d requests; narrow it or "+remedy.MoreRequests, p.ceiling()))}
	}
	return p.seekAllowance(ctx, short.next, needs)
}

// A demand is what a program needs in all.
type demand struct {
	requests, calls int
	// sure reports that it can need no more, retries apart.
	sure bool
	// with, if set, is a phrase that says what is among the requests.
	with string
}

// seekAllowance asks a person to allow the requests that a program needs, of which next is the first that must wait.
func (p *pass) seekAllowance(ctx context.Context, next result.Action, needs demand) *ending {
	// Retries take requests too, and a count that is not sure should not be asked about again and again.
	allows, about := needs.requests+needs.requests/10, "about"
	if !needs.sure {
		allows, about = max(allows, 2*p.limit()), "at least"
	}
	allows = min(allows, p.ceiling())
	next.Allows = allows
	next.Reason = fmt.Sprintf("The question needs %s %d requests%s, and a run may make %d unasked. Approval allows it up to %d.",
		about, needs.requests, needs.with, p.limit(), allows)
	p.journal.Pending, p.journal.headKept = []*clearance{{Action: next, Calls: needs.calls}}, false
	return p.seekApproval(ctx, p.journal)
}

// requests returns how many a call took of a budget's.
func (e *entry) requests(budget *backend.Budget) int {
	if e.Response == nil {
		return 1
	}
	return budget.Charge(e.Response.Pages, e.Response.Rows)
}

// asksAllowance reports whether what is pending is only a number of requests.
func asksAllowance(pending []*clearance) bool {
	return slices.ContainsFunc(pending, func(c *clearance) bool { return c.Action.Allows > 0 })
}
