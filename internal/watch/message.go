package watch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"parley.example/parley/internal/result"
	"parley.example/parley/internal/text"
)

const (
	// answerLimit is the characters of an answer that a message holds.
	answerLimit = 3000
	// namedRows is how many rows it names, of each of those that came, changed and went.
	namedRows = 10
	// dataLimit is the bytes of data that an alert or the history holds, and citationLimit the citations.
	dataLimit, citationLimit = 256 << 10, 100
)

// Title names a saved question with some arguments.
func Title(name string, args map[string]any) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(args)) {
		value, plain := args[key].(string)
		if !plain {
			value = string(text.JSON(args[key]))
		}
		pairs = append(pairs, key+"="+value)
	}
	if pairs == nil {
		return name
	}
	return name + " (" + text.Line(strings.Join(pairs, ", "), 200) + ")"
}

func problem(err error, res *result.Result) string {
	if res.Outcome.OK() {
		return text.Line("The condition cannot be tested, as "+err.Error()+". "+strings.Join(res.Assumptions, " "), 500)
	}
	return text.Line(res.Answer, 500)
}

func brokenText(title string, err error, res *result.Result) string {
	opening := fmt.Sprintf("%s could not be checked, as %v. This is not an all clear.", title, err)
	return text.Printable(strings.Join(withAnswer(opening, res), "\n"))
}

// withAnswer returns a message's first lines: its opening, the answer, and what that assumes.
func withAnswer(opening string, res *result.Result) []string {
	lines := []string{opening, cut(res.Answer, answerLimit)}
	if assumptions := res.Unstated(); len(assumptions) > 0 {
		lines = append(lines, "Assuming: "+text.Line(strings.Join(assumptions, " "), 500))
	}
	return lines
}

func alertText(title, why string, res *result.Result, before, now *Sighting) string {
	lines := withAnswer(title+": "+why+".", res)
	if before == nil {
		before = &Sighting{}
	}
	moves := movedRows(res, before, now)
	if len(moves) == 0 && before.Answer != "" && before.Answer != now.Answer {
		moves = []string{"Before: " + before.Answer}
	}
	return text.Printable(strings.Join(append(lines, moves...), "\n"))
}

// movedRows says which rows came, changed and went. now is what res holds.
func movedRows(res *result.Result, before, now *Sighting) []string {
	came, changed, went := difference(before, now)
	var cameLines, changedLines, wentLines []string
	place := 0
	for row := range listed(res).All() {
		if slices.Contains(firstFew(came), place) {
			cameLines = append(cameLines, line(row, nil))
		} else if slices.Contains(firstFew(changed), place) {
			changedLines = append(changedLines, line(row, before.fieldsOf(now.id(place))))
		}
		place++
	}
	for _, i := range firstFew(went) {
		if i < len(before.Lines) {
			wentLines = append(wentLines, before.Lines[i])
		}
	}
	return slices.Concat(section("Came", len(came), cameLines), section("Changed", len(changed), changedLines), section("Went", len(went), wentLines))
}

func firstFew(places []int) []int { return places[:min(len(places), namedRows)] }

// section names some of count rows under a heading.
func section(heading string, count int, named []string) (lines []string) {
	if count == 0 {
		return nil
	}
	lines = append(lines, fmt.Sprintf("%s (%d):", heading, count))
	for _, row := range named {
		lines = append(lines, "• "+row)
	}
	if count > len(named) {
		lines = append(lines, fmt.Sprintf("• %d not shown", count-len(named)))
	}
	return lines
}

// cut shortens s to about limit characters, and keeps its lines.
func cut(s string, limit int) string {
	for at := range s {
		if limit--; limit < 0 {
			return s[:at] + "…"
		}
	}
	return s
}

// Bounded returns a result that is small enough to post or to keep. Its notes say what is left out.
func Bounded(whole *result.Result) *result.Result {
	res := *whole
	res.Answer, res.Notes = cut(res.Answer, 10*answerLimit), slices.Clone(res.Notes)
	if len(res.Data) > dataLimit {
		res.Data = nil
		res.Notes = append(res.Notes, fmt.Sprintf("The data is left out, as it is over %d KB: run the question to get it.", dataLimit>>10))
	}
	if len(res.Citations) > citationLimit {
		res.Notes = append(res.Notes, fmt.Sprintf("Only the first %d of the %d citations are given.", citationLimit, len(res.Citations)))
		res.Citations = res.Citations[:citationLimit]
	}
	return &res
}
