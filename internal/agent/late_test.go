package agent

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"parley.example/parley/internal/result"
)

func TestALateNumberAsTextIsNotAddedUp(t *testing.T) {
	// The checks index a list's first thousand rows, and sample fewer.
	for _, at := range []int{5, 600, 2990} {
		rows := slices.Repeat([]string{`{"id":7}`}, 3001)
		rows[at] = `{"id":"7"}`
		r := newRig(t, mayRead)
		r.agent.Settings.MaxRows = 10_000
		r.api.routes.HandleFunc(listed, replyWith(http.StatusOK, "["+strings.Join(rows, ",")+"]"))
		res := r.run(Request{Program: list + `return {data: String(orders.reduce((sum, o) => sum + o.id, 0)).length}`})
		if res.Outcome != result.Failed || !strings.Contains(res.Answer, "came as text") {
			t.Errorf("with text in row %d, got %s, %q", at, res.Outcome, res.Answer)
		}
	}
}

func TestNumbersAsTextAreNotAddedToTheSameNumbers(t *testing.T) {
	r := newRig(t, mayRead)
	r.api.routes.HandleFunc(listed, replyWith(http.StatusOK, `[{"id":1,"item":"2"},{"id":2,"item":"1"}]`))
	res := r.run(Request{Program: list + `return {data: orders.filter(o => o.id + o.item > 5).length}`})
	if res.Outcome != result.Failed || !strings.Contains(res.Answer, "came as text") {
		t.Errorf("got %s, %q", res.Outcome, res.Answer)
	}
}
