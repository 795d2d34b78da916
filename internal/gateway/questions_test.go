package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/server"
	"parley.example/parley/internal/source"
)

func TestQuestionIsAnsweredInProseJSONOrAsTheUpstreamDid(t *testing.T) {
	w := serving(t).plans(countItems)
	got := w.do("POST /shop/any/thing", "how many items?", nlq+"; charset=utf-8", "Accept: application/json, text/plain, */*").is(200, "There are 2 items. [1]").outcome(result.Answered)
	w.same(got.Header.Get("Content-Type"), "text/plain; charset=utf-8")
	w.same(w.model.Calls(), 1)
	w.do("POST /shop", "how many items?", nlq, "Accept: application/json").is(200, `"data":2,"citations":[{"n":1,"source":"shop"`)
	w.same(w.do("POST /shop/", "list the items", nlq, asIs).is(200, "").body, items)

	w.plans(countItems).do("POST /shop/?shelf=top&trace=1", "how many items?", nlq, "X-Tenant: north", "X-HTTP-Method-Override: DELETE", "Accept: application/json").is(200, `"args":{"shelf":"top"}`)
	header := w.sampledThenSaw("GET /v1/items?shelf=top&trace=1")
	w.same(header.Get("X-Tenant")+header.Get("X-HTTP-Method-Override")+header.Get("Content-Type"), "north")

	w.plans(`return {cannot: "It has no weather."};`)
	got = w.do("POST /shop/", "will it rain?", nlq).is(404, "").outcome(result.CannotAnswer)
	w.same(got.body+got.Header.Get("X-Parley-Detail"), "No matching operation found\nIt has no weather.")
	w.plans(`return {ask: "Which item?"};`).do("POST /shop/", "show it", nlq).is(422, "Which item?")
	w.plans("await api.shop('GET /items'); return {data: await api.shop('GET /items/{id}', {id: 'tea'})};").do("POST /shop/", "tea", nlq, asIs).is(500, "one call")
}

func TestAnAssumptionFollowsTheAnswer(t *testing.T) {
	const first = "const all = await api.shop('GET /items'); return {answer: `It is ${all[0].name}.`, data: all[0].name};"
	w := serving(t).plans(first)
	w.do("POST /shop/", "which item is the newest?", nlq).is(200, "It is tea. [1]\nThe answer takes rows by their place").outcome(result.Answered)
}

func TestUpstreamFailureKeepsItsStatus(t *testing.T) {
	w := serving(t)
	for _, status := range []int{400, 401, 404, 501} {
		w.plans(fmt.Sprintf("return {data: await api.shop('GET /status/{code}', {code: %d})};", status))
		w.do("POST /shop/", fmt.Sprint("status ", status), nlq).is(status, "as you wish")
		w.do(fmt.Sprint("GET /shop/status/", status), "", inWords).is(status, "as you wish")
	}
	for _, status := range []int{302, 400, 503} {
		w.plans(fmt.Sprintf("return {data: await api.shop('GET /status/{code}', {code: %d})};", status))
		w.same(w.do("POST /shop/status/{code}", fmt.Sprint("status ", status), known).is(status, "").body, `{"message": "as you wish"}`)
		w.saw(fmt.Sprint("GET /v1/status/", status))
	}
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	w.load(w.shop(w.upstream, hangsUp.URL))
	w.plans(order).do("POST /shop/", "order tea", nlq).is(502, "unknown result").outcome(result.Failed)
	w.do("GET /shop/items", "").is(502, "no reply")
}

func TestKnownPathFillsInOnlyItsOperation(t *testing.T) {
	w := serving(t).plans("const r = await api.shop('GET /items', {shelf: 'top'}); return {data: r.no.such};")
	got := w.do("POST /shop/items", "on the top shelf", "X-Nl-Query-Enabled: OK", "Content-Type: text/plain").is(200, "").outcome(result.Answered)
	w.same(got.body+got.Header.Get("X-Upstream"), items+"shop")
	w.same(w.saw("GET /v1/items?shelf=top").Get("X-Nl-Query-Enabled"), "")
	w.plans("return {data: await api.shop('GET /items')};").do("POST /shop/items", "all of them", known, inWords).is(200, "It lists tea and jam.")

	w.plans(remove).do("DELETE /shop/items/{id}", "remove tea", known).is(200, "")
	w.saw("DELETE /v1/items/tea")
	w.do("DELETE /shop/items/a%2Fb", "remove it", known).is(200, "")
	w.saw("DELETE /v1/items/a%2Fb")
	w.do("GET /shop/items", "remove tea", known).is(500, "i'm sorry but I was not able to understand your query")
	w.plans("await api.shop('DELETE /items/{id}', {id: 'jam'});"+remove).do("DELETE /shop/items/id", "tea and jam", known).is(403, "allows one")
	for _, line := range []string{"POST /shop/nothing", "PUT /shop/items", "POST /shop/items/tea"} {
		w.do(line, "tea", known).is(500, "i'm sorry but I was not able to find the service you are asking for")
	}
	w.saw()
	w.do("POST /shop/orders", "{}", known, "Content-Type: application/json").is(201, "{}").outcome("")
}

