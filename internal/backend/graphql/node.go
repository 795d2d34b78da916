package graphql

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/text"
)

const typename = "__typename"

// node is one checked field of a query, or an inline fragment. Queries are
// written from nodes alone, so no text of a caller's reaches the server as syntax.
type node struct {
	field catalog.Field
	// key is the field's name in a reply, and shown its name in the data that
	// the caller gets: empty for a field that only paging needs.
	key, shown string
	args       map[string]any
	children   []*node
	// on is set for a fragment, which has only children besides.
	on *catalog.Schema

	// paging is set for a list, or a page around one.
	paging *listPlan
	// stated is what the operator says of the root field's paging, or nil.
	stated *catalog.Paging
	// deep reports that this node or one below it has paging.
	deep bool
}

func leaf(field catalog.Field) *node {
	return &node{field: field, key: field.Name, shown: field.Name}
}

func (n *node) with(args map[string]any, children ...*node) *node {
	return &node{field: n.field, key: n.key, args: args, children: children}
}

// collect returns the fields that nodes select on an object, with those that
// share a key joined, as the server joins them.
func collect(nodes []*node, object map[string]any) []*node {
	var fields []*node
	var add func(nodes []*node)
	add = func(nodes []*node) {
		for _, n := range nodes {
			if n.on != nil {
				if name, known := object[typename].(string); !known || admits(n.on, name) {
					add(n.children)
				}
			} else if i := slices.IndexFunc(fields, func(f *node) bool { return f.key == n.key }); i < 0 {
				fields = append(fields, n)
			} else {
				joined := *fields[i]
				joined.children = slices.Concat(joined.children, n.children)
				joined.shown, joined.deep = max(joined.shown, n.shown), joined.deep || n.deep
				fields[i] = &joined
			}
		}
	}
	add(nodes)
	return fields
}

// admits reports whether an object of the named type is an s.
func admits(s *catalog.Schema, name string) bool {
	return s.Name == name || slices.ContainsFunc(s.Variants, func(v *catalog.Schema) bool { return v.Name == name })
}

// encode writes n's value as the caller selected it, in the selection's order.
func (n *node) encode(out *bytes.Buffer, value any) {
	object, isObject := value.(map[string]any)
	items, isList := value.([]any)
	row, isFinished := value.(json.RawMessage)
	switch {
	case isFinished:
		out.Write(row)
	case n.children != nil && isList:
		out.WriteByte('[')
		for i, item := range items {
			if i > 0 {
				out.WriteByte(',')
			}
			n.encode(out, item)
		}
		out.WriteByte(']')
	case n.children != nil && isObject:
		out.WriteByte('{')
		separator := ""
		for _, child := range collect(n.children, object) {
			if member, ok := object[child.key]; ok && child.shown != "" {
				out.WriteString(separator + `"` + child.shown + `":`)
				child.encode(out, member)
				separator = ","
			}
		}
		out.WriteByte('}')
	default:
		out.Write(text.JSON(value))
	}
}

// document writes the request body for one operation with root as its field.
// Every argument's value travels as a variable.
func document(kind string, root *node) []byte {
	w := writer{variables: map[string]any{}, names: map[string]string{}}
	w.node(root)
	declared := ""
	if w.declared != nil {
		declared = " (" + strings.Join(w.declared, ", ") + ")"
	}
	return text.JSON(map[string]any{"query": kind + declared + " {" + w.query.String() + " }", "variables": w.variables})
}

type writer struct {
	query     strings.Builder
	declared  []string
	variables map[string]any
	// names lets equal values share a variable, as a field selected twice must.
	names map[string]string
}

func (w *writer) node(n *node) {
	switch {
	case n.on != nil:
		w.query.WriteString(" ... on " + n.on.Name)
	case n.key != n.field.Name:
		w.query.WriteString(" " + n.key + ": " + n.field.Name)
	default:
		w.query.WriteString(" " + n.key)
	}
	var args []string
	for _, param := range n.field.Args {
		if value, ok := n.args[param.Name]; ok {
			args = append(args, param.Name+": $"+w.variable(param, value))
		}
	}
	if args != nil {
		w.query.WriteString("(" + strings.Join(args, ", ") + ")")
	}
	if n.children != nil {
		w.query.WriteString(" {")
		for _, child := range n.children {
			w.node(child)
		}
		w.query.WriteString(" }")
	}
}

func (w *writer) variable(param catalog.Param, value any) string {
	identity := param.Name + " " + param.Native + " " + string(text.JSON(value))
	if name, ok := w.names[identity]; ok {
		return name
	}
	name := param.Name
	for i := len(w.variables) + 1; ; i++ {
		if _, taken := w.variables[name]; !taken {
			break
		}
		name = fmt.Sprintf("%s_%d", param.Name, i)
	}
	w.names[identity], w.variables[name] = name, value
	w.declared = append(w.declared, "$"+name+": "+param.Native)
	return name
}
