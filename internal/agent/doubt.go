package agent

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/check/program"
	"parley.example/parley/internal/check/syntax"
	"parley.example/parley/internal/mask"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/text"
)

// maxCorrections bounds how often the checks correct one program's letter case.
const maxCorrections = 5

// An assumption is a doubt that stood.
type assumption struct {
	Text string `json:"text"`
	// Partial reports that it is about missing evidence.
	Partial bool `json:"partial,omitempty"`
}

// restsOnDoubt reports whether a write needs approval for a doubt, which never stops a person's own program.
func (j *journal) restsOnDoubt() bool { return len(j.Assumptions) > 0 && !j.ByPerson }

func (j *journal) restsOnCut() bool {
	return slices.ContainsFunc(j.Assumptions, func(a assumption) bool { return a.Partial })
}

// checkRehearsal checks a program before its writes are sent: a misread row would pick the wrong ones to change.
func (r *run) checkRehearsal(ctx context.Context, j *journal, parsed *syntax.Script, last sandbox.Step, held []*clearance) *ending {
	if parsed == nil || !slices.ContainsFunc(held, func(c *clearance) bool { return c.Write }) {
		return nil
	}
	var args []map[string]any
	for _, c := range held {
		args = append(args, c.Action.Args)
	}
	checked := j.forChecks(parsed, last)
	checked.Rehearsal, checked.Answer, checked.Data = true, gjson.GetBytes(last.Value, "answer").Str, text.JSON(args)
	_, end := r.check(ctx, j, checked)
	return end
}

// check holds a program against the checks. It ends the program's run, or
// else puts the doubts that stand in the journal and returns the notes for its answer.
func (r *run) check(ctx context.Context, j *journal, checked program.Run) ([]string, *ending) {
	checked.Knew, checked.Read, checked.Looked = r.authorKnew(j), r.ownReads(ctx, j), r.looked
	if r.req.Resume != nil && j.ModelRead {
		// What the model looked at is not kept, and its words were checked in the rehearsal.
		checked.Looked = j.Code
	}
	firstWrite := slices.IndexFunc(checked.Calls, func(call program.Call) bool { return call.Op.Effect == catalog.Write })
	checked.Cleared = firstWrite + 1
	report := program.Check(checked)
	r.markShareable(j, report.Contradictions)
	r.markShareable(j, report.Doubts)
	if len(report.Contradictions) > 0 {
		return nil, r.contradicted(j, report.Contradictions)
	}
	if r.wrote {
		// It is too late to ask the model. The doubts that the writes were cleared with stand, and so do those of later reads.
		if slices.ContainsFunc(checked.Calls[checked.Cleared:], func(call program.Call) bool { return call.Op.Effect == catalog.Read }) {
			r.state(j, report.Doubts)
		}
		return report.Notes, nil
	}
	if end := r.doubted(j, report.Doubts); end != nil {
		return nil, end
	}
	j.Assumptions = nil
	for _, earlier := range j.Earlier {
		for _, sentence := range earlier.Assumptions {
			j.Assumptions = append(j.Assumptions, assumption{Text: sentence})
		}
	}
	r.state(j, report.Doubts)
	return report.Notes, nil
}

// state puts doubts in the journal as assumptions, each once.
func (r *run) state(j *journal, doubts []program.Finding) {
	for _, doubt := range doubts {
		if doubt.Kind == program.ChangedShape {
			j.Saved.Doubted = true
		}
		if a := (assumption{Text: r.Redactor.String(doubt.Sentence()), Partial: doubt.Partial}); !slices.Contains(j.Assumptions, a) {
			j.Assumptions = append(j.Assumptions, a)
		}
	}
}

// contradicted ends the run of a program that the data has shown to be wrong.
func (r *run) contradicted(j *journal, findings []program.Finding) *ending {
	i := slices.IndexFunc(findings, func(f program.Finding) bool { return f.Corrected != "" })
	if i >= 0 && j.corrections < maxCorrections && !r.wrote && !j.ByPerson {
		return &ending{corrected: findings[i].Corrected}
	}
	end := r.sendBack(j, findings, "the data contradicts it")
	switch {
	case slices.ContainsFunc(findings, onlyAskerKnows) && j.Planner != "recipe":
		end.Outcome, end.fault = result.NeedsInput, nil
	case slices.ContainsFunc(findings, func(f program.Finding) bool { return f.Near }):
		end.Outcome = result.NeedsInput
		if j.Planner == "direct" {
			end.fault = nil
		}
	case !r.wrote && !slices.ContainsFunc(findings, func(f program.Finding) bool { return f.Kind != program.Parent }):
		end.Outcome = result.NotFound
	default:
		end.Answer = "No answer is given, because the program failed its checks. " + end.Answer
	}
	return end
}

