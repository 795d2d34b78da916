package program

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/text"
	"parley.example/parley/internal/text/english"
)

// The bounds on what is indexed. A column's own values are read whole where that matters.
const (
	indexedRows   = 1000
	indexedCells  = 300_000
	indexedDepth  = 8
	sampledValues = 400
)

// evidence is JSON that the program could read: a call's response, or a global, which has no Op.
type evidence struct {
	catalog.Ref
	*backend.Response
}

func inMemory(data []byte) evidence { return evidence{Response: &backend.Response{Data: data}} }

// start is the first so many bytes of e.
func (e evidence) start(size int) evidence {
	head := e.Head()
	return inMemory(head[:min(len(head), size)])
}

func (j *judge) evidence() (all []evidence) {
	for _, call := range j.Calls {
		if call.Response != nil {
			all = append(all, call.evidence())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(j.Globals)) {
		all = append(all, inMemory(j.Globals[name]))
	}
	return all
}

func (c Call) evidence() evidence { return evidence{c.Ref, c.Response} }

// mentions reports whether name is a whole key or a whole text anywhere in e.
func (e evidence) mentions(name string) bool { return e.Contains(text.JSON(name)) }

func (e evidence) hasKey(name string) bool {
	key := text.JSON(name)
	return e.Contains(append(key, ':')) || e.Contains(append(key, " :"...))
}

// isKey reports whether name is a key anywhere in the evidence.
func (j *judge) isKey(name string) bool {
	return slices.ContainsFunc(j.evidence(), func(e evidence) bool { return e.hasKey(name) })
}

// A column is the plain values in one place of one operation's responses. It is
// how a value that a program was seen to use is traced back to its field.
type column struct {
	catalog.Ref
	// path is the keys that lead to it; arrays add nothing.
	path []string
	in   []evidence
	// exact holds the first thousand or so values, folded the same ones folded, and sample the first few hundred cells.
	exact, folded map[string]bool
	sample        []gjson.Result
}

// index lists the columns of some evidence.
func index(all []evidence) (columns []*column) {
	type place struct {
		op   *catalog.Op
		path string
	}
	known, cells := map[place]*column{}, 0
	for _, e := range all {
		var walk func(value gjson.Result, path []string)
		walk = func(value gjson.Result, path []string) {
			if value.Type == gjson.JSON {
				members := 0
				value.ForEach(func(key, member gjson.Result) bool {
					if key.Type == gjson.String && len(path) < indexedDepth {
						walk(member, append(path, key.Str))
					} else if key.Type != gjson.String {
						walk(member, path)
					}
					members++
					return members < indexedRows && (cells < indexedCells || members < 50)
				})
				return
			}
			cells++
			at := place{e.Op, strings.Join(path, "\x00")}
			if known[at] == nil {
				known[at] = &column{Ref: e.Ref, path: slices.Clone(path), exact: map[string]bool{}, folded: map[string]bool{}}
				columns = append(columns, known[at])
			}
			known[at].add(e, value)
		}
		walk(gjson.Parse(text.View(e.Head())), nil)
	}
	return columns
}

func (c *column) add(from evidence, value gjson.Result) {
	if len(c.in) == 0 || c.in[len(c.in)-1] != from {
		c.in = append(c.in, from)
	}
	if value.Type == gjson.Null {
		return
	}
	c.exact[value.String()], c.folded[fold(value.String())] = true, true
	if len(c.sample) < sampledValues {
		c.sample = append(c.sample, value)
	}
}

// addLateValues adds to each column the values that set it apart further down than it was indexed.
func (j *judge) addLateValues() {
	for _, late := range j.Trace.Late {
		value := gjson.ParseBytes(late.Value)
		// Its JSON counts, since "7" among numbers is what sets a column apart.
		isSame := func(sampled gjson.Result) bool { return sampled.Raw == value.Raw }
		for _, c := range j.columns {
			if c.key() == late.Field && !slices.ContainsFunc(c.sample, isSame) && (j.isOnlyColumn(c) || c.has(value)) {
				c.exact[value.String()], c.folded[fold(value.String())] = true, true
				c.sample = append(c.sample, value)
			}
		}
	}
}

// isOnlyColumn reports whether no other has c's key.
func (j *judge) isOnlyColumn(c *column) bool {
	return !slices.ContainsFunc(j.columns, func(other *column) bool { return other != c && other.key() == c.key() })
}

func (c *column) has(sought gjson.Result) bool {
	for value := range c.values() {
		if value.Raw == sought.Raw {
			return true
		}
	}
	return false
}

// columnOf returns the column that most of values came from, or nil.
func (j *judge) columnOf(values []any) (best *column) {
	if j.columns == nil {
		j.columns = index(j.evidence())
		j.addLateValues()
	}
	values = values[:min(len(values), 30)]
	folded, most := foldAll(values), 0
	for _, c := range j.columns {
		alike, same := 0, 0
		for i, value := range folded {
			if c.folded[value] {
				alike++
			}
			if c.exact[fmt.Sprint(values[i])] {
				same++
			}
		}
		if 2*alike <= len(values) {
			continue
		}
		// Of two that hold them alike, it is the one that the program names, and then the one of their type.
		score := 4 * (alike + same)
		if english.HasWord(j.Script.Code(), c.key()) {
			score += 2
		}
		if c.holdsText() == (len(texts(values)) > 0) {
			score++
		}
		if score > most {
			best, most = c, score
		}
	}
	return best
}

func (c *column) holdsText() bool {
	return slices.ContainsFunc(c.sample, func(value gjson.Result) bool { return value.Type == gjson.String })
}

func (c *column) key() string {
	if c == nil || len(c.path) == 0 {
		return ""
	}
	return c.path[len(c.path)-1]
}

// values yields every value of the column.
func (c *column) values() iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for _, e := range c.in {
			for part := range e.Parts() {
				if !descend(gjson.ParseBytes(part), c.path, yield) {
					return
				}
			}
		}
	}
}

