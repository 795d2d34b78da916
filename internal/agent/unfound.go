package agent

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"parley.example/parley/internal/check/program"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/text"
)

// usedNothing matches the engine's messages for reading or taking apart undefined, and for reducing an empty list.
var usedNothing = regexp.MustCompile(`undefined|to object|empty array`)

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
	if len(last.Trace.Missed) > 0 || !usedNothing.MatchString(fault.Message) {
		return nil
	}
	answer := j.unfound(ran)
	if answer == "" && j.Saved.Varied {
		// Nothing shows which argument is the cause, as when no row passes a threshold.
		given := j.Saved.pairs(func(string) bool { return true })
		return p.ungrounded(j, fmt.Sprintf("With %s, the program did not find a row or a value that it needs, at line %d.", given, fault.Line))
	} else if answer == "" {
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
	unmatched := j.Saved.pairs(func(value string) bool {
		gaveNoRows := slices.ContainsFunc(empty, func(c program.Call) bool { return value != "" && strings.Contains(fmt.Sprint(c.Args), value) })
		return gaveNoRows || ran.Unmet(value)
	})
	switch {
	case unmatched != "":
		return "Nothing was found for " + unmatched + "."
	case len(empty) > 0:
		return "Nothing was found: " + empty[0].Op.Name + " gave no rows."
	}
	return ""
}

// pairs gives the arguments whose values pass a test, each as KEY=VALUE.
func (o *origin) pairs(test func(value string) bool) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(o.Args)) {
		if test(fmt.Sprint(o.Args[name])) {
			pairs = append(pairs, name+"="+text.Line(string(text.JSON(o.Args[name])), 200))
		}
	}
	return strings.Join(pairs, ", ")
}
