package gateway_test

import (
	"testing"

	"go.yaml.in/yaml/v3"

	"parley.example/parley/client"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/server"
	"parley.example/parley/internal/server/service"
)

func TestAQuestionIsPaidForByItsCaller(t *testing.T) {
	w := newHarness(t)
	w.start().load(w.shop())
	w.plans(countItems).do("POST /shop/", "count the items", nlq).is(200, "2 items")
	w.do("GET /__bxagents/spending", "", signedIn).is(200, `"caller":"gateway:anonymous","calls":1`)

	ann := "X-Bxagents-Token: " + ok(service.Tokens{DB: ok(w.engine.Store(t.Context()))}.Create(t.Context(), client.NewToken{Name: "ann"})).Token
	w.do("POST /shop/", "count the items", nlq, ann).is(200, "2 items")
	w.do("GET /__bxagents/spending", "", signedIn).is(200, `"caller":"ann","calls":1`)
	w.do("POST /__bxagents/people/update", `{"person": "ann", "dailyBudgetUsd": 0}`, signedIn).is(200, "")
	w.do("POST /shop/", "what is on the shelves?", nlq, ann).is(500, "daily budget")
}

func TestAnonymousCallersShareADailyBudget(t *testing.T) {
	w := newHarness(t)
	// The model has no price, so this is two calls.
	w.settings["PARLEY_ANONYMOUS_BUDGET"] = "0.009"
	w.start().load(w.shop())
	const own = "Authorization: Bearer callers-own-key"
	w.plans(countItems).do("POST /shop/", "count the items", nlq, own).is(200, "2 items")
	w.do("POST /shop/", "what is on the shelves?", nlq).is(200, "2 items")
	refused := w.do("POST /shop/", "how much is there?", nlq).is(429, "PARLEY_ANONYMOUS_BUDGET").outcome(result.Failed)
	w.same(refused.Header.Get("Retry-After") != "", true)
	w.do("POST /shop/items", "all of them", known).is(429, "daily budget of $0.009")

	w.do("POST /shop/", "count the items", nlq, own).is(200, "2 items")
	w.do("GET /shop/items", "").is(200, "tea")
	w.do("GET /shop/items", "", inWords).is(200, "tea")
	w.same(len(w.model.Prompts()), 2)
	w.do("POST /shop/", "how much is there?", nlq, signedIn).is(200, "2 items")
}

func TestOneAnonymousAddressCannotSpendItAllAtOnce(t *testing.T) {
	w := newHarness(t)
	w.settings["PARLEY_ANONYMOUS_RATE"] = "1"
	w.start(func(c *server.Config) { w.same(yaml.Unmarshal([]byte("trustedProxies: [127.0.0.1]"), c), nil) }).load(w.shop())
	const first, second = "X-Forwarded-For: 192.0.2.1", "X-Forwarded-For: 192.0.2.2"
	w.plans(countItems).do("POST /shop/", "count the items", nlq, first).is(200, "2 items")
	w.do("POST /shop/", "count the items", nlq, first).is(429, "PARLEY_ANONYMOUS_RATE")
	w.do("GET /shop/items", "", first).is(200, "tea")
	w.do("POST /shop/", "count the items", nlq, first, signedIn).is(200, "2 items")
	w.do("POST /shop/", "count the items", nlq, second).is(200, "2 items")
	for range 2 {
		w.do("POST /shop/", "count the items", nlq).is(200, "2 items")
	}
}
