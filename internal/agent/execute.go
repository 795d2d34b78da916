package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"parley.example/parley/internal/check/program"
	"parley.example/parley/internal/check/syntax"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/text"
)

// execute runs a journal's program to its end.
//
// A program that writes is first rehearsed: each write is held back and answered
// with a placeholder. That finds its faults and refusals before anything is
// changed, and gathers the writes to approve together. The program then runs
// again from the start, on the responses that the journal already holds.
func (r *run) execute(ctx context.Context, j *journal) *ending {
	r.step("run", "Running")
	r.cited = j
	if j.Globals == nil && r.req.Resume == nil {
		r.lend(j)
	}
	if r.req.Resume == nil {
		j.Described = r.inView(ctx, j)
	}
	end := r.passes(ctx, j)
	for e := range j.made() {
		if e.State == "" && e.Response != nil && len(e.Response.Gaps) == 0 {
			r.reads[e.Key] = e
		}
	}
	if end.corrected != "" {
		j.Code, j.entries, j.budget, j.headKept, j.Rehearsed = end.corrected, nil, r.newBudget(), false, false
		j.planning = planning{}
		j.corrections++
		return r.execute(ctx, j)
	}
	return r.report(j, end)
}

func (r *run) passes(ctx context.Context, j *journal) *ending {
	var parsed *syntax.Script
	if j.Call == nil {
		// A program that does not parse gets its message, with a position, from the sandbox.
		parsed, _ = syntax.Parse(j.Code)
	}
	for {
		r.applyAllowances(j)
		p := &pass{run: r, journal: j, script: parsed}
		if end := p.play(ctx); end != nil {
			return end
		}
	}
}

// play takes the program through once. It returns nil if another pass is to follow.
func (p *pass) play(ctx context.Context) *ending {
	j := p.journal
	last, err := p.drive(ctx)
	short, needsMore := errors.AsType[*shortage](err)
	switch look := p.looking(last); {
	case ctx.Err() != nil:
		return &ending{Result: stopped(ctx)}
	case needsMore:
		return p.askForMore(ctx, short)
	case err != nil && !p.excusable(err):
		return cmp.Or(p.savedThrew(err, last), p.faulted(ctx, j, err))
	case look != nil:
		return look
	case len(p.held) == 0 && j.altered() && j.Call == nil:
		return p.concludeAltered()
	case len(p.held) == 0:
		return p.conclude(ctx, j, p.script, last)
	}
	if err := p.checkGrant(); err != nil {
		return p.faulted(ctx, j, err)
	}
	assumed := len(j.Assumptions)
	if end := p.checkRehearsal(ctx, j, p.script, last, p.held); end != nil {
		return end
	}
	if assumed == 0 && len(j.Assumptions) > 0 {
		// The guard must rule on the writes again, knowing of the doubts.
		return nil
	}
	return p.clear(ctx)
}

var earlierUse = regexp.MustCompile(`(?:^|[^\w$. ]|\b(?:return|of|in|await) |[^\w] )earlier\b(?:\[(\d+)\])?`)

// lend gives the program the attachments and earlier results that it names.
func (r *run) lend(j *journal) {
	j.Globals = map[string]json.RawMessage{}
	if len(r.req.Files) > 0 && strings.Contains(j.Code, "files") {
		j.Globals["files"] = text.JSON(r.req.Files)
	}
	if len(r.req.Files) > 0 && strings.Contains(j.Code, "tables") {
		j.Globals["tables"] = text.JSON(r.tables())
	}
	uses := earlierUse.FindAllStringSubmatch(j.Code, -1)
	if len(uses) == 0 || len(r.req.History) == 0 {
		return
	}
	earlier := make([]json.RawMessage, len(r.req.History))
	j.Earlier = make([]program.Earlier, len(r.req.History))
	for i, turn := range r.req.History {
		if !slices.ContainsFunc(uses, func(use []string) bool { return use[1] == "" || use[1] == strconv.Itoa(i) }) || len(turn.Data) == 0 {
			continue
		}
		earlier[i], j.Earlier[i] = guard.VoidMasks(turn.Data), standing(turn, r.req.History[i+1:])
		j.Inherited = append(j.Inherited, turn.Citations...)
		j.InheritedGap = j.InheritedGap || turn.Partial
		for _, citation := range turn.Citations {
			if !citation.Description {
				j.Read = append(j.Read, citation.Source)
			}
		}
	}
	j.Globals["earlier"] = text.JSON(earlier)
}
