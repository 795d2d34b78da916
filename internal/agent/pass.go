package agent

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/check/syntax"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/preview"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/sandbox"
)

// A pass takes a program from its start to its end once.
type pass struct {
	*run
	journal *journal
	script  *syntax.Script

	// waiting are the calls that the program awaits, oldest first; a nil entry gets a placeholder.
	waiting  []awaited
	inFlight sync.WaitGroup
	seen     guard.Exposure
	// held are the calls that were kept back, in need of permission.
	held       []*clearance
	holdsWrite bool
	forecast   forecast
	// omitted are the left-out requests that the program has come to, and
	// passedOver is set once any call has been passed over.
	omitted    map[*clearance]bool
	passedOver bool
	// pretending is set once the program has been given a placeholder. From then
	// on nothing is sent, and unsure is set once its course may depend on one.
	pretending, unsure bool
	// reserved are the clearances that calls made while pretending would use.
	reserved map[*clearance]bool
	// maybeDone has the keys of the writes that threw, and may have been carried out all the same.
	maybeDone map[string]bool
	// saveFailed is set once a write that is no deletion has thrown.
	saveFailed bool
	// granted counts the writes that rest on the run's grant.
	granted int

	atHand atHand
	// looksUp remembers what [pass.onlyLooksUp] found, and repeats counts the calls that it spared a request.
	looksUp map[*catalog.Op]bool
	repeats int
	// answered counts the calls whose replies the program has had.
	answered int
	timing   timing
	pace     pace
}

type awaited struct {
	id    int
	entry *entry
	// passedOver marks a call that will never be made.
	passedOver bool
}

// A callError ends a pass at a call that could not be made, whatever the program would catch.
type callError struct {
	call sandbox.Call
	ref  catalog.Ref
	// action is set if the request could be written.
	action *result.Action
	err    error
}

func (e *callError) Error() string { return e.err.Error() }
func (e *callError) Unwrap() error { return e.err }

// drive returns the program's last step. No call is in flight when it returns.
func (p *pass) drive(ctx context.Context) (sandbox.Step, error) {
	// Reads end with the pass. A write that has left is waited for, so that its result is known.
	reading, stopReading := context.WithCancel(ctx)
	defer func() {
		stopReading()
		p.inFlight.Wait()
		p.journal.dropAbandoned()
	}()

	p.reserved, p.omitted, p.maybeDone = map[*clearance]bool{}, map[*clearance]bool{}, map[string]bool{}
	p.atHand, p.looksUp = newAtHand(), map[*catalog.Op]bool{}
	p.seen.ModelRead = p.journal.ModelRead || len(p.journal.Given) > 0
	p.seen.Incomplete = p.journal.InheritedGap || p.journal.restsOnCut()
	p.seen.Doubted, p.seen.Standing = p.journal.restsOnDoubt(), p.journal.standing()
	p.forecast.replayed = len(p.journal.entries)
	p.seen.Altered = p.journal.altered()
	p.expose(p.journal.Read...)
	for _, name := range p.journal.Described {
		p.seen.Described = append(p.seen.Described, p.policy(name))
	}
	program, step, err := p.start(ctx)
	if err != nil {
		return step, err
	}
	defer program.Close()
	for !step.Done {
		if err := p.admitAll(ctx, reading, step); err != nil {
			return step, err
		}
		p.readAhead(ctx, reading)
		began := time.Now()
		if err := p.giveEarly(ctx, program); err != nil {
			return step, err
		}
		var reply sandbox.Reply
		if reply, err = p.nextReply(ctx); err != nil {
			return step, err
		}
		p.timing.waited += time.Since(began)
		p.noteAnswered()
		began = time.Now()
		if step, err = program.Resume(ctx, reply); err != nil {
			break
		}
		p.timing.ran += time.Since(began)
	}
	p.unsure = p.unsure || step.Touched
	return step, err
}

