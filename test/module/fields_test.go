package module

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"parley.example/parley"
	"parley.example/parley/client"
	"parley.example/parley/internal/agent"
	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/llm"
	"parley.example/parley/internal/plan"
	"parley.example/parley/internal/result"
)

// carried pairs each internal type with the public one that package convert
// copies it to or from. The types of their fields are paired in turn.
var carried = [][2]any{
	{engine.Options{}, parley.Options{}},
	{agent.Request{}, parley.Request{}},
	{result.Event{}, parley.Event{}},
	{llm.Request{}, parley.ModelRequest{}},
	{llm.Reply{}, parley.ModelReply{}},
	{engine.SourceInfo{}, parley.SourceInfo{}},
	{engine.Search{}, parley.Search{}},
	{engine.Match{}, parley.Match{}},
	{plan.Recipe{}, parley.Recipe{}},
	{engine.DraftRequest{}, parley.DraftRequest{}},
	{engine.Example{}, parley.Example{}},
	{engine.Grounding{}, parley.Grounding{}},
	{engine.Proposal{}, parley.Proposal{}},
	{result.Result{}, client.Result{}},
}

// internalOnly are the fields that a public type lacks on purpose.
var internalOnly = []string{
	// The gateway's.
	"parley.Request.Tell", "parley.Request.Grant", "parley.Request.Verbatim", "parley.Request.Relay",
	// The MCP server's.
	"parley.Request.Given",
	// The engine's own.
	"parley.Request.Bound", "parley.SavedQuestion.Uses", "parley.SavedQuestion.Shapes", "parley.SavedQuestion.Proposed",
	// The command line and a server set it for runs that are not resumed.
	"parley.Request.AuditOnly",
	// A server stores such records together.
	"parley.Record.More",
	// A server's watches set it.
	"parley.SavedCall.Watched",
	// Its type is internal; the library has Options.Settings.
	"parley.Options.Load",
	// The web page's.
	"parley.Match.Unrelated", "parley.SourceInfo.Loading",
	// Not in the JSON form.
	"client.Result.Raw", "client.Citation.Request", "client.Citation.Response",
}

// adapted are the functions and interfaces that package parley wraps by hand.
var adapted = []string{"parley.Options.Model", "parley.Request.Approve", "parley.Request.Keep"}

func TestPublicTypesCarryEveryField(t *testing.T) {
	var faults []string
	for _, pair := range carried {
		faults = append(faults, differences("", reflect.TypeOf(pair[0]), reflect.TypeOf(pair[1]))...)
	}
	slices.Sort(faults)
	for _, fault := range slices.Compact(faults) {
		t.Error(fault)
	}
}

func TestDifferencesAreFound(t *testing.T) {
	type (
		one      struct{ A int }
		two      struct{ A, B int }
		reversed struct{ B, A int }
		text     struct{ A string }
		tagged   struct {
			A int `json:"a"`
		}
	)
	for name, pair := range map[string][2]any{
		"a field that is not carried":  {two{}, one{}},
		"a field that nothing fills":   {one{}, two{}},
		"another kind":                 {one{}, text{}},
		"another JSON name":            {one{}, tagged{}},
		"a difference deep in a list":  {map[string][]*two{}, map[string][]*one{}},
		"a function that is unwrapped": {func(two) {}, func(reversed) {}},
	} {
		if differences("", reflect.TypeOf(pair[0]), reflect.TypeOf(pair[1])) == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}

// differences says what would be lost between two types, which a field holds.
func differences(field string, inner, public reflect.Type) []string {
	if inner == public || slices.Contains(adapted, field) {
		return nil
	}
	if inner.Kind() != public.Kind() {
		return []string{fmt.Sprintf("%s is a %s, but a %s inside", field, public, inner)}
	}
	switch inner.Kind() {
	case reflect.Struct:
		return fieldDifferences(inner, public)
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return differences(field, inner.Elem(), public.Elem())
	case reflect.Func, reflect.Interface, reflect.Chan, reflect.Array:
		return []string{field + " is not converted: wrap it by hand, and list it in adapted"}
	}
	return nil
}

func fieldDifferences(inner, public reflect.Type) (faults []string) {
	publicFields := fieldsOf(public)
	var innerOrder []string
	for _, in := range fieldsOf(inner) {
		name := public.String() + "." + in.Name
		i := slices.IndexFunc(publicFields, func(f reflect.StructField) bool { return f.Name == in.Name })
		if i < 0 {
			if !slices.Contains(internalOnly, name) {
				faults = append(faults, fmt.Sprintf("%s.%s is not carried: declare %s, or list that in internalOnly", inner, in.Name, name))
			}
			continue
		}
		if want := in.Tag.Get("json"); publicFields[i].Tag.Get("json") != want {
			faults = append(faults, fmt.Sprintf("%s needs the tag json:%q", name, want))
		}
		if inJSON(in) {
			innerOrder = append(innerOrder, in.Name)
		}
		faults = append(faults, differences(name, in.Type, publicFields[i].Type)...)
	}
	var publicOrder []string
	for _, out := range publicFields {
		if _, ok := inner.FieldByName(out.Name); !ok {
			faults = append(faults, fmt.Sprintf("%s.%s has no counterpart in %s", public, out.Name, inner))
		} else if inJSON(out) {
			publicOrder = append(publicOrder, out.Name)
		}
	}
	if !slices.Equal(innerOrder, publicOrder) {
		faults = append(faults, fmt.Sprintf("%s gives other JSON than %s: put its fields in the order %v", public, inner, innerOrder))
	}
	return faults
}

func inJSON(f reflect.StructField) bool { return f.Tag.Get("json") != "" && f.Tag.Get("json") != "-" }

// fieldsOf returns a struct's exported fields, with those of an embedded struct in its place.
func fieldsOf(t reflect.Type) (fields []reflect.StructField) {
	for field := range t.Fields() {
		if field.Anonymous {
			fields = append(fields, fieldsOf(field.Type)...)
		} else if field.IsExported() {
			fields = append(fields, field)
		}
	}
	return fields
}
