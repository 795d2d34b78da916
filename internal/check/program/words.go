package program

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"parley.example/parley/internal/text/english"
)

// maxNear is how many values a person is offered.
const maxNear = 8

// fold drops what two spellings of one value may differ in: letter case, padding and how accents are composed.
func fold(text string) string { return strings.ToLower(norm.NFC.String(strings.TrimSpace(text))) }

func foldAll(values []any) (folded []string) {
	for _, value := range values {
		folded = append(folded, fold(fmt.Sprint(value)))
	}
	return folded
}

// texts returns those of values that are text, and not blank.
func texts(values []any) (found []string) {
	for _, value := range values {
		if text, _ := value.(string); strings.TrimSpace(text) != "" {
			found = append(found, text)
		}
	}
	return found
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// squash drops letter case and separators.
func squash(text string) string { return strings.Join(words(text), "") }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789.") == "" }

// isNear reports whether someone who wrote guess may have meant value.
func isNear(guess, value string) bool {
	if len(value) > 80 {
		return false
	}
	a, b := squash(guess), squash(value)
	if a == "" || b == "" || a == b {
		return a != "" && a == b
	}
	if hasDigit(a) {
		return strings.TrimLeft(b, "v0") == strings.TrimLeft(a, "v0")
	}
	if parts := words(value); len(parts) <= 3 && slices.Contains(parts, a) {
		return !slices.Contains(parts, "not") && !slices.Contains(parts, "no")
	}
	if isSwap(a, b) {
		return true
	}
	shorter := min(len(a), len(b))
	// Long texts that share a tail, as addresses do, are not thereby near.
	edits := min((shorter+1)/4, 2)
	return english.SameNoun(a, b) || a[0] == b[0] && shorter >= 4 &&
		(strings.HasPrefix(b, a) && len(b)-len(a) <= 3 || levenshtein.ComputeDistance(a, b) <= edits)
}

// isSwap reports whether two words of five letters or more differ by one pair of neighbours that changed places.
func isSwap(a, b string) bool {
	for i := 1; len(a) >= 5 && len(a) == len(b) && i < len(a); i++ {
		if a[i-1] != b[i-1] {
			return a[i-1] == b[i] && a[i] == b[i-1] && a[i+1:] == b[i+1:]
		}
	}
	return false
}

// sameWordsAs returns a test of whether a text differs from guess only in letter case, and in what stands between its words.
func sameWordsAs(guess string) func(string) bool {
	wordsOnly, want := !hasDigit(guess), joined(guess)
	return func(value string) bool { return wordsOnly && joined(value) == want }
}

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

func joined(text string) string { return separators.Replace(fold(text)) }

// otherForms returns those of values that have guess's words, written another way.
func otherForms(guess string, values []any) []string {
	same := sameWordsAs(guess)
	return slices.DeleteFunc(texts(values), func(value string) bool { return value == guess || !same(value) })
}

// addNear adds value to the first few that are near guess.
func addNear(near []string, guess, value string) []string {
	if len(near) < maxNear && !slices.Contains(near, value) && isNear(guess, value) {
		return append(near, value)
	}
	return near
}

func quoteAll(values []string) string { return `"` + strings.Join(values, `", "`) + `"` }

// hasAny reports whether text, which may be an identifier, has one of the words in list.
func hasAny(text, list string) bool {
	return slices.ContainsFunc(english.Split(text), func(word string) bool { return slices.Contains(strings.Fields(list), word) })
}

// wrote reports whether a value stands in the program or the question, so that it is a guess and no part of a response.
func (j *judge) wrote(value string) bool {
	return j.literals[fold(value)] || english.HasWord(j.Script.Code(), value) || j.asked(value)
}

// asked reports whether a value stands in the question, an earlier one or a note.
func (j *judge) asked(value string) bool { return english.HasWord(strings.Join(j.Said, "\n"), value) }

// quoted names a value or a key for a model, which may read only those that it wrote itself.
func (j *judge) quoted(name, otherwise string) string {
	if name != "" && j.wrote(name) {
		return `"` + name + `"`
	}
	return otherwise
}

// near says that one of some values of a column may have been meant.
func (f Finding) near(c *column, values []string) Finding {
	f.Near = true
	return f.at(c, values...)
}

// at says that a finding is about some values of a column, which may be nil.
func (f Finding) at(c *column, values ...string) Finding {
	f.Values, f.Field = values, c.key()
	if c != nil && c.Source != nil {
		f.Source = c.Source.Name
	}
	return f
}
