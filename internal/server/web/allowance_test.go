package web_test

import (
	"maps"
	"net/http/httptest"
	"testing"

	"parley.example/parley/internal/source"
)

const addingUp = `const apps = await Promise.all(Array.from({length: 1010}, (_, id) => api.cluster("GET /apps/{id}", {id})));
const data = apps.reduce((sum, app) => sum + app.replicas, 0);
return {answer: "There are " + data + " replicas.", data};`

func TestManyRequestsCanBeAllowed(t *testing.T) {
	w := newHarness(t)
	server := httptest.NewServer(&apps{replicas: 2})
	t.Cleanup(server.Close)
	maps.Copy(w.settings, w.model)
	b := visit(t, w.serve(source.Config{Name: "cluster", Location: "cluster.json", Content: []byte(cluster), Server: server.URL}))

	b.send("Add up the replicas")
	b.see(".approval", "needs many requests", "1010 requests")
	b.audit("an allowance")
	b.click("Allow up to 2,000 requests")
	b.ended("answered", "There are 2020 replicas.", "Show more of the 1,010 citations")
	b.click("Show more of the 1,010 citations")
	b.see(".citations li:nth-child(104)", "104")
	b.want(`document.querySelectorAll(".citations .cite").length`, "104")
}
