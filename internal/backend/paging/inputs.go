package paging

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
)

// inputList gathers the inputs of an operation.
type inputList []*control

// inputs lists the parameters and body fields of req's operation.
func inputs(req *backend.Request) []*control {
	var all inputList
	detail := req.Op.Detail()
	for _, p := range detail.Params {
		all.addParam(p, req.Args[detail.Key(p)])
	}
	body := detail.Body
	if body == nil {
		return all
	}
	isForm := strings.Contains(body.MediaType, "urlencoded")
	isJSON := strings.Contains(cmp.Or(body.MediaType, "json"), "json") && (len(req.Body) == 0 || gjson.ParseBytes(req.Body).IsObject())
	eachMember(body.Schema, req.Args["body"], func(field catalog.Field, value any) {
		if isForm {
			all.add(inForm, field.Name, fold(field.Name), field, value)
		} else if isJSON {
			all.addJSON(field, value)
		}
	})
	return all
}

func (all *inputList) add(in catalog.Location, key, name string, field catalog.Field, value any) {
	schema := cmp.Or(field.Schema, &catalog.Schema{})
	told := cmp.Or(field.Description, schema.Description)
	*all = append(*all, &control{in: in, key: key, name: name, schema: schema, required: field.Required, given: value != nil,
		told: told, about: strings.ToLower(told)})
}

func (all *inputList) addParam(p catalog.Param, value any) {
	own := catalog.Field{Name: p.Name, Schema: p.Schema, Description: p.Description, Required: p.Required}
	switch {
	case p.In == catalog.InArgument:
		all.addJSON(own, value)
	case p.In == catalog.InHeader:
		all.add(p.In, p.Name, headerName(p.Name), own, value)
	case p.In != catalog.InQuery:
	case p.Schema == nil || p.Schema.Type != catalog.Object || p.MediaType != "":
		all.add(p.In, p.Name, fold(p.Name), own, value)
	case p.Style == "deepObject":
		eachMember(p.Schema, value, func(field catalog.Field, value any) {
			all.add(p.In, p.Name+"["+field.Name+"]", fold(p.Name+field.Name), field, value)
		})
	case p.Style == "" || p.Explode:
		eachMember(p.Schema, value, func(field catalog.Field, value any) { all.add(p.In, field.Name, fold(field.Name), field, value) })
	}
}

// addJSON adds a field of a JSON body, or its own fields if it only says how to page.
func (all *inputList) addJSON(field catalog.Field, value any) {
	// Database functions often begin each parameter's name so.
	name, key := fold(strings.TrimPrefix(field.Name, "p_")), gjson.Escape(field.Name)
	_, isObject := value.(map[string]any)
	isObject = isObject || field.Schema != nil && len(field.Schema.Fields) > 0
	aboutPages := strings.Contains(name, "pag")
	if !isObject || !aboutPages && name != "options" && name != "params" {
		all.add(inJSON, key, name, field, value)
		return
	}
	eachMember(field.Schema, value, func(inner catalog.Field, value any) {
		innerName := fold(inner.Name)
		if aboutPages && (innerName == "number" || innerName == "size" || innerName == "token") {
			innerName = "page" + innerName
		}
		all.add(inJSON, key+"."+gjson.Escape(inner.Name), innerName, inner, value)
	})
}

// eachMember visits the fields that an object is described to have, or has.
func eachMember(schema *catalog.Schema, value any, visit func(catalog.Field, any)) {
	members, _ := value.(map[string]any)
	for field := range schema.AllFields() {
		visit(field, members[field.Name])
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if _, described := schema.Field(name); !described {
			visit(catalog.Field{Name: name}, members[name])
		}
	}
}

// headerName folds a header's name, and leaves out the prefixes that say nothing.
func headerName(name string) string {
	name = strings.TrimPrefix(fold(name), "x")
	for _, prefix := range []string{"pagination", "paging", "wp", "ms"} {
		if rest, has := strings.CutPrefix(name, prefix); has {
			return rest
		}
	}
	return name
}

// guess makes a control that the description lacks and a reply points to.
func guess(req *backend.Request, key string) *control {
	c := queryControl(key)
	body := req.Op.Detail().Body
	takesJSON := body != nil && req.Method != http.MethodGet && strings.Contains(body.MediaType, "json")
	if gjson.ParseBytes(req.Body).IsObject() || len(req.Body) == 0 && takesJSON {
		c.in, c.key = inJSON, gjson.Escape(key)
	}
	return c
}
