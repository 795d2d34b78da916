package program

import (
	"slices"
	"strings"
	"unicode"

	"parley.example/parley/internal/text/english"
)

// Choice is a value that the program's author wrote, and that the run was seen to select data by.
type Choice struct {
	Text string
	// For names the parameter or the field that it was held against, if that is known.
	For string
	// Among is how many values that parameter or field has, if they are few and known.
	Among int
	// Described reports that it is a name or a listed value of the APIs that were called, or a word such as "all".
	Described bool
	// Bound reports that the data was only put above or below it.
	Bound bool
}

// Choices returns the words and numbers that the program sent, or sought among
// its data, and that are not in said. Its author worked them out somehow: from
// the description, from another value, or from the date.
func (r Run) Choices(said string) []Choice {
	j := &judge{Run: r}
	stems := map[string]bool{}
	for _, word := range words(said) {
		stems[english.Stem(word)] = true
	}
	var choices []Choice
	for _, literal := range r.Script.Output().Working {
		where, selects := j.selectsBy(literal.Text, literal.Number)
		if !selects {
			continue
		}
		for _, word := range choiceWords(literal.Text, literal.Number) {
			if folded := fold(word); !stems[english.Stem(folded)] && !english.HasWord(said, word) {
				where.Text, where.Described = word, !isAbbreviation(word) && (english.Vague(folded) || j.inVocabulary(folded))
				choices = append(choices, where)
			}
		}
	}
	// A code may also be the name of a member, as in rates.EUR.
	for _, o := range r.Trace.Observations {
		if o.Kind == "field" && isAbbreviation(o.Name) && !english.HasWord(said, o.Name) && !slices.Contains([]string{"ID", "URL", "URI", "UID"}, o.Name) {
			choices = append(choices, Choice{Text: o.Name})
		}
	}
	return choices
}

// choiceWords splits a literal, leaving out what is too slight to stand for anything.
func choiceWords(literal string, number bool) []string {
	if number {
		return slices.DeleteFunc([]string{literal}, func(n string) bool { return n == "0" || n == "1" })
	}
	parts := strings.FieldsFunc(literal, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if strings.HasPrefix(literal, "/") {
		// The flags and classes of a pattern.
		return slices.DeleteFunc(parts, func(part string) bool { return len(part) < 2 || part == "gi" })
	}
	return parts
}

// isAbbreviation reports whether word is written as the codes of countries, currencies and the like are.
func isAbbreviation(word string) bool {
	return len(word) >= 2 && len(word) <= 3 && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// selectsBy finds where a literal was sent, or sought among the data.
func (j *judge) selectsBy(literal string, number bool) (where Choice, found bool) {
	if literal = fold(literal); squash(literal) == "" {
		return where, false
	}
	// A text may be a piece of what was sent or sought.
	holds := func(whole string) bool {
		return fold(whole) == literal || !number && strings.Contains(fold(whole), literal)
	}
	for _, call := range j.Calls {
		for param, arg := range call.given() {
			if slices.ContainsFunc(leaves(arg), holds) {
				if schema := record(param.Schema); schema != nil {
					where.Among = len(schema.Enum)
				}
				where.For = param.Name
				return where, true
			}
		}
		if slices.ContainsFunc(leaves(call.Args), holds) {
			return where, true
		}
	}
	return j.seeksBy(literal, holds)
}

func (j *judge) seeksBy(literal string, holds func(string) bool) (where Choice, found bool) {
	isPattern := func(sought string) bool {
		return strings.HasPrefix(sought, "/") && strings.HasPrefix(strings.ReplaceAll(literal, " ", ""), strings.NewReplacer(`\b`, "", " ", "").Replace(sought))
	}
	for _, o := range j.Trace.Observations {
		var have []any
		switch left := foldAll(o.Left); {
		case o.Kind == "search" && (slices.ContainsFunc(left, holds) || slices.ContainsFunc(left, isPattern)):
			have = o.Right
		case o.Kind == "order" && bounded(o, holds) != nil:
			where.Bound, found = true, true
			if c := j.columnOf(bounded(o, holds)); c != nil {
				where.For = c.key()
			}
			continue
		case !isMatch(o) || o.Kind == "field" || o.Name != "" && o.Kind == "lookup":
			continue
		case slices.Contains(left, literal) && j.isOwn(o.Left, o.Right):
			have = o.Right
		case slices.Contains(foldAll(o.Right), literal) && j.isOwn(o.Right, o.Left):
			have = o.Left
		default:
			continue
		}
		if c := j.columnOf(have); c != nil {
			return Choice{For: c.key(), Among: len(c.folded)}, true
		}
		return Choice{}, true
	}
	return where, found
}

// isOwn reports whether one side of a comparison is the program's own, and not data that happens to hold the same value.
func (j *judge) isOwn(side, other []any) bool {
	code := fold(j.Script.Code())
	return len(other) > 0 && !slices.ContainsFunc(foldAll(side), func(value string) bool { return !strings.Contains(code, value) })
}

// inVocabulary reports whether word names a field or a parameter of the called operations, or is among a parameter's values.
func (j *judge) inVocabulary(word string) bool {
	has := func(name string) bool { return fold(name) == word || slices.Contains(words(name), word) }
	for _, call := range j.Calls {
		for _, param := range call.Op.Detail().Params {
			listed := record(param.Schema) != nil && slices.ContainsFunc(foldAll(record(param.Schema).Enum), has)
			if listed || has(param.Name) || english.HasWord(param.Description, word) {
				return true
			}
		}
		for field := range schemaFields(call.Op) {
			if has(field.Name) {
				return true
			}
		}
	}
	return j.isKey(word)
}
