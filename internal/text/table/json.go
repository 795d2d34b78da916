package table

import (
	"encoding/json"
	"slices"
	"strings"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/text"
)

// JSON returns an object for each row. A column has the type that row, which
// may be nil, declares for it; or else the one type that all its cells have.
func (t *Table) JSON(row *catalog.Schema) json.RawMessage {
	keys, types := make([][]byte, len(t.Names)), make([]catalog.Type, len(t.Names))
	for i, name := range t.Names {
		keys[i] = append(text.JSON(name), ':')
		if field, _ := row.Field(name); field.Schema != nil {
			types[i] = field.Schema.Type
			continue
		}
		if slices.Contains(t.Unclear, name) {
			types[i] = catalog.String
			continue
		}
		for _, cells := range t.Rows {
			if types[i] = Widen(types[i], cells[i]); types[i] == catalog.String {
				break
			}
		}
	}
	out := []byte{'['}
	for r, cells := range t.Rows {
		if r > 0 {
			out = append(out, ',')
		}
		out = append(out, '{')
		for i, cell := range cells {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(append(out, keys[i]...), Typed(cell, types[i])...)
		}
		out = append(out, '}')
	}
	return append(out, ']')
}

// Widen returns the type that holds both the cells of type t and one more. A
// column is numeric only if all of it is, so that "007" keeps its zeros.
func Widen(t catalog.Type, cell string) catalog.Type {
	if own := typeOf(cell); t == catalog.Any || t == own {
		return own
	}
	if cell == "" {
		return t
	}
	return catalog.String
}

func typeOf(cell string) catalog.Type {
	switch {
	case cell == "":
		return catalog.Any
	case cell == "true" || cell == "false":
		return catalog.Boolean
	case isNumber(cell):
		return catalog.Number
	}
	return catalog.String
}

// isNumber takes an exponent only as spreadsheets write one, since a code such as 12e45 has one by chance.
func isNumber(cell string) bool {
	if cell != "" && onlyDigits(cell) {
		return cell[0] != '0' || cell == "0"
	}
	digits := strings.Replace(strings.Replace(cell, "E+", "", 1), "E-", "", 1)
	return strings.Trim(digits, "-.0123456789") == "" && json.Valid([]byte(cell))
}

func onlyDigits(cell string) bool {
	return !strings.ContainsFunc(cell, func(r rune) bool { return r < '0' || r > '9' })
}

// Typed writes text as JSON of type t if it is of that type, else as a string.
func Typed(cell string, t catalog.Type) []byte {
	if t == catalog.Integer {
		t = catalog.Number
	}
	switch trimmed := strings.TrimSpace(cell); {
	case t != catalog.Number && t != catalog.Boolean:
	case trimmed == "":
		return []byte("null")
	case typeOf(trimmed) == t:
		return []byte(trimmed)
	}
	return text.JSON(cell)
}
