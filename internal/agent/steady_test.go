package agent

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/result"
)

func TestAReplyServesRepeatsOnlyIfItIsSeenToStay(t *testing.T) {
	const ids = `Array.from({length: 40}, (_, i) => 101 + i % 2)`
	programs := map[string]string{
		"one by one":  `const got = []; for (const id of ` + ids + `) got.push(await ` + getOrder + `);`,
		"all at once": `const got = await Promise.all(` + ids + `.map(id => ` + getOrder + `));`,
	}
	for _, tt := range []struct {
		// In reply, ID is the id that was asked for, and N counts the requests.
		name, reply     string
		items, requests int
	}{
		{"the record asked for", `{"id":ID,"item":"ID"}`, 2, 2},
		{"a record with no id", `{"item":"ID"}`, 2, 2 + trialRepeats},
		{"a new token", `{"item":"N"}`, 40, 40},
		{"a queue's next item", `{"id":N,"item":"N"}`, 40, 40},
		{"a pick that repeats its argument", `{"desk_id":ID,"item":"N"}`, 40, 40},
	} {
		for how, code := range programs {
			t.Run(tt.name+", "+how, func(t *testing.T) {
				t.Parallel()
				r := newRig(t, mayRead)
				r.agent.Settings.MaxRequests = 50
				var n atomic.Int32
				r.api.routes.HandleFunc("GET /shop/orders/{id}", func(w http.ResponseWriter, req *http.Request) {
					replyWith(http.StatusOK, strings.NewReplacer("ID", req.PathValue("id"), "N", fmt.Sprint(n.Add(1))).Replace(tt.reply))(w, req)
				})
				res := r.run(Request{Program: code + `return {data: new Set(got.map(reply => reply.item)).size}`})
				if sent := len(r.api.take()); string(res.Data) != fmt.Sprint(tt.items) || sent != tt.requests {
					t.Errorf("got %q after %d requests; want %d after %d", res.Answer, sent, tt.items, tt.requests)
				}
			})
		}
	}
}

func TestASteadyReplyVouchesForNoOtherArgument(t *testing.T) {
	r := newRig(t, mayRead)
	r.agent.Settings.MaxRequests = 50
	var taken atomic.Int32
	r.api.routes.HandleFunc("GET /shop/orders/{id}", func(w http.ResponseWriter, req *http.Request) {
		item := "none"
		if req.PathValue("id") == "2" {
			item = fmt.Sprint(taken.Add(1))
		}
		replyWith(http.StatusOK, `{"item":"`+item+`"}`)(w, req)
	})
	res := r.run(Request{Program: `const got = []; for (const id of [...Array(9).fill(1), 2, 2, 2, 2]) got.push((await ` + getOrder + `).item); return {data: got.slice(8)}`})
	if want := `["none","1","2","3","4"]`; string(res.Data) != want {
		t.Errorf("got %s, %q; want %s", res.Data, res.Answer, want)
	}
}

func TestIsRecordAskedFor(t *testing.T) {
	for _, tt := range []struct {
		path, argument, reply string
		want                  bool
	}{
		{"/orders/{n}", "n", `{"id":7}`, true},
		{"/orders/{n}/", "n", `{"id":7}`, true},
		{"/orders/{n}", "n", `{"_id":"7"}`, true},
		{"/orders/{n}", "n", `{"orderId":7}`, true},
		{"/orders/{n}", "n", `{"order":{"id":7}}`, true},
		{"get_order", "order_id", `{"id":7}`, true},
		{"/orders/{n}", "n", `{"id":8}`, false},
		{"/orders/{n}", "n", `[{"id":7}]`, false},
		{"/tokens/{n}", "n", `{"user_id":7,"token":"a"}`, false},
		{"/tokens/{n}", "n", `{"user":{"id":7},"token":"a"}`, false},
		{"/queues/{n}/next", "n", `{"id":7}`, false},
		{"/ticket", "id", `{"id":7}`, false},
		{"next_job", "queue_id", `{"id":7}`, false},
	} {
		e := entry{ref: catalog.Ref{Op: &catalog.Op{Path: tt.path}}, Action: result.Action{Args: map[string]any{tt.argument: 7}},
			Response: &backend.Response{Data: []byte(tt.reply)}}
		if got := e.isRecordAskedFor(); got != tt.want {
			t.Errorf("%s with %s=7 gave %s: got %v", tt.path, tt.argument, tt.reply, got)
		}
	}
}
