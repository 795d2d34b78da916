package agent

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/result"
)

const (
	getOrder = `api.shop("GET /orders/{id}", {id})`
	pollList = `for (let n = 0; n < 2; n++) await api.shop("GET /orders");`
)

func gets(ids ...int) (requests []string) {
	for _, id := range ids {
		requests = append(requests, fmt.Sprint("GET /shop/orders/", id))
	}
	return requests
}

func TestALookupIsMadeOnce(t *testing.T) {
	const tell = `return {answer: "Sum " + sum + "."};`
	play(t, []scenario{
		{"one by one, and far more than the limit", mayRead,
			Request{Program: `let sum = 0; for (let i = 0; i < 99; i++) { const id = 1 + i % 3; sum += (await ` + getOrder + `).id }` + tell},
			want{outcome: result.Answered, says: "Sum 198. [1][2][3]", received: gets(1, 2, 3)}},
		{"all at once", mayRead,
			Request{Program: `const sum = (await Promise.all(Array(99).fill(7).map(id => ` + getOrder + `))).length;` + tell},
			want{outcome: result.Answered, says: "Sum 99.", received: gets(7)}},
		{"each gets a copy of its own", mayRead,
			Request{Program: `let sum = 0; for (const id of [5, 5]) sum += (await ` + getOrder + `).id++;` + tell},
			want{outcome: result.Answered, says: "Sum 10.", received: gets(5)}},
		{"a missing one is missing each time", mayRead,
			Request{Program: `let sum = 0; for (const id of [404, 404]) await ` + getOrder + `.catch(e => { sum += e.status });` + tell},
			want{outcome: result.Answered, says: "Sum 808.", received: gets(404)}},
		{"a loop that polls asks each time", mayRead,
			Request{Program: `const id = 1; for (let i = 0; i < 3; i++) await ` + getOrder + `;` + done},
			want{outcome: result.Answered, received: gets(1, 1, 1)}},
		{"a poll comes between", mayRead,
			Request{Program: `for (const id of [1, 1]) { await ` + getOrder + `;` + pollList + `}` + done},
			want{outcome: result.Answered, received: slices.Concat(gets(1), []string{listed, listed}, gets(1), []string{listed, listed})}},
		{"a repair that waits reads again",
			mayRead.planning(`const id = 1; await `+getOrder+`; throw new Error()`,
				pollList+`const id = 1, order = await `+getOrder+`; return {answer: "Paid: " + order.paid, data: order.paid}`),
			Request{Question: "Is order 1 paid yet?"},
			want{outcome: result.Answered, received: slices.Concat(gets(1), []string{listed, listed}, gets(1)), modelCalls: 2}},
		{"a write comes between", mayWrite,
			Request{Program: `for (const id of [1, 1]) { await ` + getOrder + `;` + delete2 + `}` + done},
			want{outcome: result.Answered, received: slices.Concat(gets(1), []string{deleted2}, gets(1), []string{deleted2}), writes: "sent sent"}},
		{"an approval comes between", mustAsk.deciding(approve),
			Request{Program: `for (const [id, last] of [[1, false], [1, true]]) { await ` + getOrder + `; if (!last) ` + delete2 + `}` + done},
			want{outcome: result.Answered, received: slices.Concat(gets(1), []string{deleted2}, gets(1)), writes: "sent", asked: []int{1}}},
		{"a repair that polls uses the earlier reply once",
			mayRead.planning(`const id = 1; await `+getOrder+`; throw new Error()`,
				`const id = 1; let order; for (let i = 0; i < 3; i++) order = await `+getOrder+`; return {answer: "Paid: " + order.paid, data: order.paid}`),
			Request{Question: "Is order 1 paid yet?"},
			want{outcome: result.Answered, received: gets(1, 1, 1), modelCalls: 2}},
	})
}

func TestASampleOfAWholeListIsNotReadAgain(t *testing.T) {
	r := newRig(t, mayRead.planning(list+"return {answer: `${orders.length} orders.`, data: orders.length}"))
	r.agent.Sources[0].Config.NoSample = false
	res := r.run(Request{Question: "How many orders?", Sources: []string{"shop"}})
	reads := slices.DeleteFunc(r.api.take(), func(request string) bool { return !strings.HasPrefix(request, listed) })
	if !strings.HasPrefix(res.Answer, "2 orders.") || len(reads) != 1 || !res.Citations[0].Complete {
		t.Errorf("got %q, after %q", res.Answer, reads)
	}
}

// slowly makes each order take a while, and returns the most that were asked for at once.
func (r *rig) slowly() (most *atomic.Int32) {
	var now atomic.Int32
	most = new(atomic.Int32)
	r.api.routes.HandleFunc("GET /shop/orders/{id}", func(w http.ResponseWriter, req *http.Request) {
		most.Store(max(most.Load(), now.Add(1)))
		time.Sleep(40 * time.Millisecond)
		now.Add(-1)
		serveOrder(w, req)
	})
	return most
}

