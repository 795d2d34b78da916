package program

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/check/claims"
	"parley.example/parley/internal/check/syntax"
	"parley.example/parley/internal/text"
	"parley.example/parley/internal/text/english"
)

var (
	// numberPattern also takes list numbering and words with digits, to pass over them.
	numberPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\s*\d\d?[.)] |[A-Za-z_]+-?\d+|(\d+(?:,\d{3})*(?:\.\d+)?)`)
	})
	// daysPattern is a day, or a span of days, beside the name of a month.
	daysPattern = sync.OnceValue(func() *regexp.Regexp {
		const days, month = `\b\d\d?(?:(?: and | to |-|–)\d\d?)?\b`, `\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
		return regexp.MustCompile(days + " " + month + "|" + month + " " + days)
	})
)

func numbersIn(text string) (numbers []string) {
	if !strings.ContainsAny(text, "0123456789") {
		return nil
	}
	for _, match := range numberPattern().FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			numbers = append(numbers, plainNumber(match[1]))
		}
	}
	return numbers
}

func plainNumber(number string) string {
	if number = strings.ReplaceAll(number, ",", ""); strings.Contains(number, ".") {
		return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return number
}

const computeIt = "Compute every value from the replies."

// literalsShown finds numbers and names in the result that rest on nothing but the program's text.
func (j *judge) literalsShown() (findings []Finding) {
	if len(j.Calls) == 0 && !j.readsGlobals() && !j.Rehearsal {
		return nil
	}
	output, result := j.Script.Output(), j.Answer+"\n"+string(j.Data)
	if output.Fixed && !j.ByPerson && !j.writes() {
		return []Finding{contradiction(Literal, computeIt, "The answer is written out in the program, and does not depend on any reply.")}
	}
	known := j.known(output)
	// Most programs spell out no number, and a result may be megabytes long.
	knownNumbers := sync.OnceValue(func() []string { return numbersIn(known + "\n" + strings.ReplaceAll(known, ",", " ")) })
	shownNumbers := sync.OnceValue(func() []string { return numbersIn(result) })
	for _, literal := range output.Literals {
		if !literal.Number && !strings.Contains(result, literal.Text) {
			continue
		}
		for _, number := range j.numbersStated(literal, known) {
			if !slices.Contains(knownNumbers(), number) && (literal.Offset || slices.Contains(shownNumbers(), number)) {
				// A fraction that is added is more likely a constant of nature.
				findings = append(findings, contradiction(Literal, computeIt, "The number %s in the result is only a literal in the program.", number).
					doubtIf(literal.Offset && strings.Contains(number, ".")))
			}
		}
		if name := j.nameIn(literal, known); name != "" {
			findings = append(findings, contradiction(Literal, computeIt+" If it is no name, reword the sentence.", "The name %q in the result is only a literal in the program.", name))
		}
	}
	return findings
}

// numbersStated returns the numbers of a literal that would be findings, if nothing bore them out.
func (j *judge) numbersStated(literal syntax.Shown, known string) []string {
	stated := literal.Text
	if !hasDigit(stated) || literal.Offset && j.ByPerson {
		return nil
	}
	if isoPrefix().MatchString(known) {
		// The program selects by date, and the sentence may spell out the period.
		stated = daysPattern().ReplaceAllString(stated, " ")
	}
	mayBeTrivial := literal.Guarded || literal.Offset || j.writes()
	return slices.DeleteFunc(numbersIn(stated), func(number string) bool { return mayBeTrivial && slices.Contains([]string{"0", "1", "100"}, number) })
}

func (j *judge) writes() bool {
	return j.Rehearsal || slices.ContainsFunc(j.Calls, func(call Call) bool { return call.Op.Effect == catalog.Write })
}

// known is the text that a literal may rightly repeat: the question, what was
// sent, what the program computes with, and the operations' own descriptions.
func (j *judge) known(output syntax.Output) string {
	parts := append(slices.Clone(j.Said), j.Looked, fmt.Sprint(j.Now.Year()), fmt.Sprint(j.Now.Year()-1))
	if j.Rehearsal {
		parts = append(parts, string(j.Data))
	}
	for _, literal := range output.Working {
		if literal.Text != "0" {
			parts = append(parts, literal.Text)
		}
		// A span that is computed in milliseconds is told in minutes, hours or days.
		for _, unit := range []int64{6e4, 36e5, 864e5} {
			if span, err := strconv.ParseInt(literal.Text, 10, 64); err == nil && span > 0 && span%unit == 0 {
				parts = append(parts, fmt.Sprint(span/unit))
			}
		}
	}
	described := map[*catalog.Op]bool{}
	for _, call := range j.Calls {
		parts = append(parts, string(text.JSON(call.Args)))
		if call.Limit > 0 {
			parts = append(parts, fmt.Sprint(call.Limit))
		}
		if call.Err != nil {
			parts = append(parts, fmt.Sprint(call.Err.Status))
		}
		if !described[call.Op] {
			described[call.Op] = true
			parts = append(parts, call.Source.Name, call.Source.Title, call.Op.Name, call.Op.Summary, call.Op.Description)
		}
	}
	return strings.Join(parts, "\n")
}

// nameIn returns a word of the literal that can only be a name, or "".
func (j *judge) nameIn(literal syntax.Shown, known string) string {
	all := strings.Fields(literal.Text)
	// A few words that stand in for a missing value name nobody.
	if j.ByPerson || literal.Number || len(all) == 0 || literal.Guarded && len(all) <= 2 && strings.TrimSpace(literal.Text) == literal.Text {
		return ""
	}
	for _, word := range strings.FieldsFunc(literal.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) < 3 || hasDigit(word) || english.HasWord(known, english.Singular(word)) || english.HasWord(known, word) {
			continue
		}
		isValue := literal.AsValue && !literal.Guarded && len(all) == 1
		if (isValue || j.readsAsName(word, literal) || j.namesRecord(word)) && !j.inDescription(word) {
			return word
		}
	}
	return ""
}

