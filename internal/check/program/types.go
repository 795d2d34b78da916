package program

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/sandbox"
)

// wrongTypes finds values that were taken for what they are not.
func (j *judge) wrongTypes() (findings []Finding) {
	for _, o := range j.Trace.Observations {
		findings = append(findings, j.unparsed(o)...)
		switch o.Kind {
		case "prefix":
			findings = slices.Concat(findings, j.droppedUnits(o), j.droppedFractions(o))
		case "truth":
			findings = append(findings, j.alwaysTrue(o)...)
		case "add":
			findings = append(findings, j.glued(o)...)
		case "order", "collate", "sort":
			findings = slices.Concat(findings, j.orderedAsText(o), j.mixedTimes(o))
		case "subtract":
			findings = append(findings, j.mixedTimes(o)...)
		case "date":
			findings = slices.Concat(findings, j.mixedTimes(o), j.assumedOrder(o))
		case "part":
			findings = append(findings, j.tornDates(o)...)
		}
	}
	return findings
}

func (j *judge) fieldOf(values []any) string { return j.quoted(j.columnOf(values).key(), "a field") }

var (
	leadingNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*[-+]?\.?\d`) })
	separated     = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*[-+]?\d+(,\d|[.' \x{a0}\x{202f}]\d{3}([,. ]\d|\s*$))`)
	})
	year      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(19|20)\d\d`) })
	nonDigits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\D+`) })
)

// unparsed finds text that would not parse as the number or the date that it was taken for.
func (j *judge) unparsed(o sandbox.Observation) []Finding {
	bad := slices.DeleteFunc(slices.Clone(o.Unparsed), func(value any) bool {
		text, isText := value.(string)
		// parseFloat rightly reads the number before a unit.
		beforeUnit := o.Kind == "prefix" && leadingNumber().MatchString(text) && !separated().MatchString(text)
		return isText && strings.TrimSpace(text) == "" || beforeUnit
	})
	// Text with no digit, such as "n/a", may only say that there is no value.
	misread := slices.ContainsFunc(foldAll(bad), hasDigit)
	if len(bad) == 0 || j.Trace.Noticed && !misread {
		return nil
	}
	taken := "a number"
	if o.Kind == "date" {
		taken = "a date"
	}
	c := j.columnOf(bad)
	someParse := !j.asked(fmt.Sprint(bad[0]))
	if c != nil {
		someParse = slices.ContainsFunc(c.sample, func(value gjson.Result) bool { return hasDigit(value.String()) })
	}
	found := contradiction(WrongType, "Read it by its real format, and handle the rows that have no value.",
		"The program takes text in %s for %s, and it does not parse as one.", j.fieldOf(bad), taken)
	return []Finding{found.at(c, foldAll(bad[:1])...).doubtIf(j.Trace.Noticed || !misread && someParse)}
}

// droppedUnits finds numbers in different units that were read alike, by a program that never tests the unit.
func (j *judge) droppedUnits(o sandbox.Observation) []Finding {
	c := j.columnOf(o.Unparsed)
	if c == nil || !c.hasFormat(profile.Amount) {
		return nil
	}
	var units []string
	for _, cell := range c.sample {
		if value := cell.String(); leadingNumber().MatchString(value) {
			units = append(units, fold(strings.TrimLeft(value, "0123456789.,+- ")))
		}
	}
	testsUnit := slices.ContainsFunc(j.Trace.Observations, func(other sandbox.Observation) bool {
		isUnit := func(value string) bool {
			return slices.ContainsFunc(units, func(unit string) bool { return strings.Contains(unit, fold(value)) })
		}
		return other.Kind == "search" || other.Kind != "field" && isMatch(other) && slices.ContainsFunc(texts(slices.Concat(other.Left, other.Right)), isUnit)
	})
	if len(slices.Compact(units)) < 2 || testsUnit {
		return nil
	}
	return []Finding{contradiction(WrongType, "Convert each by its unit.",
		"The numbers in %s have different units, which the program drops.", j.fieldOf(o.Unparsed)).doubtIf(j.ByPerson)}
}

// droppedFractions finds decimals that parseInt cut short.
func (j *judge) droppedFractions(o sandbox.Observation) []Finding {
	if j.columnOf(o.Left) == nil {
		return nil
	}
	return []Finding{contradiction(WrongType, "Use Number(), and Math.trunc if only the whole part is wanted.",
		"The program reads %s with parseInt, which drops its fractions.", j.fieldOf(o.Left)).doubtIf(j.ByPerson)}
}

// alwaysTrue finds a flag that came as text and is tested as it is: "false" passes too.
func (j *judge) alwaysTrue(o sandbox.Observation) []Finding {
	c := j.columnOf(o.Left)
	if c == nil || c.key() != o.Name {
		return nil
	}
	isFlag := func(pair [2]string) bool {
		return c.folded[pair[0]] && c.all(func(value string) bool { return slices.Contains(pair[:], fold(value)) })
	}
	if !slices.ContainsFunc([][2]string{{"false", "true"}, {"0", "1"}, {"n", "y"}, {"no", "yes"}, {"f", "t"}}, isFlag) {
		return nil
	}
	if o.Hit {
		// Some rows have no value, so the test tells rows apart, and may be for just that.
		if j.testsValue(c) {
			return nil
		}
		return []Finding{doubt(WrongType, "If the flag is meant, compare it with the text that means true; if any value is, send the same program again.",
			"The program tests %q for truth, so the answer counts every row that has a value there, also one that means no.", o.Name).at(c, c.categories()...)}
	}
	return []Finding{contradiction(WrongType, "Compare it with the text that means true, or with null to test for any value.",
		"The program tests %q for truth, and it holds text, which always passes.", o.Name).at(c, c.categories()...).doubtIf(j.ByPerson)}
}

