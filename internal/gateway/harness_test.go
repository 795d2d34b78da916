package gateway_test

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/llm/llmtest"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/server"
	"parley.example/parley/internal/settings"
)

const (
	nlq       = "Content-Type: application/nlq"
	known     = "X-Nl-Query-Enabled: yes"
	inWords   = "X-Nl-Response-Type: nl"
	asIs      = "X-Nl-Response-Type: upstream"
	tykSecret = "X-Tyk-Authorization: tyk-secret"
	signedIn  = "X-Bxagents-Token: admin-secret"

	items      = "[ {\"name\": \"tea\"},\n  {\"name\": \"jam\"} ]"
	countItems = "const all = await api.shop('GET /items');\nreturn {answer: `There are ${all.length} items.`, data: all.length};"
	order      = "const o = await api.shop('POST /orders', {body: {item: 'tea'}});\nreturn {answer: `Ordered ${o.item}.`, data: o};"
	remove     = "return {data: await api.shop('DELETE /items/{id}', {id: 'tea'})};"
)

// shop is a definition. Each pair of changes replaces a piece of its text.
func (w *harness) shop(changes ...string) string {
	return strings.NewReplacer(changes...).Replace(`{"openapi": "3.0.3", "info": {"title": "Shop", "version": "1"},
"x-tyk-api-gateway": {"info": {"id": "shop-id", "name": "The shop", "state": {"active": true}}, "upstream": {"url": "` + w.upstream + `/v1"},
	"server": {"listenPath": {"value": "/shop/", "strip": true}},
	"middleware": {"global": {"pluginConfig": {"driver": "goplugin", "data": {"enabled": true, "value": {}}},
		"postPlugins": [{"enabled": true, "functionName": "APIBridgeAgent", "path": "middleware/agent-bridge-plugin.so"}],
		"responsePlugins": [{"enabled": true, "functionName": "RewriteResponseToNl", "path": "middleware/agent-bridge-plugin.so"}]}}},
"paths": {
	"/items": {"get": {"operationId": "list", "summary": "List items", "parameters": [{"name": "shelf", "in": "query", "schema": {"type": "string"}}],
		"responses": {"200": {"description": "", "content": {"application/json": {"schema": {"type": "array", "items": {"type": "object", "properties": {"name": {"type": "string"}}}}}}}}}},
	"/items/{id}": {"parameters": [{"name": "id", "in": "path", "required": true, "schema": {"type": "string"}}],
		"get": {"operationId": "show", "responses": {"200": {"description": ""}}}, "delete": {"operationId": "remove", "responses": {"200": {"description": ""}}}},
	"/status/{code}": {"get": {"operationId": "status", "parameters": [{"name": "code", "in": "path", "required": true, "schema": {"type": "integer"}}], "responses": {"200": {"description": ""}}}},
	"/orders": {"post": {"operationId": "order", "x-nl-input-examples": ["order some tea"], "responses": {"201": {"description": ""}},
		"requestBody": {"content": {"application/json": {"schema": {"type": "object", "properties": {"item": {"type": "string"}}}}}}}}}}`)
}

func (w *harness) hub(listen, function, value string) string {
	return w.shop("shop-id", listen, "/shop/", listen, w.upstream+"/v1", "", "APIBridgeAgent", function, `"value": {}`, `"value": `+value)
}

// harness is an upstream, a scripted model and a server in front of both.
type harness struct {
	*testing.T
	url, upstream string
	settings      map[string]string
	model         *llmtest.Model
	engine        *engine.Engine

	mu      sync.Mutex
	program string
	seen    []*http.Request
}

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newHarness(t *testing.T) *harness {
	w := &harness{T: t}
	w.model = llmtest.Func(func(prompt string) (string, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if !strings.Contains(prompt, "# Question\n") {
			return "It lists tea and jam.", nil
		}
		return llmtest.Program(w.program), nil
	})
	upstream := httptest.NewServer(w)
	t.Cleanup(upstream.Close)
	w.upstream, w.settings = upstream.URL, w.model.Serve(t)
	maps.Copy(w.settings, map[string]string{"EMBEDDING_MODEL": "", "PARLEY_HOME": t.TempDir(), "TYK_GW_SECRET": "tyk-secret",
		"PARLEY_PLUGIN_TOKEN": "plugin-secret", "ADMIN": "admin-secret"})
	return w
}

// serving returns a harness that serves the shop.
func serving(t *testing.T) *harness {
	w := newHarness(t).start()
	w.load(w.shop())
	return w
}

