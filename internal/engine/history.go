package engine

import (
	"context"
	"errors"
	"time"

	"parley.example/parley/internal/agent"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/saved"
	"parley.example/parley/internal/store"
	"parley.example/parley/internal/text"
	"parley.example/parley/internal/watch"
)

// Series is one person's runs of one saved question with one set of arguments.
type Series struct {
	// Name is what that person calls the question.
	Name string
	Args map[string]any
	// Result is the last run's, as [watch.Bounded] leaves it.
	Result *result.Result
	// Runs has the newest first.
	Runs []Point
}

// Point is what is kept of one run. Its JSON form is what is stored.
type Point struct {
	At      time.Time      `json:"at"`
	Outcome result.Outcome `json:"outcome"`
	Answer  string         `json:"answer"`
	// Value is the number that it gave, or else its count of rows.
	Value *float64 `json:"value,omitempty"`
	// Watch is the watch that ran it, if one did, and Due when that was to run.
	Watch string    `json:"watch,omitempty"`
	Due   time.Time `json:"due,omitzero"`
}

func seriesOf(user, ref string, args map[string]any) store.Series {
	if args == nil {
		args = map[string]any{}
	}
	return store.Series{Owner: user, Name: ref, Args: text.JSON(args)}
}

// PointOf returns a user's run of a saved question as the history keeps it. Of p, it fills in what res tells.
func (e *Engine) PointOf(user, ref string, args map[string]any, res *result.Result, p Point) store.Point {
	p.At, p.Outcome, p.Answer, p.Value = p.At.UTC().Truncate(time.Millisecond), res.Outcome, text.Line(res.Answer, 200), watch.Value(res)
	series := seriesOf(user, ref, args)
	series.Result = text.JSON(watch.Bounded(res))
	return store.Point{Series: series, At: p.At, Body: text.JSON(p), Keep: e.env.Values().Watches.History.Value}
}

// remember puts a run into its runner's history, if it was one of a saved question.
func (e *Engine) remember(ctx context.Context, req agent.Request, res *result.Result) {
	unfinished := req.DryRun || res.Outcome == result.NeedsApproval || ctx.Err() != nil
	if res.Saved == nil || unfinished || req.Saved != nil && req.Saved.Watched {
		return
	}
	db, err := e.Store(ctx)
	if err == nil {
		err = e.env.Values().Watches.History.Err
	}
	if err == nil {
		err = db.AddPoint(ctx, e.PointOf(req.User, res.Saved.Ref, res.Saved.Args, res, Point{At: time.Now()}))
	}
	if err != nil {
		e.warn("this run of %s is not in its history: %v", res.Saved.Ref, err)
	}
}

// History returns a user's own runs of one saved question or, if ref is empty, the series
// that ran last of each question that they still have. A series has at most limit runs, unless that is 0.
func (e *Engine) History(ctx context.Context, user, ref string, limit int) ([]Series, error) {
	questions, err := e.meant(ctx, user, ref)
	if err != nil || len(questions) == 0 {
		return nil, err
	}
	if ref != "" {
		ref = questions[0].Ref
	}
	usable := map[string]bool{}
	for _, q := range questions {
		usable[q.Ref] = true
	}
	db, err := e.Store(ctx)
	if err != nil {
		return nil, err
	}
	if kept := e.env.Values().Watches.History.Value; limit == 0 || limit > kept {
		limit = kept
	}
	rows, err := db.History(ctx, user, ref)
	var all []Series
	for _, row := range rows {
		if !usable[row.Name] {
			continue
		}
		series, err := readSeries(ctx, db, row, limit)
		if err != nil {
			return nil, err
		}
		all = append(all, series)
	}
	return all, err
}

// meant returns the one saved question that a user means by ref or, if that is empty, all that they have.
func (e *Engine) meant(ctx context.Context, user, ref string) ([]*saved.Question, error) {
	if ref == "" {
		return e.SavedQuestions(ctx, agent.Request{User: user})
	}
	q, err := e.SavedQuestion(ctx, agent.Request{User: user}, ref)
	return []*saved.Question{q}, err
}

func readSeries(ctx context.Context, db *store.DB, row store.Series, limit int) (Series, error) {
	bodies, err := db.Points(ctx, row, limit)
	series := Series{Name: row.Name, Runs: make([]Point, len(bodies))}
	err = errors.Join(err, text.DecodeJSON(row.Args, &series.Args), text.DecodeJSON(row.Result, &series.Result))
	for i, body := range bodies {
		err = errors.Join(err, text.DecodeJSON(body, &series.Runs[i]))
	}
	return series, err
}

// Holds tests a condition on the result of a user's run of a saved question. A change is
// one since the last such test with the same arguments, so other runs do not hide it.
func (e *Engine) Holds(ctx context.Context, user string, when watch.Condition, res *result.Result) (holds bool, err error) {
	changed := false
	if when.Compares() && res.Outcome.OK() {
		db, err := e.Store(ctx)
		if err == nil {
			changed, err = db.SwapDigest(ctx, seriesOf(user, res.Saved.Ref, res.Saved.Args), watch.Digest(res))
		}
		if err != nil {
			return false, err
		}
	}
	holds, _, err = when.Test(res, changed)
	return holds, err
}
