package program

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/text"
)

// This file finds replies that are no longer made as they were when a program was saved. A
// description often stays as it was, and a program that reads a field which has gone counts nothing.

// Shape is how one operation's replies were made when a program was saved.
type Shape struct {
	Source string `json:"source"`
	Op     string `json:"op"`
	// Rows is the most rows that one of its calls gave then.
	Rows     int               `json:"rows,omitempty"`
	Outlines []profile.Outline `json:"outlines"`
}

// Saved is what is known of a program that runs as a saved question.
type Saved struct {
	Shapes []Shape
	// Varied reports that some argument is not its default, and so may select rows of another sort.
	Varied bool
}

// manyRows is how many rows make it no chance that all have a field, or that none has.
const manyRows = 3

const replan = "Use the replies as they are now."

func (j *judge) changedShapes() (findings []Finding) {
	if j.Saved == nil {
		return nil
	}
	for _, shape := range j.Saved.Shapes {
		calls := slices.DeleteFunc(slices.Clone(j.Calls), func(call Call) bool {
			return call.Response == nil || call.Count || call.Source.Name != shape.Source || call.Op.Name != shape.Op
		})
		if len(calls) == 0 {
			continue
		}
		for _, outline := range shape.Outlines {
			findings = slices.Concat(findings, j.goneFields(shape, outline, calls), j.nullFields(shape, outline, calls), changedKinds(outline, calls))
		}
	}
	return findings
}

// goneFields finds the fields that were there, and that the program has now read in vain.
// Many APIs leave out what is empty, so it takes more than that to prove a change.
func (j *judge) goneFields(shape Shape, outline profile.Outline, calls []Call) (findings []Finding) {
	schema := schemaAt(calls[0].Op, outline.Path)
	for _, miss := range j.Trace.Missed {
		call, _ := j.callOf(miss)
		if !slices.Contains(outline.Had, miss.Field) || call.Op != calls[0].Op || !slices.Equal(miss.Path, outline.Path) || j.fallsBack(miss) {
			continue
		}
		gone := fmt.Sprintf("The replies of %s no longer have %q, which they had when the question was saved", shape.Op, dotted(outline.Path, miss.Field))
		newcomer := slices.IndexFunc(miss.Has, func(name string) bool {
			_, described := schema.Field(name)
			return !described && !slices.Contains(outline.Had, name)
		})
		_, alwaysThere := outline.Relied[miss.Field]
		switch field, _ := schema.Field(miss.Field); {
		case newcomer >= 0 && alwaysThere:
			findings = append(findings, contradiction(ChangedShape, replan, "%s, and they have a new field, %.60q.", gone, miss.Has[newcomer]))
		case newcomer >= 0:
			findings = append(findings, j.takenForEmpty("%s; the answer assumes that it is empty, and has not become the new field %.60q.", gone, miss.Has[newcomer]))
		case !alwaysThere:
		case field.Required || j.manyThenAndNow(shape, outline, calls):
			findings = append(findings, contradiction(ChangedShape, replan, "%s.", gone))
		default:
			findings = append(findings, j.takenForEmpty("%s; the answer assumes that it is left out because it is empty.", gone))
		}
	}
	return findings
}

// nullFields finds the fields that always had a value, and that now have none. An API that
// retires a field often leaves it null, and so does one whose data is really empty.
func (j *judge) nullFields(shape Shape, outline profile.Outline, calls []Call) (findings []Finding) {
	schema := schemaAt(calls[0].Op, outline.Path)
	for _, name := range outline.Filled {
		others, isNull := onlyNull(calls, outline.Path, name)
		if !isNull || j.fallsBack(sandbox.Miss{Field: name, Has: others}) {
			continue
		}
		null := fmt.Sprintf("In the replies of %s, %q always had a value when the question was saved, and is now null", shape.Op, dotted(outline.Path, name))
		field, _ := schema.Field(name)
		switch nullable := field.Schema != nil && field.Schema.Nullable; {
		case field.Required && !nullable && field.Schema != nil && field.Schema.Type != catalog.Any:
			findings = append(findings, contradiction(ChangedShape, replan, "%s, which the description does not allow.", null))
		case !nullable || j.manyThenAndNow(shape, outline, calls):
			findings = append(findings, j.takenForEmpty("%s; the answer assumes that it is really empty.", null))
		}
	}
	return findings
}