// readsAsName reports whether a word of a literal reads as a name in the answer.
// An ordinary word that opens a sentence of the literal has its capital for that reason, wherever the answer puts it.
func (j *judge) readsAsName(word string, literal syntax.Shown) bool {
	if word == strings.ToLower(word) {
		return false
	}
	if j.names == nil {
		j.names = append(claims.Names(j.Answer[:min(len(j.Answer), 2000)]), "")
	}
	before, _, _ := strings.Cut(literal.Text, word)
	opens := before == "" || strings.HasSuffix(before, ". ") || strings.HasSuffix(before, "\n")
	return slices.Contains(j.names, word) && (!opens || !claims.IsOrdinary(word))
}

// namesRecord reports whether a word is the very name of a record, and is not written as an ordinary word is.
func (j *judge) namesRecord(word string) bool {
	const searched = 256 << 10
	if word == strings.ToLower(word) && claims.IsOrdinary(word) && !strings.HasPrefix(j.Answer, word) {
		return false
	}
	mentioned := slices.ContainsFunc(j.evidence(), func(e evidence) bool {
		start := e.start(searched)
		return start.mentions(word) || !claims.IsOrdinary(word) && start.mentions(strings.ToLower(word))
	})
	return mentioned && catalog.NameRank(j.columnOf([]any{word}).key()) > 0
}

// inDescription reports whether word belongs to the vocabulary of the called APIs.
func (j *judge) inDescription(word string) bool {
	word = strings.ToLower(word)
	has := func(texts ...string) bool {
		return slices.ContainsFunc(english.Split(strings.Join(texts, " ")), func(other string) bool { return english.SameNoun(other, word) })
	}
	seen := map[*catalog.Op]bool{}
	for _, call := range j.Calls {
		if seen[call.Op] {
			continue
		}
		seen[call.Op] = true
		for field := range schemaFields(call.Op) {
			if has(field.Name, field.Description) || inEnum(field.Schema, word) {
				return true
			}
		}
		if has(call.Source.Description) || slices.ContainsFunc(call.Source.Ops, func(op *catalog.Op) bool { return has(op.Path, op.Summary) }) {
			return true
		}
	}
	return j.isKey(word)
}