// testsValue reports whether the program also seeks one of a column's values in it, and so knows what they are.
func (j *judge) testsValue(c *column) bool {
	return slices.ContainsFunc(j.tests(), func(t test) bool { return t.in == c && len(texts(t.sought)) > 0 }) && j.metIn(c)
}

// glued finds + on numbers that came as text, which joins their digits.
func (j *judge) glued(o sandbox.Observation) []Finding {
	added := o.Right
	if len(texts(added)) == 0 {
		added = o.Left
	}
	operands := slices.Concat(o.Left, o.Right)
	// Two whole numbers as text may be parts of a key, as a year and a month are.
	isSum := len(texts(operands)) < len(operands) || strings.Contains(strings.Join(texts(operands), ""), ".")
	if c := j.columnOf(added); c == nil || !c.holdsText() {
		return nil
	}
	return []Finding{contradiction(WrongType, "Use exactSum, or convert each with Number().",
		"The program adds up %s, whose numbers came as text, so their digits were joined.", j.fieldOf(added)).doubtIf(!isSum)}
}

// orderedAsText finds two numbers or dates whose order as text is not their true one.
func (j *judge) orderedAsText(o sandbox.Observation) []Finding {
	left, right := texts(o.Left), texts(o.Right)
	if o.Kind == "sort" && !o.Dates {
		left, right = foldAll(o.Left), foldAll(o.Right)
	}
	if o.Minor || len(left) == 0 || len(right) == 0 {
		return nil
	}
	as, bs := orderables(ends(left)), orderables(ends(right))
	for _, a := range as {
		for _, b := range bs {
			if what := a.misordered(b); what != "" {
				// Digits in a plain sort may be codes, which are only being listed.
				unproved := what == "numbers" && o.Kind != "order" && len(texts(o.Left)) > 0 && !strings.Contains(a.text+b.text, ".")
				return []Finding{contradiction(WrongType, "Convert both sides before comparing them.",
					"The program compares the %s in %s as text, which puts them in the wrong order.", what, j.fieldOf(o.Left)).doubtIf(unproved)}
			}
		}
	}
	return nil
}

// ends returns the first values and the last few, among which are any late ones.
func ends(values []string) []string {
	const first, last = 200, 40
	if len(values) <= first+last {
		return values
	}
	return slices.Concat(values[:first], values[len(values)-last:])
}

// orderable is a text that holds a number, a date or both.
type orderable struct {
	text string
	// number is NaN if it is none.
	number float64
	// digits are those of a date, and yearFirst reports that their order is its order.
	digits    string
	yearFirst bool
}

func orderables(values []string) (all []orderable) {
	for _, text := range values {
		value := orderable{text: text, number: math.NaN()}
		format := profile.FormatOfText(text)
		if format.IsNumberAsText() {
			if n, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64); err == nil {
				value.number = n
			}
		}
		if at := year().FindStringIndex(text); isCompactDay(text) || format.IsTime() && (at != nil || format == profile.TextSeconds) {
			value.digits, value.yearFirst = nonDigits().ReplaceAllString(text, ""), at != nil && at[0] == 0 && format != profile.TextSeconds
		}
		all = append(all, value)
	}
	return all
}

// isCompactDay reports whether text is a day such as 20260301.
func isCompactDay(text string) bool {
	day, err := time.Parse("20060102", text)
	return err == nil && day.Year() >= 1970 && day.Year() < 2100
}

// misordered says whether a and b are "numbers" or "dates" that text does not order; otherwise "".
func (a orderable) misordered(b orderable) string {
	asText := strings.Compare(a.text, b.text)
	switch {
	case !math.IsNaN(a.number) && !math.IsNaN(b.number):
		if a.number != b.number && cmp.Compare(a.number, b.number) != asText {
			return "numbers"
		}
	case a.digits == "" || b.digits == "" || asText == 0:
	case !a.yearFirst || !b.yearFirst:
		return "dates"
	default:
		// Past the seconds come fractions and zones.
		shared := min(len(a.digits), len(b.digits), len("20060102150405"))
		if order := strings.Compare(a.digits[:shared], b.digits[:shared]); order != 0 && order != asText {
			return "dates"
		}
	}
	return ""
}

// mixedTimes finds seconds since 1970, or days such as 20260301, that were taken for milliseconds.
func (j *judge) mixedTimes(o sandbox.Observation) []Finding {
	const nearby = 5 * 365 * 24 * time.Hour
	isMillis := func(n float64) bool { return j.Now.Sub(time.UnixMilli(int64(n))).Abs() < nearby }
	isOther := func(n float64) bool { return n >= 6e8 && n < 4e9 || isCompactDay(strconv.FormatFloat(n, 'f', -1, 64)) }
	for _, sides := range [][2][]any{{o.Left, o.Right}, {o.Right, o.Left}} {
		if allNumbers(sides[0], isOther) && (o.Kind == "date" || allNumbers(sides[1], isMillis)) && j.columnOf(sides[0]) != nil {
			return []Finding{contradiction(WrongType, realFormat,
				"The program takes the times in %s for milliseconds since 1970, which they are not.", j.fieldOf(sides[0]))}
		}
	}
	return nil
}

// allNumbers reports whether there are values but 0, and they are all numbers that pass a test.
func allNumbers(values []any, test func(float64) bool) bool {
	values = slices.DeleteFunc(slices.Clone(values), func(value any) bool { return value == json.Number("0") })
	return len(values) > 0 && !slices.ContainsFunc(foldAll(values), func(text string) bool {
		n, err := strconv.ParseFloat(text, 64)
		return err != nil || !test(n)
	})
}
