package api

import (
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"parley.example/parley/client"
	"parley.example/parley/internal/server/service"
)

// recorder notes a request, and sends nothing.
type recorder struct{ last *http.Request }

func (r *recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	r.last = req
	return nil, errors.New("recorded")
}

func TestClientAgreesWithTheList(t *testing.T) {
	api, err := New(Options{Path: client.DefaultPath, Service: &service.Service{}, ManageTokens: true})
	if err != nil {
		t.Fatal(err)
	}
	var document struct {
		Paths map[string]map[string]struct{ OperationID string }
	}
	if err := json.Unmarshal(api.document, &document); err != nil {
		t.Fatal(err)
	}
	sent := &recorder{}
	c := reflect.ValueOf(client.New("http://localhost", client.Options{HTTP: &http.Client{Transport: sent}}))
	// These call routes of the list with format=.
	forRows := []string{"InvokeRows", "ExecuteRows", "SavedRows"}
	if c.NumMethod() != len(api.list)+len(forRows) {
		t.Errorf("the client has %d methods besides %s, and the list %d routes", c.NumMethod()-len(forRows), forRows, len(api.list))
	}
	for _, r := range api.list {
		method := c.MethodByName(r.name)
		if !method.IsValid() {
			t.Errorf("the client has no method %s", r.name)
			continue
		}
		args, in, out := []reflect.Value{reflect.ValueOf(t.Context())}, reflect.TypeFor[client.None](), reflect.PointerTo(r.out)
		if method.Type().NumIn() == 2 {
			in = method.Type().In(1)
			args = append(args, reflect.Zero(in))
		}
		if frames, ok := method.Call(args)[0].Interface().(client.Frames); ok && r.events != nil {
			frames(func(client.Frame, error) bool { return false })
			out = reflect.TypeFor[client.Frames]()
		}
		path := client.DefaultPath + "/" + r.path
		if in != r.in || method.Type().Out(0) != out || sent.last.Method != r.method || sent.last.URL.Path != strings.TrimSuffix(path, "{name}") {
			t.Errorf("%s is %v and sends %s %s; the list has %s %s, from %v to %v", r.name, method.Type(), sent.last.Method, sent.last.URL.Path, r.method, path, r.in, out)
		}
		if id := document.Paths[path][map[string]string{"GET": "get", "POST": "post"}[r.method]].OperationID; id != r.name {
			t.Errorf("the document calls %s %s %q", r.method, path, id)
		}
	}
}

// A generated client refuses a reply that lacks a required field.
func TestOnlyWholeRepliesMustSayTheySucceeded(t *testing.T) {
	api, err := New(Options{Path: client.DefaultPath, Service: &service.Service{}})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"Reply": true, "Result": false, "Example": false} {
		schema := gjson.GetBytes(api.document, "components.schemas."+name)
		if required := schema.Get(`required.#(=="success")`).Exists(); required != want || !schema.Get("properties.success").Exists() {
			t.Errorf("%s: success is required: %v, in %s", name, required, schema.Raw)
		}
	}
}
