package program

import (
	"fmt"
	"slices"
	"strings"

	"parley.example/parley/internal/check/syntax"
	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/text"
)

// maxGuesses is the most values that a program is taken to have written for one comparison.
const maxGuesses = 40

func isMatch(o sandbox.Observation) bool {
	return slices.Contains([]string{"equal", "loose", "lookup", "field", "element"}, o.Kind)
}

func newJudge(run Run) *judge {
	j := &judge{Run: run, matched: map[any]bool{}, literals: map[string]bool{}}
	for _, literal := range run.Script.Literals() {
		j.literals[fold(literal.Text)] = true
	}
	for _, o := range run.Trace.Observations {
		if !isMatch(o) {
			continue
		}
		right := setOf(o.Right)
		for _, value := range o.Left {
			if right[value] && strings.Contains(run.Script.Code(), fmt.Sprint(value)) {
				j.matched[value] = true
			}
		}
	}
	return j
}

func setOf(values []any) map[any]bool {
	set := map[any]bool{}
	for _, value := range values {
		set[value] = true
	}
	return set
}

// Unmet reports whether the program sought value among others, and never found it.
func (r Run) Unmet(value string) (unmet bool) {
	for _, o := range r.Trace.Observations {
		left, right := slices.Contains(foldAll(o.Left), fold(value)), slices.Contains(foldAll(o.Right), fold(value))
		if o.Kind == "search" && left && o.Hit || isMatch(o) && left && right {
			return false
		}
		unmet = unmet || (isMatch(o) && len(o.Left) > 0 && len(o.Right) > 0 || o.Kind == "search") && (left || right)
	}
	return unmet
}

// matches judges each place where the program sought a value among others.
func (j *judge) matches() (findings []Finding) {
	for _, o := range j.Trace.Observations {
		switch {
		case o.Kind == "search":
			findings = append(findings, j.search(o)...)
		case !isMatch(o):
		case o.Objects && !o.Hit && (len(o.Left) == 0) != (len(o.Right) == 0):
			if sought := texts(slices.Concat(o.Left, o.Right)); len(sought) > 0 {
				findings = append(findings, contradiction(WrongType, "Compare one of their fields.",
					"The program compares objects with %s, which they never equal.", j.quoted(sought[0], "text")).doubtIf(j.mayBeMeant(o)))
			}
		case o.Dates && !o.Hit:
			findings = append(findings, j.comparedDates())
		case len(o.Left) > 0 && len(o.Right) > 0:
			findings = append(findings, j.match(o)...)
		}
	}
	return findings
}

// authorship says how surely values are the program's own: 0 if they are not, and the higher the surer.
func (j *judge) authorship(values []any) int {
	if len(values) > maxGuesses || slices.ContainsFunc(foldAll(values), func(value string) bool { return value != "" && !j.wrote(value) }) {
		return 0
	}
	if slices.ContainsFunc(values, func(value any) bool { return !strings.Contains(j.Script.Code(), fmt.Sprint(value)) }) {
		return 1
	}
	if slices.ContainsFunc(texts(values), func(value string) bool { return !j.mentioned(value) }) {
		return 3
	}
	return 2
}

func (j *judge) mentioned(value string) bool {
	return slices.ContainsFunc(j.evidence(), func(e evidence) bool { return e.mentions(value) })
}

func (j *judge) match(o sandbox.Observation) []Finding {
	sought, have := o.Left, o.Right
	left, right := j.authorship(sought), 0
	if o.Kind != "field" {
		right = j.authorship(have)
	}
	if right > left {
		sought, have = have, sought
	}
	guessed := max(left, right) > 0
	if found := j.variants(o, sought, have, guessed); found != nil {
		return found
	}
	if !guessed {
		return j.join(o)
	}
	findings := j.soughtInText(o, sought, have)
	present := setOf(have)
	for _, guess := range texts(sought) {
		if present[guess] || o.Hit && len(sought) == 1 {
			findings = append(findings, j.writtenOtherwise(guess, have)...)
			continue
		}
		if c := j.columnOf(have); c != nil {
			// Rows that the program was not seen to compare may have been left out by an earlier test.
			findings = append(findings, j.absent(c, guess, seeking{sawAll: len(have) < sandbox.MostValues, othersMet: j.metIn(c), asWritten: c.keptCase(have)})...)
		} else if others := j.writtenOtherwise(guess, have); others != nil {
			findings = append(findings, others...)
		} else if !o.Hit {
			findings = append(findings, j.soughtInWrongPart(guess, have)...)
		}
	}
	return findings
}

// writtenOtherwise finds rows that were passed over, though they have the words of guess.
func (j *judge) writtenOtherwise(guess string, have []any) []Finding {
	missed := slices.DeleteFunc(otherForms(guess, have), func(value string) bool { return j.matched[value] && j.literals[fold(value)] })
	if len(missed) == 0 || joined(guess) == "" {
		return nil
	}
	c := j.columnOf(have)
	// A row may well have both user_id and userId.
	if c == nil && j.isKey(guess) {
		return nil
	}
	return []Finding{doubt(Spelling, `If they mean the same, compare them as v.toLowerCase().replace(/[\s_-]/g, ""); if not, send the same program again.`,
		"Some rows have %s in %s with other separators or letter case, and the answer assumes that they mean something else.",
		j.quoted(guess, "the value sought"), j.quoted(c.key(), "a field")).at(c, missed[:min(len(missed), maxNear)]...)}
}

