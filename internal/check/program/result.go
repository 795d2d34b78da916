package program

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/text/english"
)

func (j *judge) noCall() []Finding {
	if j.ByPerson || len(j.Calls) > 0 || j.readsGlobals() {
		return nil
	}
	return []Finding{contradiction(NoCall, "Call the API, or return {explain, ops}, {ask} or {cannot}.",
		"The program made no call, so nothing supports its answer.")}
}

// claimedWrite finds an answer that reports an order as carried out, as "Deleted Ann" does, by a program that only read.
func (j *judge) claimedWrite() []Finding {
	if j.ByPerson || j.writes() || len(j.Said) == 0 {
		return nil
	}
	order, report := opening(strings.TrimPrefix(fold(j.Said[0]), "please")), opening(j.Answer)
	ordered := len(order) > 0 && catalog.MayCommand(order[0])
	if !ordered || len(report) < 2 || !catalog.ReportsChange(report[0]) || hasAny(report[1], "0 no none nothing nobody") {
		return nil
	}
	return []Finding{contradiction(NoCall, "Make the write, or return {cannot}. If nothing is to be changed, reword the sentence.",
		"The answer reports a change, and the program made no write.")}
}

// opening returns the first few words of a text.
func opening(text string) []string { return words(text[:min(len(text), 80)]) }

func (j *judge) readsGlobals() bool {
	for name := range j.Globals {
		if j.Script.UsesGlobal(name) {
			return true
		}
	}
	return false
}

func (j *judge) notValues() []Finding {
	const remedy = "Check the field names, await every call, and handle null values and empty lists."
	var findings []Finding
	for _, word := range []string{"undefined", "NaN", "Infinity", "Invalid Date", "[object Object]", "[object Promise]", "[object Map]", "[object Set]"} {
		// NaN and Infinity are often glued to a unit.
		shown := strings.Contains(j.Answer, word) && (word == "NaN" || english.HasWord(j.Answer, word))
		if shown && !strings.Contains(strings.Join(j.Said, "\n"), word) && !j.quotesEvidence(word) {
			findings = append(findings, contradiction(NotAValue, remedy, "The answer has %q where a value should be.", word))
		}
	}
	if len(j.Trace.NotJSON) > 0 {
		// The pointers are left out: their keys may be response values.
		findings = append(findings, contradiction(NotAValue, remedy, "The result holds NaN, an infinity, an invalid date, a promise or a function."))
	}
	return findings
}

var rounds = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(Number|parseInt|parseFloat)\b`) })

// roundedIntegers finds a reply's integer that went through a Number on its way to the answer.
func (j *judge) roundedIntegers() []Finding {
	const exact, kept = 1 << 53, 14
	numbers := numbersIn(j.Answer)
	for _, number := range numbers[:min(len(numbers), 100)] {
		value, _ := strconv.ParseFloat(number, 64)
		if value < exact || strconv.FormatFloat(value, 'f', -1, 64) != number {
			continue
		}
		has := func(digits string) bool {
			return slices.ContainsFunc(j.evidence(), func(e evidence) bool { return e.Contains([]byte(digits)) })
		}
		// Exact arithmetic on BigInts may also give a number that no reply has.
		if rounds().MatchString(j.Script.Code()) && !has(number) && has(number[:kept]) && !strings.Contains(strings.Join(j.Said, "\n"), number) {
			return []Finding{contradiction(NotAValue, "Such integers are BigInts: do not turn them into Numbers.", "The answer has a large integer whose last digits were rounded.")}
		}
	}
	return nil
}

// quotesEvidence reports whether each use of word in the answer is the API's
// own: it comes with the text that stands around it in a reply.
func (j *judge) quotesEvidence(word string) bool {
	answer := j.Answer
	for _, e := range j.evidence() {
		for part := range e.Parts() {
			answer = withoutQuotes(answer, word, string(part))
		}
	}
	return !strings.Contains(answer, word)
}

// withoutQuotes removes from answer each use of word that has the text which stands around it in data.
func withoutQuotes(answer, word, data string) string {
	const context, maxUses = 10, 1000
	pieces := strings.SplitN(data, word, maxUses)
	for i := 1; i < len(pieces); i++ {
		left, right := pieces[i-1][max(0, len(pieces[i-1])-context):], pieces[i][:min(len(pieces[i]), context)]
		if escape := strings.LastIndexByte(left, '\\'); escape >= 0 {
			left = left[min(len(left), escape+2):]
		}
		left = left[strings.LastIndexByte(left, '"')+1:]
		right = right[:strings.IndexAny(right+`"`, `"\`)]
		answer = strings.ReplaceAll(answer, left+word+right, " ")
		// The program may have cut the text short.
		if len(left) == context {
			answer = strings.ReplaceAll(answer, left+word, " ")
		}
	}
	return answer
}
