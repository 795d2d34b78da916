package program

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/text/english"
)

const (
	respell = "Use the value as the data has it; if it is right as it is, send the same program again."
	reform  = "Write the value in the field's own form, even if no row has it, or return {ask}."
	// codeLength is the longest text in capitals that is taken for a code.
	codeLength = 3
)

// seeking says how a value was sought in a column.
type seeking struct {
	// sawAll reports that other spellings of it have been judged already.
	sawAll bool
	// othersMet reports that the program found other values there, and so knows how they are written.
	othersMet bool
	// inPart reports a search, and asWritten a comparison with the column's values in their own letter case.
	inPart, asWritten bool
}

// absent judges a value that nothing matched. It finds nothing if the zero is a true one.
func (j *judge) absent(c *column, guess string, how seeking) []Finding {
	found, near := j.seek(c, guess, how)
	for field := range schemaFields(c.Op) {
		// A list of allowed values that the rows do not keep to says nothing of how they would spell it now.
		kept := func() bool {
			return j.Saved == nil || c.all(func(value string) bool { return inEnum(field.Schema, value) })
		}
		found = found || field.Name == c.key() && inEnum(field.Schema, guess) && kept()
	}
	met := func(value string) bool { return j.fellBackOn(value) || j.cleanedInto(guess, value) }
	if found || slices.ContainsFunc(near, met) {
		return nil
	}
	value, field := j.quoted(guess, "the value sought"), j.quoted(c.key(), "that field")
	unmatched := doubt(Unmatched, respell, "No row has %s in %s, and the answer assumes that the data would spell it so.", value, field)
	miswritten := contradiction(Unmatched, reform, "The program looks for %s in %s, whose values are written another way.", value, field)
	matters := !j.ByPerson && !how.othersMet && j.reliesOn(c, guess)
	if len(near) > 0 {
		same := sameWordsAs(guess)
		if matters && slices.ContainsFunc(near, func(value string) bool { return same(value) && !j.literals[fold(value)] }) {
			unmatched = miswritten
		}
		return []Finding{unmatched.near(c, near)}
	}
	categories := c.categories()
	unseen := slices.ContainsFunc(categories, func(value string) bool { return j.Knew == nil || !j.Knew(value) })
	switch {
	case matters && c.rulesOut(guess, how):
		return []Finding{miswritten.at(c, categories...)}
	case how.othersMet && c.rulesOut(guess, how) && j.standsAlone(c, guess):
		return []Finding{unmatched.at(c, categories...)}
	case how.othersMet:
		return nil
	case unseen || !how.inPart && c.unlike(guess, how):
		return []Finding{unmatched.at(c, categories...)}
	}
	return j.outsideCategories(c, guess, unmatched)
}

// outsideCategories judges a value that none of a column's rows has, sought by an author who had been shown its categories.
func (j *judge) outsideCategories(c *column, guess string, unmatched Finding) []Finding {
	categories := c.categories()
	vouchedFor := isCode(strings.ToUpper(guess)) || english.HasWord(c.description(), guess)
	if len(categories) == 0 || vouchedFor || !j.reportsNothing() || j.readsOnAfter(c, guess) {
		return nil
	}
	if j.askedFor(guess) {
		// The zero is true of the asker's own word. They can tell whether the data has another for it.
		j.zeros = append(j.zeros, fmt.Sprintf("No row has %s in %s, which holds %s.", j.quoted(guess, "that value"), j.quoted(c.key(), "that field"), quoteAll(categories)))
		return nil
	}
	// The word is the author's own. They had been shown the others, so asking them again would change nothing.
	unmatched.Noticed = true
	return []Finding{unmatched.at(c, categories...)}
}

// readsOnAfter reports whether rows got past the place where guess was sought in c, so that it is not what left none.
func (j *judge) readsOnAfter(c *column, guess string) bool {
	at := slices.IndexFunc(j.Trace.Observations, func(o sandbox.Observation) bool {
		return o.Kind != "field" && slices.Contains(foldAll(slices.Concat(o.Left, o.Right)), fold(guess))
	})
	return at >= 0 && slices.ContainsFunc(j.Trace.Observations[at:], func(o sandbox.Observation) bool {
		isOtherField := func(other *column) bool { return other.Op == c.Op && other.key() == o.Name }
		return o.Kind == "field" && o.Hit && !slices.Contains(c.path, o.Name) && slices.ContainsFunc(j.columns, isOtherField)
	})
}