// soughtInText finds true, false or a number that is sought among words, by a program that tries no text there.
func (j *judge) soughtInText(o sandbox.Observation, sought, have []any) []Finding {
	if o.Hit || len(texts(sought)) > 0 || len(texts(have)) < len(have) {
		return nil
	}
	_, isBool := sought[0].(bool)
	c := j.columnOf(have)
	if c == nil || !isBool && (c.hasFormat(profile.Digits) || !j.reportsNothing() || sought[0] == "") {
		return nil
	}
	if slices.ContainsFunc(j.tests(), func(t test) bool { return t.in == c && len(texts(t.sought)) == len(t.sought) }) {
		return nil
	}
	return []Finding{contradiction(WrongType, "Compare it with the text that it holds.",
		"The program compares %s with %v, and it holds text.", j.fieldOf(have), sought[0]).at(c, c.categories()...).doubtIf(j.mayBeMeant(o))}
}

// A test is one place where the program sought some values in a column.
type test struct {
	in     *column
	sought []any
}

// tests lists those places. A comparison of two columns is a test of each.
func (j *judge) tests() []test {
	if j.tested != nil {
		return j.tested
	}
	j.tested = []test{}
	add := func(sought, have []any) {
		if c := j.columnOf(have); c != nil {
			j.tested = append(j.tested, test{c, sought})
		}
	}
	for _, o := range j.Trace.Observations {
		switch {
		case o.Kind == "search":
			var sought []any
			for _, word := range alternativesOf(o) {
				sought = append(sought, word)
			}
			add(sought, o.Right)
		case isMatch(o):
			add(o.Left, o.Right)
			add(o.Right, o.Left)
		}
	}
	return j.tested
}

// keptCase reports whether values are the column's own, in their letter case.
func (c *column) keptCase(values []any) bool {
	return !slices.ContainsFunc(texts(values), func(value string) bool { return !c.exact[value] })
}

// metIn reports whether some value that the program wrote was found in a column.
func (j *judge) metIn(c *column) bool {
	for value := range j.matched {
		if text, _ := value.(string); j.literals[fold(text)] && c.folded[fold(text)] {
			return true
		}
	}
	return false
}

// variants finds a value that matches only some of its spellings, or none.
func (j *judge) variants(o sandbox.Observation, sought, have []any, guessed bool) []Finding {
	byFold, exact := map[string]any{}, setOf(sought)
	for i, folded := range foldAll(sought) {
		byFold[folded] = sought[i]
	}
	for i, folded := range foldAll(have) {
		guess, alike := byFold[folded]
		otherType := fmt.Sprint(guess) == fmt.Sprint(have[i])
		if !alike || folded == "" || exact[have[i]] || j.matched[have[i]] || otherType && o.Kind == "loose" {
			continue
		}
		c := j.columnOf(have)
		ownKeys := c == nil && (o.Hit || o.Kind == "field")
		withItself := !guessed && !otherType && c != nil && c == j.columnOf(sought)
		if ownKeys || withItself {
			return nil
		}
		name, field := j.quoted(fmt.Sprint(guess), "a value"), j.quoted(c.key(), "a field")
		found := contradiction(Spelling, `Compare them as String(v).normalize().trim().toLowerCase().`,
			"The program looks for %s in %s, and misses rows that spell it with other letter case, spaces or accents.", name, field)
		if otherType {
			found = contradiction(WrongType, "Compare them as one type.", "The program looks for %s in %s, which holds it as another type.", name, field)
		} else if guessed && !o.Hit && !slices.Contains(foldAll(have[i+1:]), folded) {
			found.Corrected = j.respelt(fmt.Sprint(guess), fmt.Sprint(have[i]))
		}
		return []Finding{found.at(c, fmt.Sprint(have[i])).doubtIf(j.mayBeMeant(o))}
	}
	return nil
}

// respelt returns the program with a string in the data's letter case, or "" if it has no such string.
func (j *judge) respelt(guess, value string) string {
	edits := map[syntax.Span]string{}
	for _, at := range j.Script.Places(guess) {
		edits[at] = string(text.JSON(value))
	}
	if len(edits) == 0 || !strings.EqualFold(guess, value) {
		return ""
	}
	return j.Script.Replace(edits)
}

// join finds keys of one list that never meet those of another.
func (j *judge) join(o sandbox.Observation) []Finding {
	// A program's own tally comes to hold each key that was not found in it.
	if held := setOf(o.Right); o.Hit || slices.ContainsFunc(o.Left, func(value any) bool { return held[value] }) {
		return nil
	}
	left, right := j.columnOf(o.Left), j.columnOf(o.Right)
	if left == nil || right == nil || left == right {
		return nil
	}
	for value := range left.folded {
		if right.folded[value] {
			return nil
		}
	}
	format := formatOf(left.sample[0].String())
	few := min(len(left.folded), len(right.folded)) < 3
	alike := right.hasFormat(format)
	if alike && (few || format.IsTime()) {
		return nil
	}
	one, other := j.quoted(left.key(), "one field"), j.quoted(right.key(), "the other")
	// A program that tries other keys too may find its rows by those.
	tries := slices.DeleteFunc(slices.Clone(j.tests()), func(t test) bool { return t.in != left && t.in != right })
	if !alike && !j.ByPerson && len(tries) == 2 {
		return []Finding{contradiction(NoJoin, "Join on fields that hold the same keys.", "The program joins %s to %s, which holds another kind of key.", one, other)}
	}
	return []Finding{doubt(NoJoin, "Check that the two fields hold the same keys, written alike.",
		"No value of %s is among those of %s, and the answer assumes that the two hold the same kind of key.", one, other)}
}
