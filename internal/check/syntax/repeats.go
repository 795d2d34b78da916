package syntax

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"parley.example/parley/internal/text/english"
)

// Repeats reports whether a slot's value is also written outside the input, as
// it is or in another form: a derived word, a key, or the same amount in another
// unit. Such a program would go on using the old value when given a new one.
func (s *Script) Repeats(slot Slot) bool {
	slots, _ := s.Members()
	value := strings.TrimPrefix(fmt.Sprint(slot.Value), "-")
	var texts []string
	walk := s.walkAmounts(s.Input())
	for _, literal := range s.BodyLiterals() {
		// A factor of the value itself is a unit, as in input.minutes * 60.
		isUnit := slices.Contains(walk.scales[literal.At.End], slot.Name)
		if english.HasWord(literal.Text, value) && !isUnit {
			return true
		} else if !literal.Number {
			texts = append(texts, literal.Text)
		}
	}
	keys := s.keys(true)
	for _, other := range slots {
		delete(keys, other.Name)
	}
	for key := range keys {
		texts = append(texts, key)
	}
	if number, err := strconv.ParseFloat(value, 64); err == nil {
		return repeatsAmount(number, texts, walk.amounts)
	}
	if isoDay.MatchString(value) && slices.ContainsFunc(s.BodyLiterals(), Literal.HasYear) {
		// One date is often worked out from another, as the end of a week is from its start.
		return true
	}
	return slices.ContainsFunc(texts, func(text string) bool { return repeatsWord(value, text) })
}

// repeatsWord reports whether text has a form of value, as "German" and "ordersInGermany" are of "Germany".
func repeatsWord(value, text string) bool {
	const leastShared = 4
	value = strings.ToLower(value)
	return slices.ContainsFunc(english.KeyWords(text), func(word string) bool {
		derived := len(word) >= leastShared && len(value) >= leastShared && (strings.HasPrefix(word, value) || strings.HasPrefix(value, word))
		return derived && !english.IsFunction(word) || english.SameNoun(word, value)
	})
}

var digits = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?`)

var (
	isoDay  = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	hasYear = regexp.MustCompile(`(?:^|\D)(?:19|20)\d\d(?:\D|$)|^1\d{9}(?:\d{3})?$`)
)

// HasYear reports whether l holds a year, or is a time in seconds or milliseconds.
func (l Literal) HasYear() bool { return hasYear.MatchString(l.Text) }

func repeatsAmount(value float64, texts []string, amounts []Amount) bool {
	for _, text := range texts {
		for _, written := range digits.FindAllString(text, -1) {
			if number, err := strconv.ParseFloat(strings.ReplaceAll(written, ",", ""), 64); err == nil && number != 0 && sameAmount(number, value) {
				return true
			}
		}
		if slices.ContainsFunc(inWords(value), func(word string) bool { return english.HasWord(text, word) }) {
			return true
		}
	}
	return slices.ContainsFunc(amounts, func(amount Amount) bool {
		other := math.Abs(amount.Value)
		onlyFormats := oneOf(amount.For, "toFixed", "padStart", "padEnd", "minimumFractionDigits", "maximumFractionDigits")
		if other == 0 || other == 1 || amount.ScalesInput || onlyFormats {
			return false
		}
		// An index or the end of a range is off by one, and a length has no other unit.
		if near := other == value || math.Abs(other-value) == 1; near || oneOf(amount.For, "slice", "substring", "substr") {
			return near
		}
		// A rate may be added to the whole.
		return sameAmount(other, value) || nearly(math.Abs(other-1)*100, value)
	})
}

// sameAmount reports whether a and b may be one quantity in two units: of time,
// of bytes, or ones that differ by hundreds or thousands.
func sameAmount(a, b float64) bool {
	const minute, hour, day = 60, 3600, 86400
	ratio := max(a, b) / min(a, b)
	for _, unit := range []float64{1, 7, 12, 24, 30, 365, minute, 24 * minute, 168, hour, day, 7 * day, 30 * day, 365 * day, 1 << 10, 1 << 20, 1 << 30} {
		if nearly(ratio, unit) || nearly(ratio, unit*1000) {
			return true
		}
	}
	return nearly(ratio, 100) || nearly(ratio, 1e6) || nearly(ratio, 1e9)
}

func nearly(a, b float64) bool { return math.Abs(a-b) <= 1e-9*b }

// SaysNumber reports whether text has a number, in digits or as an English word.
func SaysNumber(text string) bool {
	for number := 2.0; number <= 12; number++ {
		if words := inWords(number); len(words) > 0 && english.HasWord(text, words[0]) {
			return true
		}
	}
	return digits.MatchString(text)
}

// inWords lists the English words that may stand for a number, as "week" does for 7 days.
func inWords(number float64) []string {
	return strings.Fields(map[float64]string{
		2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven week", 8: "eight", 9: "nine", 10: "ten",
		12: "twelve dozen year", 14: "fortnight weeks", 20: "twenty", 24: "day", 30: "thirty month", 31: "month",
		60: "hour", 90: "quarter months", 100: "hundred", 365: "year", 1000: "thousand",
	}[number])
}
