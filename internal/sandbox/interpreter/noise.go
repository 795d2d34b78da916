package interpreter

import (
	"bytes"
	"iter"
	"math"
	"strconv"
	"strings"
)

// Floats add up to 0.30000000000000004 where people expect 0.3. A program
// computes as JavaScript does, and the noise is taken off what it hands back.

// decimalsIn yields each long number with a decimal point in text, without its sign, and where it starts.
func decimalsIn(text []byte) iter.Seq2[[]byte, int] {
	isDigit := func(i int) bool { return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9' }
	digitsEnd := func(i int) int {
		for isDigit(i) {
			i++
		}
		return i
	}
	return func(yield func([]byte, int) bool) {
		for end := 0; ; {
			point := bytes.IndexByte(text[end:], '.')
			if point < 0 {
				return
			}
			floor, start := end, end+point
			end = digitsEnd(start + 1)
			for start > floor && isDigit(start-1) {
				start--
			}
			if bytes.HasPrefix(text[end:], []byte("e-")) || bytes.HasPrefix(text[end:], []byte("e+")) {
				end = digitsEnd(end + 2)
			}
			if end-start > floatDigits && !yield(text[start:end], start) {
				return
			}
		}
	}
}

// withoutNoise returns the short number that a float's printed form most likely stands for.
func withoutNoise(number string, hasPowers bool) (clean string, noisy bool) {
	n, err := strconv.ParseFloat(number, 64)
	digits := len(significant(nil, []byte(number)))
	if err != nil || digits < floatDigits || isLong([]byte(number), n) {
		return number, false
	}
	// What is left when amounts cancel out is a few of their last bits, as a power of two is too.
	if fraction, _ := math.Frexp(n); n < 1e-7 {
		return "0", !hasPowers && math.Mod(fraction*(1<<12), 1) == 0
	}
	for places := range 7 {
		clean = strconv.FormatFloat(n, 'f', places, 64)
		rounded, _ := strconv.ParseFloat(clean, 64)
		// The longer the run of zeros or nines after the last place, the larger the error that is taken for noise.
		off := math.Abs(n - rounded)
		ofPlace, ofWhole := off*math.Pow10(places), off/n
		lastBits := digits > floatDigits && (ofPlace <= 0.02 && ofWhole <= 1e-15 && places >= 2 || ofPlace <= 1e-4 && ofWhole <= 1e-11)
		if off > 0 && (lastBits || ofPlace <= 1e-8 && ofWhole <= 1e-9) {
			return strconv.FormatFloat(rounded, 'f', -1, 64), true
		}
	}
	return number, false
}

// tidy takes the noise off the numbers in what a program hands back, also inside
// its strings. A number that the program was given stays as it came.
func (r *runner) tidy(out []byte) []byte {
	code := r.history[0].Start.Code
	hasPowers := strings.Contains(code, "**") || strings.Contains(code, "pow")
	var tidied []byte
	done := 0
	for number, start := range decimalsIn(out) {
		clean, noisy := withoutNoise(string(number), hasPowers)
		if !noisy || r.wasGiven(number) {
			continue
		}
		before := out[done:start]
		if clean == "0" {
			before = bytes.TrimSuffix(before, []byte("-"))
		}
		tidied, done = append(append(tidied, before...), clean...), start+len(number)
	}
	if tidied == nil {
		return out
	}
	return append(tidied, out[done:]...)
}

// given is the long numbers in the first so many messages to a program.
type given struct {
	numbers  map[float64]bool
	messages int
}

func (r *runner) wasGiven(number []byte) bool {
	valueOf := func(number []byte) float64 {
		n, _ := strconv.ParseFloat(string(number), 64)
		return n
	}
	note := func(text []byte) {
		for number := range decimalsIn(text) {
			r.given.numbers[valueOf(number)] = true
		}
	}
	if r.given.numbers == nil {
		r.given.numbers = map[float64]bool{}
		note([]byte(r.history[0].Start.Code))
	}
	for ; r.given.messages < len(r.history); r.given.messages++ {
		next := r.history[r.given.messages]
		if note(next.body); next.Reply != nil && next.Reply.Gap != nil {
			for batch := range r.rows(Wanted{ID: next.Reply.ID}) {
				note(batch)
			}
		}
	}
	return r.given.numbers[valueOf(number)]
}
