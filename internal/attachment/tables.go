package attachment

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/text"
	"parley.example/parley/internal/text/english"
	"parley.example/parley/internal/text/table"
)

// Table is an attachment as rows.
type Table struct {
	// Rows is a JSON array, unless Err says why a file that is named as a table cannot be read as one.
	Rows json.RawMessage
	Err  error
	// Count is the number of rows, and Schema names their columns if they have a header.
	Count  int
	Schema *catalog.Schema
	// Remarks say what the file holds besides the rows, and what in it is unclear.
	Remarks []string
}

// Tables remembers the rows of one question's files, so that each is read once. A nil *Tables remembers nothing.
type Tables struct {
	byName map[string]*Table
}

// Of is [TableOf].
func (t *Tables) Of(name string, value json.RawMessage) *Table {
	if t == nil {
		return TableOf(name, value)
	}
	if t.byName == nil {
		t.byName = map[string]*Table{}
	}
	if _, read := t.byName[name]; !read {
		t.byName[name] = TableOf(name, value)
	}
	return t.byName[name]
}

// TableOf returns the rows of a file, given its name and the value that [Read]
// gave it. It returns nil unless the file is CSV, TSV or JSON Lines, by its name or its content.
func TableOf(name string, value json.RawMessage) *Table {
	var content string
	if !strings.HasPrefix(string(value), `"`) || json.Unmarshal(value, &content) != nil {
		return nil
	}
	content = strings.TrimPrefix(content, "\uFEFF")
	switch strings.ToLower(path.Ext(name)) {
	case ".jsonl", ".ndjson":
		return jsonLines(content)
	case ".csv", ".tsv", ".tab":
		t, _ := delimited(content)
		return t
	case "", ".txt", ".log", ".dat":
		if t := jsonLines(content); t.Err == nil && strings.HasPrefix(string(t.Rows), "[{") {
			return t
		}
		if t, regular := delimited(content); regular {
			return t
		}
	}
	return nil
}

func jsonLines(content string) *Table {
	var rows []json.RawMessage
	number := 0
	for line := range strings.Lines(content) {
		if number++; strings.TrimSpace(line) == "" {
			continue
		}
		var row json.RawMessage
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			return &Table{Err: fmt.Errorf("line %d is not valid JSON: %w", number, err)}
		}
		rows = append(rows, row)
	}
	return &Table{Rows: text.JSON(append([]json.RawMessage{}, rows...)), Count: len(rows)}
}

// delimited reads CSV or TSV. Regular reports that the text is plainly a table, whatever its name.
func delimited(content string) (_ *Table, regular bool) {
	read, err := table.Read(content, 0)
	if err != nil {
		return &Table{Err: err}, false
	}
	footers := read.Tidy()
	row := &catalog.Schema{Type: catalog.Object}
	for _, name := range read.Names {
		row.Fields = append(row.Fields, catalog.Field{Name: name})
	}
	t := &Table{Count: len(read.Rows), Schema: &catalog.Schema{Type: catalog.Array, Items: row}, Rows: read.JSON(row)}
	if read.Titles > 0 {
		t.Remarks = append(t.Remarks, "without the "+english.Count(read.Titles, "line")+" of titles or units")
	}
	if footers > 0 {
		t.Remarks = append(t.Remarks, "without the "+english.Count(footers, "line")+" of totals or notes at the end")
	}
	for _, name := range read.Unclear {
		t.Remarks = append(t.Remarks, fmt.Sprintf("%q is left as text, since its point or comma may mark decimals or thousands", name))
	}
	return t, len(read.Names) > 1 && len(read.Rows) > 1 && read.Short == 0
}
