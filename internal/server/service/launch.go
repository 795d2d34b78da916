package service

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"parley.example/parley/internal/agent"
	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/store"
)

// RunTransient carries out, on eng, a request that belongs to no conversation and
// cannot be resumed, such as a gateway's. It ends with ctx, and takes no room
// among the admitted runs. Its Result is as callers may see it.
func (s *Service) RunTransient(ctx context.Context, eng *engine.Engine, c Caller, req agent.Request) *result.Result {
	if c.ID != "" && req.Relay != nil {
		if err := s.lendAccounts(ctx, eng, c, req.Credentials); err != nil {
			return agent.Failure(unavailable("your own credentials could not be read: try again shortly"))
		}
	}
	id := store.NewID()
	l := newLive(ctx, eng, store.Run{ID: id, Thread: id, Owner: cmp.Or(c.ID, "gateway:anonymous")})
	defer l.cancel(nil)
	l.caller, l.transient, l.listen = c, true, func(result.Event) {}
	return s.shown(ctx, s.drive(l, req))
}

// launch runs req in the background. The store has given it to this replica as row.
func (s *Service) launch(l *live, row store.Run, req agent.Request) {
	l.row, req.Steer = row, l.steer
	go func() {
		res := s.drive(l, req)
		end := ending(res, l.memory, l.packed)
		l.packed = nil
		// The caller hears of the result only once it is stored.
		err := persist(s.life, func() error { return s.db.EndRun(s.life, row, end) })
		s.log.InfoContext(l.ctx, "run", "run", row.ID, "caller", row.Owner, "outcome", res.Outcome, "planner", res.Planner,
			"model_calls", res.Usage.ModelCalls, "writes", len(res.Writes), "ms", res.ElapsedMS)
		if err != nil {
			s.log.ErrorContext(l.ctx, "a run's end was not stored", "run", row.ID, "error", err)
			err = unavailable("the run's end could not be stored: look for what became of it in the conversation before you ask again")
		}
		s.release(l, res, err)
	}()
}

// drive carries out every run, however it was started. It records the writes,
// measures the run, passes its events on, and returns its Result.
func (s *Service) drive(l *live, req agent.Request) (res *result.Result) {
	req.Keep = func(ctx context.Context, record agent.Record) error { return s.keep(ctx, l, record) }
	req.AuditOnly = l.transient
	defer s.oversee(l)()
	measure := s.options.Telemetry.Run(l.ctx, l.row.ID)
	for event := range l.engine.Stream(agent.WithEvidence(l.ctx, l.pack), req) {
		measure.Observe(event)
		if event.Kind == result.EventResult {
			res = event.Result
		} else if l.listen != nil {
			l.listen(event)
		} else if frame, ok := s.frame(event); ok {
			l.publish(frame)
		}
	}
	l.mu.Lock()
	l.sealed = true
	l.mu.Unlock()
	for len(l.steer) > 0 {
		res.Notes = append(res.Notes, "A correction came too late to change this run: "+<-l.steer)
	}
	// An agent that cannot read the journal, as when a source will not load, lists no writes.
	if len(res.Writes) == 0 && len(l.writes) > 0 {
		res.Writes = l.writes
		res.Answer += "\nThe run had begun to write: check its writes, and the API, before you ask again."
	}
	if why, ok := errors.AsType[reason](context.Cause(l.ctx)); ok && res.Outcome == result.Failed {
		res.Answer = strings.TrimSpace(res.Answer + " " + string(why))
	}
	measure.End(res, req.Resume != nil)
	return res
}
