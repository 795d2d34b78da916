package english

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An Occurrence is where a word stands in a text, in bytes.
type Occurrence struct {
	Start, End int
	// Alone reports that the word is no part of a compound either, as "bug" is
	// of "bug-fix" and "bug_id", and "3" of "v1.3" and "3,000".
	Alone bool
}

// Occurrences yields each place where s holds word, in any letter case, other
// than as a part of a longer word. Scripts that are written without spaces have
// no such parts, and a word among their letters is never alone.
func Occurrences(s, word string) iter.Seq[Occurrence] {
	return func(yield func(Occurrence) bool) {
		if word == "" {
			return
		}
		first, _ := utf8.DecodeRuneInString(word)
		first = unicode.ToLower(first)
		for start, r := range s {
			if unicode.ToLower(r) != first {
				continue
			}
			length, found := prefixInAnyCase(s[start:], word)
			if !found {
				continue
			}
			end := start + length
			if splitsWord(s, start) || splitsWord(s, end) {
				continue
			}
			if !yield(Occurrence{Start: start, End: end, Alone: alone(s[:start], s[end:])}) {
				return
			}
		}
	}
}

// HasWord reports whether there are any [Occurrences] of word in s.
func HasWord(s, word string) bool {
	for range Occurrences(s, word) {
		return true
	}
	return false
}

// prefixInAnyCase returns the length in s of prefix, which letter case may change.
func prefixInAnyCase(s, prefix string) (length int, found bool) {
	for _, want := range prefix {
		got, size := utf8.DecodeRuneInString(s[length:])
		if size == 0 || unicode.ToLower(got) != unicode.ToLower(want) {
			return 0, false
		}
		length += size
	}
	return length, true
}

// splitsWord reports whether the characters on both sides of s[at] belong to one word.
func splitsWord(s string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:at])
	after, _ := utf8.DecodeRuneInString(s[at:])
	return casedOrDigit(before) && casedOrDigit(after)
}

func casedOrDigit(r rune) bool { return unicode.IsDigit(r) || unicode.IsLower(r) || unicode.IsUpper(r) }

// alone reports whether neither side carries on what stands between them. A
// point or a comma joins two parts only if no space comes with it.
func alone(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(strings.TrimSuffix(before, "."), ","))
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(strings.TrimPrefix(after, "."), ","))
	return !inCompound(last) && !inCompound(next)
}

func inCompound(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
}
