package server

import (
	"maps"
	"testing"

	"parley.example/parley/client"
	"parley.example/parley/internal/llm/llmtest"
)

// script has the model give these replies in turn.
func (w *harness) script(t *testing.T, replies ...string) {
	w.model = llmtest.New(replies...)
	maps.Copy(w.settings, w.model.Serve(t))
}

func TestDraftsFollowUpAndBecomeACallersOwnExamples(t *testing.T) {
	onEachStore(t, func(t *testing.T, w *harness) {
		w.script(t, "```python\nget('/products')\n```", "```go\nget(\"/products\")\n```", "CANNOT: it sells only tea")
		r, ctx := w.serve(withTokens), t.Context()
		ann, bob := r.caller(t, "ann"), r.caller(t, "bob")

		first := ok(ann.Draft(ctx, client.Goal{Goal: "List the products"}))
		same(t, first.Code, "get('/products')")
		same(t, ok(ann.Draft(ctx, client.Goal{Goal: "the same in Go", Language: "go", ConversationID: first.ConversationID})).Language, "go")
		holds(t, w.lastPrompt(), "List the products", "get('/products')")

		saved := ok(ann.SaveExample(ctx, client.Example{Goal: "List the products", Code: first.Code}))
		same(t, ok(ann.Draft(ctx, client.Goal{Goal: "list the products!"})).Example, true)
		same(t, code(bob.Draft(ctx, client.Goal{Goal: "list the products"})), "422 cannot_answer")
		same(t, code(ann.SaveExample(ctx, client.Example{Goal: "List the products", Code: " "})), "400 bad_request")
		same(t, code(bob.RemoveExample(ctx, client.ExampleRef{ID: saved.ID})), "404 not_found")
		ok(ann.RemoveExample(ctx, client.ExampleRef{ID: saved.ID}))
		same(t, len(ok(ann.Examples(ctx)).Examples), 0)
	})
}

func TestMCPDrafts(t *testing.T) {
	w := newHarness(t)
	w.script(t, "```python\nget('/products')\n```")
	a := (&balancer{replicas: []*replica{w.serve()}}).connect(t, "2025-11-25", nil)
	holds(t, a.use("draft", "goal", "List the products"), `"language":"python"`, `"code":"get('/products')"`)
}

func TestNoDraftsWhereOperationsAreHidden(t *testing.T) {
	w := newHarness(t)
	w.settings["DEBUG_PANELS"] = "0"
	same(t, code(w.serve(withTokens).caller(t, "ann").Draft(t.Context(), client.Goal{Goal: "List the products"})), "403 forbidden")
}
