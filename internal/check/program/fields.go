package program

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/text/english"
)

// notFields are what the engine itself looks for in any object, and the mark of a list that may be short.
var notFields = []string{"then", "toJSON", "cut"}

func (c Call) gaveSentence() bool {
	return c.Response != nil && bytes.HasPrefix(c.Response.Data, []byte(`"`))
}

// unknownFields finds the fields that were read, and that neither the description nor any row has.
func (j *judge) unknownFields() (findings []Finding) {
	const remedy = "Use a field that is there, or return {cannot} if none holds what was asked."
	var names []string
	unknown, missed := map[string]string{}, map[string]bool{}
	for _, miss := range j.Trace.Missed {
		if missed[miss.Field] = true; !j.mayHave(miss) {
			names, unknown[miss.Field] = append(names, miss.Field), fmt.Sprintf("which neither the description of %s nor any reply has in that place", miss.Op)
		}
	}
	// The sandbox sees a miss in a reply's own objects. Probes see those in lists, texts, copies and globals.
	for _, o := range j.Trace.Observations {
		switch name := soughtName(o); {
		case name == "" || o.Hit || missed[name]:
		case o.Holder == "value" && slices.ContainsFunc(j.Calls, Call.gaveSentence):
			// Such an API gives a record or a sentence, and a field is how a program tells which.
		case o.Holder != "object":
			names, unknown[name] = append(names, name), "from a list or a plain value, which has no such field"
		case j.lackedByRows(name, texts(o.Right)) && !j.defaultsArgument(name, o):
			names, unknown[name] = append(names, name), "which none of those rows has"
		}
	}
	for _, name := range names {
		if slices.Contains(notFields, name) || !j.wrote(name) || j.choseAnother(name) {
			continue
		}
		if line, needed := j.needs(name, unknown); needed {
			findings = append(findings, contradiction(UnknownField, remedy, "The program reads %q%s, %s.", name, line, unknown[name]))
		}
	}
	return findings
}

// choseAnother reports whether a name was one of several that the program tried in one place, and found one of.
func (j *judge) choseAnother(name string) bool {
	return slices.ContainsFunc(j.Trace.Observations, func(o sandbox.Observation) bool {
		return o.Kind == "lookup" && o.Hit && len(o.Left) > 1 && slices.Contains(o.Left, any(name))
	})
}

// decorates reports whether a read is one of several guesses at a label, with
// text to show if none is there, and nothing was sought in that text.
func (j *judge) decorates(o sandbox.Observation) bool {
	if len(o.Else) == 0 || o.Default == nil {
		return false
	}
	only := []any{*o.Default}
	return !slices.ContainsFunc(j.Trace.Observations, func(other sandbox.Observation) bool {
		return other.Kind != "part" && (slices.Equal(other.Left, only) || slices.Equal(other.Right, only))
	})
}

// soughtName returns the one name that a probe looked for in objects, or "".
func soughtName(o sandbox.Observation) string {
	if names := texts(o.Left); (o.Kind == "field" || o.Kind == "lookup") && len(names) == 1 {
		return names[0]
	}
	return ""
}

// needs reports whether the program went without a field: it has no fallback
// that works, and did not set the field itself. Line says where, if that is known.
func (j *judge) needs(name string, unknown map[string]string) (line string, needed bool) {
	probed := false
	for _, o := range j.Trace.Observations {
		if soughtName(o) != name || o.Hit {
			continue
		}
		probed = true
		setLater := slices.Contains(o.Right, any(name))
		fallsBack := slices.ContainsFunc(o.Else, func(other string) bool { return unknown[other] == "" })
		if setLater {
			return "", false
		}
		if fallsBack || j.decorates(o) || o.Guard && j.probesReply(o, name) {
			continue
		}
		if o.Line > 0 {
			line = fmt.Sprintf(" (line %d)", o.Line)
		}
		needed = true
	}
	return line, needed || !probed && !j.Script.Sets(name)
}

// probesReply reports whether a read was of a whole reply, whose shape a program may rightly test, and not of its rows.
func (j *judge) probesReply(o sandbox.Observation, name string) bool {
	return o.Holder != "object" || slices.ContainsFunc(j.Trace.Missed, func(miss sandbox.Miss) bool {
		call, _ := j.callOf(miss)
		return miss.Field == name && len(miss.Path) == 0 && call.Response != nil && (!call.Response.List || len(call.Response.RowsAt) > 0)
	})
}

// lackedByRows reports whether objects with those keys are rows, or copies of rows, that never have a field.
func (j *judge) lackedByRows(name string, keys []string) (lacked bool) {
	keys = keys[:min(len(keys), 12)]
	for _, e := range j.evidence() {
		start := e.start(1 << 20)
		foreign := slices.DeleteFunc(slices.Clone(keys), start.hasKey)
		if 2*len(foreign) > len(keys) || len(keys) == 0 {
			continue
		}
		if e.hasKey(name) || describes(e.Op, name) {
			return false
		}
		lacked = true
	}
	return lacked
}

// defaultsArgument reports whether a read was of a call's arguments, and its default was sent in place of what it missed.
func (j *judge) defaultsArgument(name string, o sandbox.Observation) bool {
	return o.Default != nil && slices.ContainsFunc(j.Calls, func(call Call) bool {
		notSent := func(key string) bool { return call.Args[key] == nil }
		return call.Args[name] == any(*o.Default) && !slices.ContainsFunc(texts(o.Right), notSent)
	})
}

func (j *judge) callOf(miss sandbox.Miss) (Call, bool) {
	for _, call := range j.Calls {
		if call.Source.Name == miss.Source && (strings.EqualFold(call.Op.Name, miss.Op) || call.Op.ID == miss.Op) {
			return call, true
		}
	}
	return Call{}, false
}

// mayHave reports whether the description allows a field that the replies lacked.
func (j *judge) mayHave(miss sandbox.Miss) bool {
	call, found := j.callOf(miss)
	if !found {
		return true
	}
	schema := schemaAt(call.Op, miss.Path)
	if _, described := schema.Field(miss.Field); described {
		// GraphQL sends only what was selected, and null for what is absent.
		return call.Source.Kind != catalog.GraphQL
	}
	if slices.ContainsFunc(miss.Has, func(name string) bool { return squash(name) == squash(miss.Field) }) {
		return false
	}
	if schema == nil || len(schema.Fields) == 0 && len(schema.Variants) == 0 {
		// An empty object shows nothing either way, and a map may have any key.
		isMap := schema != nil && schema.Values != nil
		return len(miss.Has) == 0 || isMap || english.HasWord(call.Op.Description, miss.Field) && strings.Contains(miss.Field, "_")
	}
	return len(schema.Variants) > 0 && describes(call.Op, miss.Field)
}

// schemaAt returns how the objects at a path in an operation's replies are described, or nil.
func schemaAt(op *catalog.Op, path []string) *catalog.Schema {
	schema := op.Detail().Response
	for _, key := range path {
		if schema = record(schema); schema != nil {
			if field, ok := schema.Field(key); ok {
				schema = field.Schema
			} else {
				schema = schema.Values
			}
		}
	}
	return record(schema)
}

func describes(op *catalog.Op, name string) bool {
	for field := range schemaFields(op) {
		if field.Name == name {
			return true
		}
	}
	return false
}
