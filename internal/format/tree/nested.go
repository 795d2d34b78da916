package tree

import (
	"cmp"
	"slices"
	"strings"

	"parley.example/parley/internal/catalog"
)

// A record with few fields of its own, such as {metadata, spec, status} or
// {id, type, attributes}, keeps what people ask about further in.
const (
	// nestedLevels is how far below such a record names are gathered.
	nestedLevels = 2
	// mostNested bounds the fields that are read for it, nearest first.
	mostNested = 400
	// longestRemark bounds the first sentence about each field of the first level,
	// which is read too: the keys of a map are named nowhere else.
	longestRemark = 120
)

func isThin(record *catalog.Schema) bool {
	return record != nil && len(record.Fields) <= maxEnvelope
}

// inside returns the object that a field holds, alone or in an array, or nil.
func inside(field catalog.Field) *catalog.Schema {
	if field.Schema != nil && field.Schema.Type == catalog.Array {
		return field.Schema.Items
	}
	return field.Schema
}

// nestedNames gives [catalog.Op.Nested] for a record.
func nestedNames(record *catalog.Schema) string {
	if !isThin(record) {
		return ""
	}
	var names []string
	level := record.Fields
	for depth := range nestedLevels {
		var below []catalog.Field
		for _, field := range level {
			if object := inside(field); object != nil {
				room := max(0, mostNested-len(names)-len(below))
				below = append(below, object.Fields[:min(len(object.Fields), room)]...)
			}
		}
		for _, field := range below {
			names = append(names, field.Name)
			if sentence, _, _ := strings.Cut(field.Description, ". "); depth == 0 && sentence != "" {
				names = append(names, strings.ToValidUTF8(sentence[:min(len(sentence), longestRemark)], ""))
			}
		}
		level = below
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

// Deepen adds to the [Resolver.Outline] of a read's response what [Summarize]
// needs for [catalog.Op.Nested].
func (r *Resolver) Deepen(response *catalog.Schema) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if record, _ := rows(response); isThin(record) {
		r.deepen(record, nestedLevels)
	}
}

// deepen gives an outline's fields their types and descriptions, so many levels down.
func (r *Resolver) deepen(s *catalog.Schema, levels int) {
	if s == nil || levels == 0 {
		return
	}
	for i, prop := range r.shallow[s] {
		field, last := &s.Fields[i], prop.nodes[len(prop.nodes)-1]
		parts := r.flatten(last)
		for _, p := range parts {
			field.Description = cmp.Or(p.description, field.Description)
		}
		if field.Schema == nil {
			field.Schema = r.outline(last, slices.ContainsFunc(parts, isArray), 0)
		}
	}
	delete(r.shallow, s)
	for i := 0; levels > 1 && i < len(s.Fields); i++ {
		r.deepen(inside(s.Fields[i]), levels-1)
	}
}