// descend yields the plain values at a path.
func descend(value gjson.Result, path []string, yield func(gjson.Result) bool) (more bool) {
	return reach(value, path, func(found gjson.Result) bool { return found.Type == gjson.JSON || yield(found) })
}

// reach yields whatever is at a path, but for nulls. An array stands for its items.
func reach(value gjson.Result, path []string, yield func(gjson.Result) bool) (more bool) {
	switch more = true; {
	case value.IsArray():
		value.ForEach(func(_, item gjson.Result) bool { more = reach(item, path, yield); return more })
	case len(path) > 0:
		more = reach(value.Get(gjson.Escape(path[0])), path[1:], yield)
	case value.Type != gjson.Null:
		more = yield(value)
	}
	return more
}

// categories returns the column's short, recurring texts, as a planner may have been shown them.
func (c *column) categories() []string {
	var raw []string
	for _, value := range c.sample {
		raw = append(raw, value.Raw)
	}
	rows := "{" + string(text.JSON(c.key())) + ":[" + strings.Join(raw, ",") + "]}"
	if node := profile.Of([]byte(rows), profile.Hints{}).At(c.key()); node != nil {
		return node.Categories
	}
	return nil
}

// schemaFields yields each field that an operation's replies may have, at any depth.
func schemaFields(op *catalog.Op) iter.Seq[catalog.Field] {
	return func(yield func(catalog.Field) bool) {
		if op == nil {
			return
		}
		seen := map[*catalog.Schema]bool{nil: true}
		for queue := []*catalog.Schema{op.Detail().Response}; len(queue) > 0; queue = queue[1:] {
			schema := queue[0]
			if seen[schema] {
				continue
			}
			seen[schema] = true
			queue = append(append(queue, schema.Items, schema.Values), schema.Variants...)
			for _, field := range schema.Fields {
				if queue = append(queue, field.Schema); !yield(field) {
					return
				}
			}
		}
	}
}

// record looks through arrays, which may be of themselves.
func record(schema *catalog.Schema) *catalog.Schema {
	for range 8 {
		if schema != nil && schema.Items != nil {
			schema = schema.Items
		}
	}
	return schema
}

// inEnum reports whether a schema lists value, in any letter case.
func inEnum(schema *catalog.Schema, value string) bool {
	schema = record(schema)
	return schema != nil && slices.Contains(foldAll(schema.Enum), fold(value))
}

// isList reports whether the call is a read that gave a list.
func (c Call) isList() bool {
	return c.Response != nil && c.Response.List && c.Op.Effect == catalog.Read
}

// rows yields those of a list, or the ones that were read on the way to a count.
func (c Call) rows(yield func(gjson.Result) bool) {
	parts, path := c.Response.Parts(), c.Response.RowsAt
	if c.Count {
		parts, path = inMemory(c.Response.Sample).Parts(), nil
	}
	for part := range parts {
		rows := gjson.ParseBytes(part)
		for _, key := range path {
			rows = rows.Get(gjson.Escape(key))
		}
		for _, row := range rows.ForEach {
			if !yield(row) {
				return
			}
		}
	}
}

// firstRows returns as many rows as it takes to see a pattern.
func (c Call) firstRows() (rows []gjson.Result) {
	for row := range c.rows {
		if rows = append(rows, row); len(rows) == indexedRows {
			break
		}
	}
	return rows
}

// given yields each argument of the call, with its parameter.
func (c Call) given() iter.Seq2[catalog.Param, any] {
	return func(yield func(catalog.Param, any) bool) {
		detail := c.Op.Detail()
		for _, param := range detail.Params {
			if value := c.Args[detail.Key(param)]; value != nil && !yield(param, value) {
				return
			}
		}
	}
}
