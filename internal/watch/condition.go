package watch

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"parley.example/parley/internal/result"
	"parley.example/parley/internal/text/english"
)

// The kinds of condition.
const (
	whenChanged = "changed"
	whenAny     = "any"
	whenNone    = "none"
	whenAbove   = ">"
	whenBelow   = "<"
)

// Condition is what a result must do for there to be an alert.
type Condition struct {
	kind  string
	bound number
}

// ParseCondition reads changed, any, none, >N or <N. An empty text is changed.
func ParseCondition(written string) (Condition, error) {
	kind := cmp.Or(strings.ToLower(strings.TrimSpace(written)), whenChanged)
	switch {
	case kind == whenChanged, kind == whenAny, kind == whenNone:
		return Condition{kind: kind}, nil
	case strings.HasPrefix(kind, whenAbove), strings.HasPrefix(kind, whenBelow):
		if bound, ok := parseNumber(kind[1:]); ok {
			return Condition{kind[:1], bound}, nil
		}
	}
	return Condition{}, fmt.Errorf("%q is not a condition: give changed, any, none, or >N or <N with a number such as 1000 or 2.5", written)
}

func (c Condition) String() string { return c.kind + c.bound.written }

// Compares reports whether the condition holds a result against the one before.
func (c Condition) Compares() bool { return c.kind == whenChanged }

// Test reports whether the condition holds, and in words why. It fails if that cannot
// be told, as of any result that is not whole. Only the caller knows whether the
// result has changed, which it tells by [Digest].
func (c Condition) Test(res *result.Result, changed bool) (holds bool, why string, err error) {
	holds, why, err = c.test(res, changed)
	if err == nil && !holds && doubted(res) {
		// An alert states its assumptions, but nobody would read those of a run that stays quiet.
		return false, "", errors.New("a field that it reads is not as it was when the question was saved")
	}
	return holds, why, err
}

func doubted(res *result.Result) bool { return res.Saved != nil && res.Saved.Doubted }

func (c Condition) test(res *result.Result, changed bool) (holds bool, why string, err error) {
	switch {
	case res.Outcome == result.Partial:
		return false, "", errors.New("its answer is partial")
	case !res.Outcome.OK():
		return false, "", fmt.Errorf("its outcome is %s", res.Outcome)
	case c.Compares():
		return changed, "the result has changed", nil
	}
	m := measureOf(res)
	if c.kind == whenAny || c.kind == whenNone {
		if !m.some && !m.nothing {
			return false, "", errors.New("its data does not tell whether there is anything: have the program give a list, one number, or true or false")
		}
		return m.some == (c.kind == whenAny), m.presence(), nil
	}
	if m.number.exact == nil {
		return false, "", errors.New("its data is neither one number nor one list: have the program give just the one that is to be tested")
	}
	side, word := 1, "above"
	if c.kind == whenBelow {
		side, word = -1, "below"
	}
	return m.number.exact.Cmp(c.bound.exact) == side, fmt.Sprintf("%s is %s %s", m, word, c.bound.written), nil
}

func (m measure) String() string {
	if m.counted {
		return english.Count(int(m.number.exact.Num().Int64()), "row")
	}
	return m.number.written
}

func (m measure) presence() string {
	switch {
	case m.nothing:
		return "nothing was found"
	case m.number.exact != nil && m.counted:
		return "found " + m.String()
	}
	return "something was found"
}
