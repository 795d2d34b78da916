package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/text/english"
)

// tableBudget is the room for the profile of a table, in bytes. Nothing else names its columns.
const tableBudget = 4_000

// writeAttachments gives the profile of each attachment, with categories only if every source shares its own.
func (m *Model) writeAttachments(out *strings.Builder, q *Question) {
	if len(q.Files) > 0 {
		out.WriteString("\n# Attached files\n")
	}
	shape := func(data []byte, hints profile.Hints, budget int) string {
		hints.Known = []string{q.Text}
		return m.sheet.Shape(m.shareable(profile.Of(data, hints), q.SourceNames()...), budget)
	}
	for _, name := range slices.Sorted(maps.Keys(q.Files)) {
		fmt.Fprintf(out, "files[%q]: %s\n", name, shape(q.Files[name], profile.Hints{}, shapeBudget))
		switch table := q.Tables.Of(name, q.Files[name]); {
		case table == nil:
		case table.Err != nil:
			fmt.Fprintf(out, "It is not in `tables`, as it cannot be read as one: %v\n", table.Err)
		default:
			about := append([]string{"the same file as " + english.Count(table.Count, "row")}, table.Remarks...)
			fmt.Fprintf(out, "tables[%q], %s: %s\n", name, strings.Join(about, ", "), shape(table.Rows, profile.Hints{Declared: table.Schema}, tableBudget))
		}
	}
}
