package agent

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"parley.example/parley/internal/check/program"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/text"
)

// savedThrew explains a saved question that used a value which was not there. Its program was written
// for replies that had one, and its runner may never have read it. It returns nil if the run shows no cause.
func (p *pass) savedThrew(err error, last sandbox.Step) *ending {
	j := p.journal
	fault, threw := errors.AsType[*sandbox.Fault](err)
	if !threw || fault.Class != "TypeError" || j.Saved == nil || p.script == nil || p.wrote {
		return nil
	}
	ran := j.forChecks(p.script, last)
	report := program.Check(ran)
	findings := slices.Concat(report.Contradictions, report.Doubts)
	if i := slices.IndexFunc(findings, func(f program.Finding) bool { return f.Kind == program.ChangedShape }); i >= 0 {
		return p.ungrounded(j, findings[i].Fault+" The program failed. "+sentence(fault))
	}
	// A search that finds nothing gives undefined, and so does a field that is not there.
	if len(last.Trace.Missed) > 0 || !strings.Contains(fault.Message, "undefined") && !strings.Contains(fault.Message, "to object") {
		return nil
	}
	answer := j.unfound(ran)
	if answer == "" {
		return nil
	}
	if i := slices.IndexFunc(findings, func(f program.Finding) bool { return f.Near }); i >= 0 {
		answer = p.Redactor.String(program.Finding{Fault: answer, Near: true, Values: findings[i].Values}.Sentence())
	}
	end := &ending{Result: ended(result.NotFound, answer), cite: true}
	end.Checks.Sufficiency = result.Pass
	unread := slices.ContainsFunc(ran.Calls, func(c program.Call) bool { return c.Response != nil && (c.Response.Cut || c.Response.MayBeShort()) })
	if unread || len(j.gaps()) > 0 {
		end.Outcome, end.Checks.Sufficiency = result.Partial, result.Fail
		end.after = append([]string{"Not every row was read, so it may exist."}, j.gaps()...)
	}
	return end
}

// unfound says which of a saved question's arguments matched no row, or else which list was empty. It may be "".
func (j *journal) unfound(ran program.Run) string {
	empty := slices.DeleteFunc(slices.Clone(ran.Calls), func(c program.Call) bool { return c.Response == nil || !c.Response.List || c.Response.Rows > 0 })
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(j.Saved.Args)) {
		value := fmt.Sprint(j.Saved.Args[name])
		gaveNoRows := slices.ContainsFunc(empty, func(c program.Call) bool { return value != "" && strings.Contains(fmt.Sprint(c.Args), value) })
		if gaveNoRows || ran.Unmet(value) {
			pairs = append(pairs, name+"="+text.Line(string(text.JSON(j.Saved.Args[name])), 200))
		}
	}
	switch {
	case len(pairs) > 0:
		return "Nothing was found for " + strings.Join(pairs, ", ") + "."
	case len(empty) > 0:
		return "Nothing was found: " + empty[0].Op.Name + " gave no rows."
	}
	return ""
}
