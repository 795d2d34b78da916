package api

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"parley.example/parley/client"
	"parley.example/parley/internal/server/auth"
	"parley.example/parley/internal/server/service"
	"parley.example/parley/internal/text"
)

const jsonType = "application/json"

// strict names the schemas in which an unknown field is refused, since ignoring
// it would leave a source less guarded than its sender meant. The others take
// whatever another server's clients add.
var strict = []string{"NewSource", "SourceUpdate", "Credential", "OwnCredential", "OAuthClient", "SavedCall"}

// schemas are the schemas of the API's types, by name.
type schemas struct{ huma.Registry }

func newSchemas() schemas {
	return schemas{huma.NewMapRegistry("#/components/schemas/", schemaName)}
}

// schemaNames are the document's names for the types that Go calls otherwise.
// Clients are generated from them, so they stay.
var schemaNames = map[string]string{"Question": "Turn", "Resumption": "Decision", "HTTPRequest": "Request"}

func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	return cmp.Or(schemaNames[name], name)
}

func (s schemas) ref(t reflect.Type) *huma.Schema { return s.Schema(t, true, "") }

// loosen allows unknown fields, and null for a Go map that was never filled.
func (s schemas) loosen() {
	for name, schema := range s.Map() {
		schema.AdditionalProperties = !slices.Contains(strict, name)
		for _, required := range schema.Required {
			if property := schema.Properties[required]; property.Type == huma.TypeObject {
				property.Nullable = true
			}
		}
	}
}

// allowNulls says what huma's validation does anyway: null is as good as absent.
func (s schemas) allowNulls() {
	for _, schema := range s.Map() {
		for name, p := range schema.Properties {
			if !slices.Contains(schema.Required, name) && !p.Nullable && p.Type+p.Ref != "" {
				schema.Properties[name] = &huma.Schema{Description: p.Description, AnyOf: []*huma.Schema{p, {Type: "null"}}}
				p.Description = ""
			}
		}
	}
}

// describe gives each route its input schema, and makes the OpenAPI document.
func (a *API) describe() (err error) {
	// Validation has its own copy, since a fault inside anyOf is not located.
	checked, shown := newSchemas(), newSchemas()
	for _, r := range a.list {
		if r.input = checked.Schema(r.in, false, ""); r.method != http.MethodGet {
			shown.ref(r.in)
		}
	}
	checked.loosen()
	shown.allowNulls()
	a.schemas = checked
	doc := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Parley agent API", Version: "1", Description: service.Description},
		Components: &huma.Components{Schemas: shown.Registry, Responses: shown.errorResponses(), SecuritySchemes: map[string]*huma.SecurityScheme{
			"token":  {Type: "apiKey", In: "header", Name: strings.ToLower(client.TokenHeader)},
			"bearer": {Type: "http", Scheme: "bearer"},
		}},
	}
	for _, r := range a.list {
		doc.AddOperation(shown.operation(r, a.Path, doc.Components.Responses))
	}
	shown.addSuccess(a.list)
	shown.loosen()
	a.document, err = json.Marshal(doc)
	return err
}

// addSuccess describes the field that every reply in JSON is given. A type that
// also stands inside another, or in a request, does not have it there.
func (s schemas) addSuccess(routes []*route) {
	nested := string(text.JSON(s.Map()))
	for _, r := range routes {
		if r.events != nil || r.types != nil {
			continue
		}
		schema := s.Schema(r.out, false, "")
		if schema.Properties["success"] != nil {
			continue
		}
		isInput := slices.ContainsFunc(routes, func(other *route) bool { return other.in == r.out && other.method != http.MethodGet })
		schema.Properties["success"] = &huma.Schema{Type: huma.TypeBoolean, ReadOnly: isInput}
		if !isInput && !strings.Contains(nested, strconv.Quote(s.ref(r.out).Ref)) {
			schema.Required = append(schema.Required, "success")
		}
	}
}

func (s schemas) operation(r *route, base string, refusals map[string]*huma.Response) *huma.Operation {
	op := &huma.Operation{
		OperationID: r.name, Method: r.method, Path: base + "/" + r.path, Summary: r.summary,
		Responses: map[string]*huma.Response{"200": s.success(r)},
	}
	for status := range refusals {
		op.Responses[strings.TrimPrefix(status, "Status")] = &huma.Response{Ref: "#/components/responses/" + status}
	}
	if r.givesRows() {
		describeRows(op)
	}
	if r.audience != anyone {
		op.Security = []map[string][]string{{"token": {}}, {"bearer": {}}}
	}
	if r.audience == admins {
		op.Description = "Needs the admin scope."
	}
	if r.path == savedPath {
		describeSaved(op)
	}
	if r.method == http.MethodGet && r.path == savedPath {
		return op
	} else if r.method == http.MethodGet {
		for _, name := range slices.Sorted(maps.Keys(r.input.Properties)) {
			property := r.input.Properties[name]
			op.Parameters = append(op.Parameters, &huma.Param{
				Name: name, In: "query", Description: property.Description, Required: slices.Contains(r.input.Required, name), Schema: property,
			})
		}
		return op
	}
	op.RequestBody = &huma.RequestBody{Required: len(r.input.Required) > 0, Content: map[string]*huma.MediaType{jsonType: {Schema: s.ref(r.in)}}}
	return op
}

func (s schemas) success(r *route) *huma.Response {
	response := &huma.Response{Description: "Success.", Content: map[string]*huma.MediaType{}}
	switch {
	case r.events != nil:
		var lines []string
		for _, event := range r.events {
			data := "`[DONE]`"
			if payload := (&client.Frame{Event: event}).Data(); payload != nil {
				data = "JSON, as " + s.ref(reflect.TypeOf(payload).Elem()).Ref
			}
			lines = append(lines, "- `"+event+"`: "+data)
		}
		response.Description = "Server-sent events, with this data:\n\n" + strings.Join(lines, "\n")
		response.Content["text/event-stream"] = &huma.MediaType{}
	case r.types != nil:
		for _, mediaType := range r.types {
			schema := &huma.Schema{Type: huma.TypeString}
			if mediaType == jsonType {
				schema = &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
			}
			response.Content[mediaType] = &huma.MediaType{Schema: schema}
		}
	default:
		response.Content[jsonType] = &huma.MediaType{Schema: s.ref(r.out)}
	}
	return response
}

func (s schemas) errorResponses() map[string]*huma.Response {
	responses := map[string]*huma.Response{}
	for _, status := range []int{400, 401, 403, 404, 409, 413, 422, 429, 500, 503} {
		schema := s.ref(reflect.TypeFor[client.Error]())
		if status == http.StatusTooManyRequests {
			schema = &huma.Schema{AnyOf: []*huma.Schema{schema, s.ref(reflect.TypeFor[auth.RateLimited]())}}
		}
		responses["Status"+strconv.Itoa(status)] = &huma.Response{Description: http.StatusText(status) + ".", Content: map[string]*huma.MediaType{jsonType: {Schema: schema}}}
	}
	return responses
}

func (a *API) openAPI(context.Context, client.None) (*client.File, error) {
	return &client.File{Type: jsonType, Content: a.document}, nil
}

func (a *API) info(context.Context, client.None) (*client.Info, error) {
	info := &client.Info{Name: service.Name, Description: service.Description, Pattern: a.Path}
	for _, r := range a.list {
		info.Endpoints = append(info.Endpoints, client.Endpoint{Verb: r.method, Path: a.Path + "/" + r.path, Description: r.summary})
	}
	return info, nil
}