// doubted ends the run of a program whose doubts are for someone else to settle. It returns nil if they stand.
func (r *run) doubted(j *journal, doubts []program.Finding) *ending {
	if len(doubts) == 0 || j.ByPerson {
		return nil
	}
	// A model is shown each doubt once, and none that its program shows it to know.
	fresh := slices.DeleteFunc(slices.Clone(doubts), func(f program.Finding) bool { return f.Noticed || r.doubtsShown[f.Fault] })
	hasNear := slices.ContainsFunc(fresh, func(f program.Finding) bool { return f.Near })
	end := r.sendBack(j, doubts, "its result is in doubt")
	end.Checks.Grounding = result.Unchecked
	switch {
	case j.Planner == "recipe":
	case slices.ContainsFunc(doubts, onlyAskerKnows), hasNear && (!j.repairable || j.Planner == "direct"):
		end.Outcome, end.fault = result.NeedsInput, nil
	case j.Planner == "direct":
		end.Outcome, end.fault = result.CannotAnswer, nil
		end.Answer = "With no model set up, Parley gives no answer that is in doubt. " + end.Answer
	case len(fresh) == 0 || !j.repairable:
		return nil
	default:
		for _, doubt := range doubts {
			r.doubtsShown[doubt.Fault] = true
		}
	}
	return end
}

// sendBack words findings for the person, and for the model.
func (r *run) sendBack(j *journal, findings []program.Finding, why string) *ending {
	end := r.ungrounded(j, "")
	end.fault.Problems = nil
	var sentences, kinds []string
	for _, f := range findings {
		problem := f.Fault
		if f.Shareable {
			problem, end.showsValuesOf = f.Sentence(), j.sources()
		}
		end.fault.Problems = append(end.fault.Problems, problem+" "+f.Remedy)
		sentences, kinds = append(sentences, f.Sentence()), append(kinds, string(f.Kind))
	}
	slices.Sort(kinds)
	end.Answer, end.why = strings.Join(sentences, " "), why+" ("+strings.Join(slices.Compact(kinds), ", ")+")"
	return end
}

// onlyAskerKnows reports whether values are near a guess, and no model may be shown them.
func onlyAskerKnows(f program.Finding) bool { return f.Near && !f.Shareable }

// markShareable marks the findings whose values a model may read: their source
// shares them, and each is as short and as impersonal as a category.
func (r *run) markShareable(j *journal, findings []program.Finding) {
	const longest, mostWords = 40, 3
	masker := sync.OnceValue(func() *mask.Masker {
		masker := r.masker(j)
		for _, e := range r.reads {
			e.teach(masker)
		}
		return masker
	})
	withholds := func(name string) bool { return !r.share(name).WithPlanner() }
	long := func(value string) bool { return len(value) > longest || len(strings.Fields(value)) > mostWords }
	for i, f := range findings {
		// A value that is in no response is in an attachment or an earlier result.
		withheld := f.Source != "" && withholds(f.Source) || f.Source == "" && slices.ContainsFunc(r.catalogs(), func(s *catalog.Source) bool { return withholds(s.Name) })
		if len(f.Values) == 0 || j.ByPerson || withheld || slices.ContainsFunc(f.Values, long) {
			continue
		}
		values := text.JSON(map[string][]string{f.Field: f.Values})
		findings[i].Shareable = bytes.Equal(masker().JSON(values), values)
	}
}

// repairing is the step that follows an ending with a fault.
func (e *ending) repairing() string {
	if e.why == "" {
		return "Repairing the program"
	}
	return "Repairing the program: " + e.why
}

// assume states the doubts that stood.
func (j *journal) assume(end *ending) {
	for _, a := range j.Assumptions {
		end.Assumptions = append(end.Assumptions, a.Text)
		if a.Partial {
			end.gaps = append(end.gaps, a.Text)
		}
	}
}