// start starts a replica, which requests go to from then on.
func (w *harness) start(changes ...func(*server.Config)) *harness {
	config := server.DefaultConfig()
	config.Listen, config.ShutdownSeconds, config.AgentAPI.TokenEnvVar = "127.0.0.1:0", 0, "ADMIN"
	for _, change := range changes {
		change(&config)
	}
	eng := ok(engine.Open(w.Context(), engine.Options{Isolated: true, Settings: w.settings}))
	s := ok(server.New(w.Context(), server.Options{Config: config, Engine: eng, Env: settings.Of(w.settings)}))
	listener, url, err := s.Listen()
	if err != nil {
		w.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	var served sync.WaitGroup
	served.Go(func() { _ = s.Serve(ctx, listener) })
	w.Cleanup(func() {
		stop()
		served.Wait()
		eng.Close()
	})
	w.url, w.engine = url, eng
	return w
}

func (w *harness) load(definitions ...string) {
	w.Helper()
	for _, definition := range definitions {
		w.do("POST /tyk/apis/oas", definition, tykSecret, "Content-Type: text/plain").is(200, `"action":"added"`)
	}
	w.do("GET /tyk/reload/group", "", tykSecret).is(200, `{"status":"ok","message":""}`)
}

func (w *harness) ServeHTTP(rw http.ResponseWriter, r *http.Request) {
	body := ok(io.ReadAll(r.Body))
	w.mu.Lock()
	w.seen = append(w.seen, r)
	w.mu.Unlock()
	rw.Header().Set("Content-Type", "application/json")
	rw.Header().Set("X-Upstream", "shop")
	var status int
	_, _ = fmt.Sscanf(r.URL.Path, "/v1/status/%d", &status)
	switch {
	case status != 0:
		rw.Header().Set("Location", "/v1/items")
		rw.WriteHeader(status)
		_, _ = io.WriteString(rw, `{"message": "as you wish"}`)
	case r.URL.Path == "/v1/zipped":
		rw.Header().Set("Content-Encoding", "gzip")
		rw.Header().Set("Link", `</v1/zipped?page=2>; rel="next"`)
		zipped := gzip.NewWriter(rw)
		_, _ = io.WriteString(zipped, items)
		zipped.Close()
	case r.URL.Path == "/v1/echo":
		fmt.Fprintf(rw, `{"name": "tea", "jam": %q}`, r.Header.Get("Authorization"))
	case r.Method == http.MethodPost && len(body) > 0:
		rw.WriteHeader(http.StatusCreated)
		_, _ = rw.Write(body)
	default:
		_, _ = io.WriteString(rw, items)
	}
}

// plans sets the model's next program, and forgets what the upstream has seen.
func (w *harness) plans(program string) *harness {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.program, w.seen = program, nil
	return w
}

// saw checks the upstream's requests, and returns the last one's headers.
func (w *harness) saw(want ...string) (last http.Header) {
	w.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	var got []string
	for _, r := range w.seen {
		got, last = append(got, r.Method+" "+r.RequestURI), r.Header
	}
	w.same(strings.Join(got, ", "), strings.Join(want, ", "))
	w.seen = nil
	return last
}

// sampledThenSaw is saw for a question that may have begun with a sample of the
// items, which must then have been signed in as the question's own requests were.
// A sample that is quick enough serves as the program's read too, so the count depends on the machine's load.
func (w *harness) sampledThenSaw(want ...string) http.Header {
	w.Helper()
	w.mu.Lock()
	if n := len(w.seen); n == len(want)+1 && strings.HasSuffix(w.seen[0].URL.Path, "/items") {
		w.same(w.seen[0].Header.Get("Authorization"), w.seen[n-1].Header.Get("Authorization"))
		w.seen = w.seen[1:]
	}
	w.mu.Unlock()
	return w.saw(want...)
}

func (w *harness) same(got, want any) {
	w.Helper()
	if got != want {
		w.Errorf("got %#v, want %#v", got, want)
	}
}

type reply struct {
	*http.Response
	w          *harness
	line, body string
}

// do sends "METHOD /path", with a body of unknown length.
func (w *harness) do(line, body string, headers ...string) reply {
	method, path, _ := strings.Cut(line, " ")
	req := ok(http.NewRequest(method, w.url+path, nil))
	if body != "" {
		req.Body = io.NopCloser(strings.NewReader(body))
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp := ok((&http.Transport{DisableKeepAlives: true, DisableCompression: true}).RoundTrip(req))
	defer resp.Body.Close()
	return reply{resp, w, line, string(ok(io.ReadAll(resp.Body)))}
}

func (r reply) is(status int, part string) reply {
	r.w.Helper()
	if r.StatusCode != status || !strings.Contains(r.body, part) {
		r.w.Errorf("%s: got %d %q (%s), want %d with %q", r.line, r.StatusCode, r.body, r.Header.Get("X-Parley-Detail"), status, part)
	}
	return r
}

func (r reply) outcome(want result.Outcome) reply {
	r.w.Helper()
	r.w.same(r.Header.Get("X-Parley-Outcome"), string(want))
	return r
}