func TestReadsAwaitedOneByOneAreSentAhead(t *testing.T) {
	const loop = `let sum = 0; for (let id = 1; id <= 120; id++) { const order = await ` + getOrder + `; %s } return {answer: "Sum " + sum + "."};`
	for _, tt := range []struct {
		name, body   string
		noSample     bool
		says         string
		least, most  int
		wantTogether bool
	}{
		{"each is sent once", `sum += order.id`, false, "Sum 7260.", 120, 120, true},
		{"a loop that ends early wastes few", `if (order.id === 60) break; sum++`, false, "Sum 59.", 60, 60 + mostAhead, true},
		{"the loop throws on a placeholder", `sum += JSON.parse(order.id)`, false, "Sum 7260.", 120, 120, true},
		{"the loop ends on a placeholder", `if (typeof order.id !== "number") break; sum++`, false, "Sum 120.", 120, 120, true},
		{"no call is made unasked", `if (id === 12) break; sum++`, true, "Sum 11.", 12, 12, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, mayRead)
			r.agent.Settings.MaxRequests, r.agent.Sources[0].Config.NoSample = 200, tt.noSample
			together := r.slowly()
			res := r.run(Request{Program: fmt.Sprintf(loop, tt.body)})
			sent := len(r.api.take())
			if !strings.HasPrefix(res.Answer, tt.says) || sent < tt.least || sent > tt.most || len(res.Citations) != tt.least {
				t.Errorf("got %q with %d citations, after %d requests", res.Answer, len(res.Citations), sent)
			}
			if together.Load() > 1 != tt.wantTogether {
				t.Errorf("%d requests were made at once", together.Load())
			}
		})
	}
}

func TestNothingIsReadAheadOfAWriteOrFromAPlaceholder(t *testing.T) {
	for name, code := range map[string]string{
		"write":                          `for (let id = 1; id <= 16; id++) { await ` + getOrder + `; if (id === 12) ` + delete2 + ` }`,
		"a write, in a loop that throws": `for (let id = 1; id <= 16; id++) { JSON.parse((await ` + getOrder + `).id); if (id === 12) ` + delete2 + ` }`,
		"an earlier reply":               `for (let id = 1, n = 1; n < 16; n++) id = n + JSON.parse((await api.shop("GET /orders/{id}", {id: n ? id : 1})).id);`,
		"placeholder":                    `for (let id = 1, n = 0; n < 16; n++) id = (await api.shop("GET /orders/{id}", {id: n ? id : 1})).id + 1;`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, mayWrite)
			r.agent.Sources[0].Config.NoSample = false
			r.slowly()
			res, received := r.run(Request{Program: code + done}), r.api.take()
			if at := slices.Index(received, deleted2); at >= 0 && at != 12 || len(res.Citations) != len(received) {
				t.Errorf("got %q, with %d citations, after %q", res.Answer, len(res.Citations), received)
			}
		})
	}
}

func TestAReadAheadWaitsForTheReadBeforeIt(t *testing.T) {
	for name, wait := range map[string]string{
		"a poll":   pollList,
		"a lookup": `await api.depot("GET /orders/{id}", {id});`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			linked := mayRead
			linked.linked = true
			r := newRig(t, linked)
			r.agent.Settings.MaxRequests = 200
			for _, source := range r.agent.Sources {
				source.Config.NoSample = false
			}
			var waited, read, early atomic.Int32
			slow := func(w http.ResponseWriter, _ *http.Request) {
				time.Sleep(40 * time.Millisecond)
				waited.Add(1)
				replyWith(http.StatusOK, `[]`)(w, nil)
			}
			r.api.routes.HandleFunc(listed, slow)
			r.api.routes.HandleFunc("GET /depot/orders/{id}", slow)
			r.api.routes.HandleFunc("GET /shop/orders/{id}", func(w http.ResponseWriter, req *http.Request) {
				if read.Add(1) > waited.Load() {
					early.Add(1)
				}
				time.Sleep(40 * time.Millisecond)
				serveOrder(w, req)
			})
			res := r.run(Request{Program: `for (let id = 1; id <= 12; id++) {` + wait + `await ` + getOrder + `}` + done})
			if res.Outcome != result.Answered || early.Load() > 0 {
				t.Errorf("got %q, and %d reads came early", res.Answer, early.Load())
			}
		})
	}
}

func TestDrawsAtRandom(t *testing.T) {
	for _, tt := range []struct {
		op   catalog.Op
		want bool
	}{
		{catalog.Op{Path: "/jokes/random"}, true},
		{catalog.Op{Path: "randomQuote"}, true},
		{catalog.Op{Path: "/dice", Summary: "Roll a die"}, true},
		{catalog.Op{Path: "/payroll/{id}", Summary: "Get a drawing"}, false},
	} {
		if got := drawsAtRandom(&tt.op); got != tt.want {
			t.Errorf("%s, %q: got %v", tt.op.Path, tt.op.Summary, got)
		}
	}
}

func TestReadsAwaitedInPairsAreSentAhead(t *testing.T) {
	t.Parallel()
	r := newRig(t, mayRead)
	r.agent.Settings.MaxRequests, r.agent.Sources[0].Config.NoSample = 200, false
	together := r.slowly()
	res := r.run(Request{Program: `for (let n = 1; n < 120; n += 2) await Promise.all([n, n + 1].map(id => ` + getOrder + `));` + done})
	if sent := len(r.api.take()); res.Outcome != result.Answered || sent != 120 || together.Load() <= 2 {
		t.Errorf("got %q after %d requests, %d of them at once", res.Answer, sent, together.Load())
	}
}
