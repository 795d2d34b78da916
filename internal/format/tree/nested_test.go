package tree

import (
	"fmt"
	"strings"
	"testing"

	"parley.example/parley/internal/catalog"
)

func TestNestedNames(t *testing.T) {
	const types = `d:
  Truck: {properties: {meta: {properties: {name: {}}}, spec: {$ref: '#/d/Spec'}}}
  Spec: {properties: {name: {}, axles: {items: {properties: {load: {properties: {tooDeep: {}}}}}}}}
  Loop: {properties: {next: {$ref: '#/d/Loop'}}}`
	for _, tt := range []struct{ name, schema, want string }{
		{"two levels, through arrays, each name once", `$ref: '#/d/Truck'`, "axles load name"},
		{"the rows of a list", `properties: {items: {items: {$ref: '#/d/Truck'}}}`, "axles load name"},
		{"a record with an id", `properties: {id: {}, attributes: {properties: {title: {}}}}`, "title"},
		{"the first sentence about a near field", `properties: {spec: {properties: {tanks: {description: Fuel and oil. By size.}}}}`, "Fuel and oil tanks"},
		{"a type that holds itself", `$ref: '#/d/Loop'`, "next"},
		{"a record with many fields speaks for itself", `properties: {a: {}, b: {}, c: {}, d: {}, e: {}, f: {}, g: {}, h: {}, i: {$ref: '#/d/Spec'}}`, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := NewResolver(nil)
			node := r.Root("", mustParse(t, tt.schema+"\n"+types))
			outline := r.Outline(node)
			r.Deepen(outline)
			for _, response := range []*catalog.Schema{outline, r.Schema(node)} {
				op := catalog.Op{Effect: catalog.Read}
				if Summarize(&op, &catalog.Detail{Response: response}); op.Nested != tt.want {
					t.Errorf("got %q, want %q", op.Nested, tt.want)
				}
			}
		})
	}
}

func TestNestedNamesStopAtTheirBound(t *testing.T) {
	wide, deep := &catalog.Schema{}, &catalog.Schema{Fields: []catalog.Field{{Name: "tooDeep"}}}
	for i := range 2 * mostNested {
		wide.Fields = append(wide.Fields, catalog.Field{Name: fmt.Sprint("f", i), Description: "Remarked on", Schema: deep})
	}
	names := nestedNames(&catalog.Schema{Fields: []catalog.Field{{Name: "results", Schema: wide}}})
	if got := strings.Count(names, "f"); got != mostNested || strings.Contains(names, "tooDeep") {
		t.Errorf("got %d names of fields, want %d: %s", got, mostNested, names)
	}
}