func TestWritesNeedTheOperatorsOptIn(t *testing.T) {
	const twice = "await api.shop('POST /orders', {body: {item: 'jam'}});\n" + order
	w := serving(t)
	w.plans(order).do("POST /shop/", "order tea", nlq).is(200, "Ordered tea.")
	w.sampledThenSaw("POST /v1/orders")
	for _, program := range []string{remove, twice} {
		w.plans(program).do("POST /shop/", "tea and jam", nlq).is(403, "").outcome(result.Refused)
		w.saw()
	}
	w.load(w.shop(`"value": {}`, `"value": {"access": "write"}`))
	w.plans(twice).do("POST /shop/", "tea and jam", nlq).is(200, "Ordered tea.")
	w.sampledThenSaw("POST /v1/orders", "POST /v1/orders")
	ok(w.engine.AddSource(t.Context(), source.Config{Name: "shop", Location: "shop.json", Content: []byte(w.shop()), Access: guard.AccessAsk}))
	w.do("POST /shop/", "tea and jam", nlq).is(403, "").outcome(result.NeedsApproval)
	w.saw()
}

func TestAQuestionIsAuditedAndKeepsToDebugPanels(t *testing.T) {
	w := newHarness(t)
	w.settings["DEBUG_PANELS"] = "0"
	w.start().load(w.shop())
	w.plans(order).do("POST /shop/", "order tea", nlq, "Accept: application/json").is(200, `"op":""`)
	w.do("GET /__bxagents/audit", "", signedIn).is(200, `"caller":"gateway:anonymous"`).is(200, `"state":"sent"`)
}

func TestCredentialsGoOnlyWhereTheyBelong(t *testing.T) {
	const own = "Authorization: Bearer callers-own-key"
	w := serving(t).plans(countItems)
	w.load(w.hub("/api-bridge-agent/", "APIBridgeAgent", "{}"))
	ok(w.engine.AddSource(t.Context(), source.Config{Name: "shop", Location: "shop.json", Content: []byte(w.shop()), Server: w.upstream, Credentials: guard.Credentials{Token: "stored-key"}}))
	for _, tt := range []struct {
		path, want string
		headers    []string
	}{
		{"/shop/", "", nil},
		{"/shop/", "Bearer callers-own-key", []string{own}},
		{"/shop/", "Bearer callers-own-key", []string{own, signedIn}},
		{"/shop/", "Bearer stored-key", []string{signedIn, tykSecret}},
		{"/shop/", "Bearer stored-key", []string{"Authorization: Bearer admin-secret"}},
		{"/api-bridge-agent/openapis", "", []string{own}},
		{"/api-bridge-agent/openapis", "Bearer stored-key", []string{own, signedIn}},
		{"/api-bridge-agent/nlq", "Bearer callers-own-key", []string{own, "X-Nl-Api: shop"}},
	} {
		w.do("POST "+tt.path, "how many items?", append(tt.headers, nlq)...).is(200, "2 items")
		header := w.sampledThenSaw("GET /v1/items")
		if got := header.Get("Authorization") + header.Get("X-Bxagents-Token") + header.Get("X-Tyk-Authorization"); got != tt.want {
			t.Errorf("%s with %q: the upstream got %q, want %q", tt.path, tt.headers, got, tt.want)
		}
	}
	w.do("POST /shop/", "how many items?", nlq, "X-Bxagents-Token: wrong").is(401, "unknown")
	w.do("GET /shop/echo", "", own, inWords).is(200, "tea")
	w.saw("GET /v1/echo")
	w.do("POST /shop/?api_key=callers-query-key", "is callers-own-key or callers-query-key among the items?", nlq, own).is(200, "")
	w.sampledThenSaw("GET /v1/items?api_key=callers-query-key")
	if prompts := strings.Join(w.model.Prompts(), ""); strings.Contains(prompts, "callers-") || strings.Contains(prompts, "stored-key") {
		t.Error("a credential reached the model")
	}

	elsewhere := httptest.NewServer(w)
	defer elsewhere.Close()
	w.load(w.shop(w.upstream, elsewhere.URL))
	w.do("POST /shop/", "how many items?", nlq, signedIn).is(200, "")
	w.same(w.sampledThenSaw("GET /v1/items").Get("Authorization"), "")
}