// takenForEmpty is the doubt about a field that has no values left. If the question
// as it was saved now finds nothing, that is just what a change would give, so it is partial.
func (j *judge) takenForEmpty(fault string, args ...any) Finding {
	found := doubt(ChangedShape, replan, fault, args...)
	found.Partial = !j.Saved.Varied && (j.reportsNothing() || string(j.Data) == "false")
	return found
}

// manyThenAndNow reports whether an outline is of a list's rows, of which the same arguments gave many both times.
func (j *judge) manyThenAndNow(shape Shape, outline profile.Outline, calls []Call) bool {
	return !j.Saved.Varied && shape.Rows >= manyRows && slices.ContainsFunc(calls, func(call Call) bool {
		return call.Response.List && call.Response.Rows >= manyRows && slices.Equal(call.Response.RowsAt, outline.Path)
	})
}

// onlyNull reports whether a field is null in some reply, and has a value in none.
// Others are the fields that have one, in the first object where it is null.
func onlyNull(calls []Call, path []string, name string) (others []string, isNull bool) {
	for holder := range holders(calls, path) {
		value := holder.Get(gjson.Escape(name))
		if value.Type != gjson.Null {
			return nil, false
		} else if isNull || !value.Exists() {
			continue
		}
		isNull = true
		for key, other := range holder.ForEach {
			if other.Type != gjson.Null {
				others = append(others, strings.Clone(key.Str))
			}
		}
	}
	return others, isNull
}

// holders yields what the calls' replies have at a path.
func holders(calls []Call, path []string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for _, call := range calls {
			for part := range call.Response.Parts() {
				if !reach(gjson.Parse(text.View(part)), path, yield) {
					return
				}
			}
		}
	}
}

// fallsBack reports whether the program reads another field in place of one that it missed, and that one is there.
func (j *judge) fallsBack(miss sandbox.Miss) bool {
	return slices.ContainsFunc(j.Trace.Observations, func(o sandbox.Observation) bool {
		return soughtName(o) == miss.Field && slices.ContainsFunc(o.Else, func(other string) bool { return slices.Contains(miss.Has, other) })
	})
}

// changedKinds finds the fields that hold only values of another kind than they did. One that
// the description gives no type may always have been meant to hold anything.
func changedKinds(outline profile.Outline, calls []Call) (findings []Finding) {
	schema := schemaAt(calls[0].Op, outline.Path)
	for _, name := range slices.Sorted(maps.Keys(outline.Relied)) {
		was := outline.Relied[name]
		now := otherKind(calls, outline.Path, name, was)
		if was == "" || now == "" {
			continue
		}
		field, _ := schema.Field(name)
		typed := field.Schema != nil && field.Schema.Type != catalog.Any
		findings = append(findings, contradiction(ChangedShape, replan,
			"In the replies of %s, %q held %s when the question was saved, and now holds %s.", calls[0].Op.Name, dotted(outline.Path, name), was, now).doubtIf(!typed))
	}
	return findings
}

// otherKind returns the kind that a field has in the first replies, or "" if some value there is of the kind that it was.
func otherKind(calls []Call, path []string, name string, was profile.Kind) (now profile.Kind) {
	read := 0
	for holder := range holders(calls, path) {
		if kind := profile.KindOf(holder.Get(gjson.Escape(name))); kind == was {
			return ""
		} else if kind != "" {
			now = kind
		}
		if read++; read == indexedRows {
			break
		}
	}
	return now
}

func dotted(path []string, name string) string {
	return strings.Join(append(slices.Clip(path), name), ".")
}