// admitAll admits a step's calls. One whose fault may be a placeholder's doing gets a placeholder too.
func (p *pass) admitAll(ctx, reading context.Context, step sandbox.Step) error {
	if err := p.checkBurst(ctx, step.Calls); err != nil {
		return err
	}
	for i, call := range step.Calls {
		if step.Touched && i >= step.Untouched {
			p.unsure = true
		}
		switch err := p.admit(ctx, reading, call); {
		case err == nil:
		case errors.Is(err, errRehearsedEnough) || !p.excusable(err):
			return err
		case p.pretending:
			p.awaitPlaceholder(call)
		default:
			p.passOver(call)
		}
	}
	p.unsure = p.unsure || step.Touched
	return nil
}

func (p *pass) start(ctx context.Context) (stepper, sandbox.Step, error) {
	j := p.journal
	if j.Call != nil {
		return oneCall{}, sandbox.Step{Calls: []sandbox.Call{*j.Call}}, nil
	}
	names := make([]string, len(p.sources))
	for i, source := range p.sources {
		names[i] = source.Catalog.Name
	}
	return p.Pool.Start(ctx, sandbox.Program{Code: j.Code, Sources: names, Now: j.Now, Seed: j.Seed, Globals: j.Globals, EarlierCut: j.earlierCut()}, p.Settings.Sandbox)
}

func (p *pass) expose(names ...string) {
	for _, name := range names {
		if !slices.ContainsFunc(p.seen.Read, func(read guard.Policy) bool { return read.Source == name }) {
			p.seen.Read = append(p.seen.Read, p.policy(name))
		}
	}
}

func (p *pass) nextReply(ctx context.Context) (sandbox.Reply, error) {
	if len(p.waiting) == 0 {
		return sandbox.Reply{}, errors.New("the program waits for something that will never happen")
	}
	next := p.waiting[0]
	p.waiting = p.waiting[1:]
	if next.entry == nil {
		p.pretending = p.pretending || !next.passedOver
		return sandbox.Reply{ID: next.id, Placeholder: true}, nil
	}
	select {
	case <-next.entry.done:
	case <-ctx.Done():
		return sandbox.Reply{}, ctx.Err()
	}
	e := next.entry
	if err := p.checkCutShort(e); err != nil {
		return sandbox.Reply{}, err
	}
	if e.State != "" {
		// What was read while the write was on its way may be from before it.
		p.atHand = newAtHand()
	}
	p.expose(e.Action.Source)
	switch {
	case e.Err == nil:
		p.forecast.heard(e)
		p.seen.Incomplete = p.seen.Incomplete || e.State == "" && len(e.Response.Gaps) > 0
		return e.settlement(next.id), nil
	case e.Err.Kind == backend.Refused || e.Err.Kind == backend.BadArguments:
		return sandbox.Reply{}, &callError{ref: e.ref, err: e.Err}
	}
	if e.State == result.Unknown || e.State == result.Sent && e.Err.Status >= http.StatusInternalServerError {
		p.maybeDone[e.Key] = true
	}
	p.saveFailed = p.saveFailed || e.State != "" && !preview.Deletes(e.ref)
	p.seen.FailedRead = p.seen.FailedRead || e.State == "" && e.Err.Kind != backend.NotFound
	return e.settlement(next.id), nil
}

// excusable reports whether err may be the placeholders' doing, not the program's.
func (p *pass) excusable(err error) bool {
	if errors.Is(err, errRehearsedEnough) {
		return true
	}
	_, short := errors.AsType[*shortage](err)
	if _, forbidden := errors.AsType[refusal](err); forbidden || short || !p.pretending && !p.passedOver {
		return false
	}
	if fault, ok := errors.AsType[*sandbox.Fault](err); ok {
		return fault.Call < 0 && fault.Class != "ReferenceError"
	}
	_, unknown := errors.AsType[*catalog.UnknownOpError](err)
	return p.unsure && !unknown
}