func TestRecipesBelongToACredential(t *testing.T) {
	w := serving(t).plans(countItems)
	planned := func(planner string, headers ...string) {
		t.Helper()
		w.do("POST /shop/", "how many items?", append(headers, nlq, "Accept: application/json")...).is(200, `"planner":"`+planner)
	}
	planned("model", "Authorization: Bearer first")
	planned("recipe", "Authorization: Bearer first")
	planned("model", "Authorization: Bearer second")
	planned("model")
	planned("model")
	ok(w.engine.AddSource(t.Context(), source.Config{Name: "shop", Location: "shop.json", Content: []byte(w.shop()), Server: w.upstream + "/v1"}))
	w.same(w.engine.Ask(guard.WithAsker(t.Context(), guard.Operator), "how many items?").Outcome, result.Answered)
	planned("recipe")
}

func TestOrdinaryReplyInWords(t *testing.T) {
	w := serving(t)
	w.do("GET /shop/items", "", inWords).is(200, "It lists tea and jam.").outcome(result.Answered)
	w.same(w.saw("GET /v1/items").Get("X-Nl-Response-Type"), "")
	w.do("GET /shop/zipped", "", inWords).is(200, "one page of a longer list").outcome(result.Partial)
	w.do("GET /shop/status/302", "", inWords).is(302, "as you wish")
}

func TestLimitsOnQuestions(t *testing.T) {
	w := newHarness(t)
	w.settings["MAX_REQUEST_SIZE"] = "20"
	w.start().load(w.shop())
	w.plans(countItems).do("POST /shop/", strings.Repeat("a", 21), nlq).is(413, "Query is too large")
	w.do("POST /shop/items", strings.Repeat("a", 21), known).is(413, "Query is too large")
	w.do("POST /shop/", "caf\xe9 items", nlq).is(400, "not text")
	w.do("POST /shop/", "how many items?", nlq, "Origin: https://other.example").is(403, "another site")
	w.do("PUT /shop/", "", "X-Nl-Config: 1").is(200, "")
	w.do("DELETE /shop/", "", "X-Nl-Config: ").is(200, "")
	w.saw()
	w.same(w.model.Calls(), 0)
	w.do("POST /shop/", "caf\xe9 items", nlq+"; charset=iso-8859-1").is(200, "2 items")
	w.same(strings.Contains(w.model.Prompts()[0], "café"), true)

	w.start(func(c *server.Config) { c.AgentAPI.RateLimit = &server.RateLimit{Requests: 1, PerSeconds: 3600} })
	w.do("POST /shop/orders", strings.Repeat("a", 21)).is(201, "")
	w.do("POST /shop/", "how many items?", nlq).is(429, "")
}

func TestModelSettingsOfADefinition(t *testing.T) {
	// Each endpoint reports, by the error that it gives, who called it.
	calls := make(chan string, 100)
	endpoint := func(name string) string {
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			calls <- fmt.Sprintln(name, r.Header.Get("Api-Key")+r.Header.Get("Authorization"), r.URL.Path, string(ok(io.ReadAll(r.Body))))
			w.WriteHeader(http.StatusUnauthorized)
		}))
		t.Cleanup(s.Close)
		return s.URL
	}
	theirs, ours := endpoint("theirs"), endpoint("ours")
	for _, tt := range []struct {
		name, key   string
		env         map[string]string
		want, model string
	}{
		{"the definition's are used", "their-key", nil, "theirs their-key", "their-model"},
		{"the environment's win", "their-key", map[string]string{"OPENAI_API_KEY": "our-key", "OPENAI_ENDPOINT": ours, "OPENAI_MODEL": "our-model"}, "ours our-key", "our-model"},
		{"its endpoint gets its key", "their-key", map[string]string{"OPENAI_API_KEY": "our-key"}, "theirs their-key", "their-model"},
		{"its endpoint never gets the server's key", "", map[string]string{"OPENAI_API_KEY": "our-key"}, "", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			w := newHarness(t)
			w.settings["LLM_BASE_URL"], w.settings["LLM_API_KEY"], w.settings["GENERATOR_MODEL"] = "", "", ""
			for name, value := range tt.env {
				w.settings[name] = value
			}
			w.start().load(w.shop(`"value": {}`, fmt.Sprintf(`"value": {"azureConfig": {"openAIKey": %q, "openAIEndpoint": %q, "modelDeployment": "their-model"}}`, tt.key, theirs)))
			w.do("POST /shop/", "how many items?", nlq).is(500, "it's an internal error")
			got := ""
			for len(calls) > 0 {
				got = <-calls
			}
			if !strings.HasPrefix(got, tt.want) || !strings.Contains(got, tt.model) || tt.want == "" && got != "" {
				t.Errorf("got the call %.100q, want %q for %q", got, tt.want, tt.model)
			}
		})
	}
}