// reliesOn reports whether the result rests on finding guess in c. It may only be a precaution if it is
// tried in other fields too, or beside a value of the right form, or if nobody asked for it.
func (j *judge) reliesOn(c *column, guess string) bool {
	for _, test := range j.tests() {
		elsewhere := test.in != c && slices.Contains(test.sought, any(guess))
		beside := test.in == c && slices.ContainsFunc(texts(test.sought), func(other string) bool { return other != guess && !c.rulesOut(other, seeking{}) })
		if elsewhere || beside {
			return false
		}
	}
	foundNothing := j.reportsNothing() || string(j.Data) == "false"
	return j.asked(guess) || foundNothing && c.hasFormat(profile.Text)
}

// seek reads a whole column, and reports whether it has guess, and if not, which values are near it.
func (j *judge) seek(c *column, guess string, how seeking) (found bool, near []string) {
	folded := fold(guess)
	for cell := range c.values() {
		value := cell.String()
		if value == guess || how.sawAll && fold(value) == folded || how.inPart && strings.Contains(fold(value), folded) {
			return true, nil
		}
		if !j.matched[value] && !j.matched[fold(value)] {
			near = addNear(near, guess, value)
		}
	}
	slices.Sort(near)
	return false, near
}

// fellBackOn reports whether the program itself went on with a value, and names it in its answer.
func (j *judge) fellBackOn(value string) bool {
	sent := slices.ContainsFunc(j.Calls, func(call Call) bool {
		// In other letter case, it is the very guess that is in question.
		args := fmt.Sprint(call.Args)
		return english.HasWord(args, value) && strings.Contains(args, value)
	})
	sought := slices.ContainsFunc(j.Trace.Observations, func(o sandbox.Observation) bool {
		only := []any{value}
		return o.Hit && (slices.Equal(o.Left, only) || slices.Equal(o.Right, only))
	})
	return english.HasWord(j.Answer, value) && (sent || sought)
}

// cleanedInto reports whether the program took the separators out of a value wherever it compared it, and so found guess.
func (j *judge) cleanedInto(guess, value string) bool {
	metOtherForm := func(o sandbox.Observation) bool {
		return (isMatch(o) || o.Kind == "search") && len(otherForms(guess, slices.Concat(o.Left, o.Right))) > 0
	}
	return j.matched[guess] && sameWordsAs(guess)(value) && !slices.ContainsFunc(j.Trace.Observations, metOtherForm)
}

// formatOf is a text's format, with all plain numbers as one.
func formatOf(value string) profile.Format {
	format := profile.FormatOfText(value)
	if format == profile.Decimal || format == profile.TextSeconds {
		return profile.Digits
	}
	return format
}

func (c *column) hasFormat(format profile.Format) bool {
	return slices.ContainsFunc(c.sample, func(value gjson.Result) bool { return formatOf(value.String()) == format })
}

// all reports whether the column has values that are not blank, and they all pass a test.
func (c *column) all(test func(value string) bool) (passed bool) {
	for _, cell := range c.sample {
		if value := strings.TrimSpace(cell.String()); value != "" {
			if passed = test(value); !passed {
				return false
			}
		}
	}
	return passed
}

func inCapitals(value string) bool { return value == strings.ToUpper(value) }

func isCode(value string) bool { return len(value) <= codeLength && inCapitals(value) }

// unlike reports whether a column seems to write its values in another way than guess.
func (c *column) unlike(guess string, how seeking) bool {
	format := formatOf(guess)
	switch {
	case c.all(func(value string) bool { return formatOf(value) != format }):
		return true
	case isCode(guess):
		return c.all(func(value string) bool { return len(value) > codeLength })
	case how.asWritten && !inCapitals(guess):
		return c.all(inCapitals)
	}
	return len(guess) > codeLength && c.all(isCode)
}

// rulesOut reports whether a column's values all have one strict form, which guess has not: they are codes and it is a name, say.
func (c *column) rulesOut(guess string, how seeking) bool {
	if len(c.exact) < 2 {
		return false
	}
	var first string
	codes := c.all(func(value string) bool {
		first = cmp.Or(first, value)
		return isCode(value) && len(value) == len(first)
	})
	if codes && !inCapitals(guess) && (how.asWritten || len(guess) > codeLength) {
		return true
	}
	format := formatOf(first)
	strict := format != profile.Text && c.all(func(value string) bool { return formatOf(value) == format })
	return strict && !how.inPart && formatOf(guess) != format
}
