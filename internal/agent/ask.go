package agent

import (
	"context"
	"errors"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/plan"
	"parley.example/parley/internal/plan/direct"
	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/remedy"
	"parley.example/parley/internal/result"
)

var errSteered = errors.New("steered")

// steered answers the question, starting again whenever a correction arrives in time.
func (r *run) steered(ctx context.Context) *result.Result {
	if refused := r.disown(ctx); refused != nil {
		return refused
	}
	question := r.req.Question
	for {
		attempt, cancel := context.WithCancelCause(ctx)
		correction := make(chan string, 1)
		go r.awaitSteer(attempt, cancel, correction)
		res := r.askConfined(attempt, question)
		cancel(nil)
		more, heard := <-correction
		if !heard {
			return res
		}
		// However late it comes, a correction turns this answer down.
		r.retire(ctx, r.Memory.Book(ctx, r.req.User).Answering(r.req.Question))
		if !errors.Is(context.Cause(attempt), errSteered) && !r.restartable() {
			res.Notes = append(res.Notes, "A correction came too late to change this run: "+more)
			return res
		}
		question += "\n" + more
	}
}

// awaitSteer passes on the next correction, and stops the attempt if it can be started again.
func (r *run) awaitSteer(attempt context.Context, cancel context.CancelCauseFunc, correction chan<- string) {
	defer close(correction)
	select {
	case <-attempt.Done():
	case more, open := <-r.req.Steer:
		if !open {
			return
		}
		correction <- more
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.restartable() {
			cancel(errSteered)
		}
	}
}

// restartable reports that nothing has yet been done that cannot be taken back.
func (r *run) restartable() bool { return !r.wrote && r.streamed.Len() == 0 }

// commit marks the point past which the question is never planned again.
func (r *run) commit(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	r.wrote = true
	return nil
}

// ask tries each planner in turn, and each program that the planner offers.
func (r *run) ask(ctx context.Context, text string, o *offers) *result.Result {
	q := &plan.Question{Text: text, History: r.req.History, Notes: r.req.Notes, Files: r.req.Files, Tables: &r.attached,
		Now: r.req.Now, Sources: r.catalogs(), OneCall: r.req.Verbatim,
		Facts: r.Memory.Facts(ctx, r.req.User, r.catalogs()), Again: r.asksAgain(), Wrong: r.req.Wrong}
	if r.req.Op != "" {
		only, err := r.findOp(r.req.Op)
		if err != nil {
			return Failure(err)
		}
		q.Only = &only
	}
	if r.cannotCall(ctx) {
		return stopped(ctx)
	}
	r.Pool.Warm()
	book := r.Memory.Book(ctx, r.req.User)
	if !r.req.Fresh && !q.Again {
		if end := r.try(ctx, q, o, book); end != nil && end.fault == nil {
			return end.Result
		}
	}
	o.offer(ctx, q)
	if end := o.answerAsSaved(ctx, q); end != nil {
		return end.Result
	}
	r.step("route", "Finding operations")
	if r.models.Generator == nil && q.Wrong != "" {
		return ended(result.CannotAnswer, "That answer will not be given from a recipe again. To take the reason into account, a model must be "+remedy.SetUpModel+".")
	} else if r.models.Generator == nil {
		return r.try(ctx, q, o, &direct.Planner{Index: r.Index}).Result
	}
	r.step("plan", "Writing a program")
	r.modelRead = append(r.modelRead, q.ModelRead()...)
	return r.try(ctx, q, o, &plan.Model{
		Sample: r.sample,
		Model:  r.models.Generator, Index: r.Index, Outline: r.Outline, Book: book, Ranking: r.Ranking,
		Profile: func(ref catalog.Ref) *profile.Profile { return r.profile(ctx, ref) },
		Shares:  func(name string) bool { return r.share(name).WithPlanner() }, Shown: r.sight.note, Looks: r.offersLooks(),
	}).Result
}

// try returns how the last of planner's programs ended, or nil if it offered none.
func (r *run) try(ctx context.Context, q *plan.Question, o *offers, planner plan.Planner) *ending {
	p, err := planner.Plan(ctx, q)
	var end *ending
	for p != nil {
		j := r.newJournal(q.Text)
		j.Planner, j.Code, j.Subject, j.reuse = p.Planner, p.Code, p.Subject, p.Reuse
		j.Said, j.unconfirmed = append(j.Said, q.Stated()...), p.Reuse.NewValues()
		j.sections, j.repairable = p.Sections, p.Next != nil
		end = o.runPlanned(ctx, q, j)
		switch {
		case end.look != nil && p.Look != nil:
			r.looked += string(end.look.value)
			p, err = p.Look(ctx, r.show(j, end))
		case end.fault != nil && p.Next != nil:
			r.step("plan", end.repairing())
			r.sight.note(end.showsValuesOf...)
			p, err = p.Next(ctx, r.screen(j, end))
		case end.Saved != nil:
			return end
		default:
			r.remember(ctx, q, j, end)
			return end
		}
	}
	if err == nil {
		return nil
	}
	failure := Failure(err)
	if ctx.Err() != nil {
		failure = stopped(ctx)
	} else if end != nil && end.look == nil {
		failure.Answer = end.Answer + " The repair failed too: " + failure.Answer
		failure.Program, failure.Checks, failure.Citations = end.Program, end.Checks, end.Citations
	}
	failure.Planner = "model"
	return &ending{Result: failure}
}
