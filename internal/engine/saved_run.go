package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"parley.example/parley/internal/agent"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/remedy"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/saved"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/store"
)

// ErrChanged is in the error for a saved question whose program is not the one that its runner knows.
var ErrChanged = errors.New("the saved question has changed")

// SavedQuestions returns the saved questions of req.User, and those that others share with them.
// Req says only who asks and, if it has Sources, keeps to those that need no other.
func (e *Engine) SavedQuestions(ctx context.Context, req agent.Request) ([]*saved.Question, error) {
	return withSnapshot(ctx, e, func(snap *snapshot) ([]*saved.Question, error) {
		s, err := e.shelf(ctx, snap, req.User, "")
		s.questions = slices.DeleteFunc(s.questions, func(q *saved.Question) bool { return !within(q, req.Sources) })
		for _, q := range s.questions {
			q.Stale = q.Changes(s.sources)
		}
		return s.questions, err
	})
}

// SavedQuestion returns the question that req.User means by NAME or OWNER/NAME, with the choices that are theirs.
func (e *Engine) SavedQuestion(ctx context.Context, req agent.Request, ref string) (*saved.Question, error) {
	return withSnapshot(ctx, e, func(snap *snapshot) (*saved.Question, error) {
		q, s, err := e.findSaved(ctx, snap, req.User, ref)
		if err == nil {
			q.Stale = q.Changes(s.sources)
			q.AddChoices(s.sources, func(ref catalog.Ref) *profile.Profile { return e.seenBy(ctx, snap, req, ref) })
		}
		return q, err
	})
}

// seenBy returns what an operation was seen to give with a request's credentials.
func (e *Engine) seenBy(ctx context.Context, snap *snapshot, req agent.Request, ref catalog.Ref) *profile.Profile {
	i := slices.IndexFunc(snap.agent.Sources, func(s *source.Source) bool { return s.Catalog == ref.Source })
	return e.memory.Profile(ctx, agent.NewScope(snap.agent.Sources[i], req.Credentials), ref.Op)
}

// within reports whether q needs only these sources. None stands for all.
func within(q *saved.Question, sources []string) bool {
	return len(sources) == 0 || !slices.ContainsFunc(q.Sources, func(name string) bool { return !slices.Contains(sources, name) })
}

// BindSaved finds the question that req.Saved names and checks its arguments. Running
// req does that too, and reports a fault as a failed Result, where this returns
// [ErrNotFound], [ErrInvalid] or [ErrChanged]. The request that it returns is ready to run.
func (e *Engine) BindSaved(ctx context.Context, req agent.Request) (agent.Request, error) {
	return withSnapshot(ctx, e, func(snap *snapshot) (agent.Request, error) {
		q, s, err := e.findSaved(ctx, snap, req.User, req.Saved.Name)
		if err != nil {
			return req, err
		} else if !within(q, req.Sources) {
			return req, noSaved(req.Saved.Name)
		}
		if i := slices.IndexFunc(q.Sources, func(name string) bool { return !snap.has(name) }); i >= 0 {
			return req, classed(ErrNotFound, fmt.Errorf("%s needs the source %s, which is not there: "+remedy.NameSource, q.Ref, q.Sources[i], q.Sources[i], q.Sources[i]))
		}
		if req.Bound, err = e.bind(ctx, s, q, *req.Saved); err != nil {
			return req, err
		}
		req.Sources, req.NoModel = q.Sources, true
		return req, nil
	})
}

func (e *Engine) bind(ctx context.Context, s *shelf, q *saved.Question, call saved.Call) (*saved.Bound, error) {
	switch {
	case call.Version != "" && call.Version != q.Version:
		return nil, classed(ErrChanged, fmt.Errorf("the saved question %s has changed, and is no longer version %s", q.Ref, call.Version))
	case q.Accepted != "":
		return nil, classed(ErrChanged, fmt.Errorf("the owner of %s has changed it since you last ran it: "+remedy.AcceptSaved, q.Ref, q.Ref))
	}
	q.AddChoices(s.sources, nil)
	bound, err := q.Bind(call.Args)
	if err != nil {
		return nil, classed(ErrInvalid, err)
	}
	bound.Borrowed, bound.Unattended = q.Owner != s.reader, call.Unattended
	if bound.Borrowed && s.acceptedOf(q) == nil {
		err = e.accept(ctx, s.reader, q)
	}
	return bound, err
}

func (e *Engine) accept(ctx context.Context, reader string, q *saved.Question) error {
	db, err := e.Store(ctx)
	if err != nil {
		return err
	}
	return db.Accept(ctx, reader, store.Accepted{Owner: q.Owner, Name: q.Name, Version: q.Version, Program: q.Program})
}

// run carries out every request, and so every run of a saved question, whose Result has Saved set.
func (e *Engine) run(ctx context.Context, req agent.Request, listen func(result.Event)) *result.Result {
	if req.Saved != nil && req.Bound == nil {
		var err error
		if req, err = e.BindSaved(ctx, req); err != nil {
			return agent.Failure(err)
		}
	}
	res := e.carryOut(ctx, req, listen)
	if req.Bound != nil && res.Saved == nil {
		// It never began, as when its source would not load.
		res.Planner, res.Saved = "saved", req.Bound.Origin()
	}
	e.remember(ctx, req, res)
	e.noteShapes(ctx, req, res)
	return res
}

// noteShapes keeps how the replies to a saved question's run were made, where
// its saving did not show that: it was not run then, or a list was empty.
// Only its owner's runs count, since the API may show another person other fields.
func (e *Engine) noteShapes(ctx context.Context, req agent.Request, res *result.Result) {
	if req.Bound == nil || req.Bound.Borrowed || req.DryRun || !res.Outcome.OK() || res.Saved.Doubted {
		return
	}
	ran := req.Bound.Question
	added, err := withSnapshot(ctx, e, func(snap *snapshot) (bool, error) {
		sources, err := snap.catalogs(nil)
		return ran.NoteShapes(sources, res, func(ref catalog.Ref) *profile.Profile { return e.seenBy(ctx, snap, req, ref) }), err
	})
	if err == nil && added {
		_, err = e.changeSaved(ctx, ran.Owner, ran.Name, func(q *saved.Question) (*saved.Question, error) {
			if q == nil || q.Version != ran.Version {
				return nil, ErrChanged
			}
			for _, shape := range ran.Shapes {
				q.AddShape(shape)
			}
			return q, nil
		})
	}
	if err != nil && !errors.Is(err, ErrChanged) && ctx.Err() == nil {
		e.warn("how the replies of %s are made was not kept: %v", ran.Ref, err)
	}
}
