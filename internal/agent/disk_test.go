package agent

import (
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"parley.example/parley/internal/result"
)

const longListSecret = "s3cr3t-t0ken-of-the-shop"

// longOrders returns a page of 500 of the 4,000 orders. Only the last page has anything unusual.
func longOrders(page int) string {
	var rows []string
	for id := page*500 + 1; id <= page*500+500; id++ {
		item := []string{"tea", "jam"}[id%2]
		switch id {
		case 3998:
			item = "Tea"
		case 3999:
			item = "key " + longListSecret
		}
		rows = append(rows, fmt.Sprintf(`{"id":%d,"item":%q,"paid":true,"price":0.5}`, id, item))
	}
	return strings.Join(rows, ",")
}

// newLongRig has a list of orders that is long enough to go to disk.
func newLongRig(t *testing.T, s setup) *rig {
	r := newRig(t, s)
	r.agent.Settings.MaxRows, r.agent.Settings.Sandbox.Memory = 10_000, 8<<20
	r.agent.Redactor.Add(longListSecret)
	r.api.routes.HandleFunc("GET /shop/orders", func(w http.ResponseWriter, req *http.Request) {
		page, _ := strconv.Atoi(req.URL.Query().Get("page"))
		if page < 7 {
			w.Header().Set("Link", fmt.Sprintf(`<?page=%d>; rel="next"`, page+1))
		}
		replyWith(http.StatusOK, "["+longOrders(page)+"]")(w, req)
	})
	return r
}

func TestAListOnDiskIsEvidenceWithItsCredentialsMasked(t *testing.T) {
	r := newLongRig(t, mayRead)
	var evidence []byte
	ctx := WithEvidence(t.Context(), func(_ *result.Citation, text iter.Seq[[]byte]) {
		for piece := range text {
			evidence = append(evidence, piece...)
		}
	})
	res := r.agent.Run(ctx, Request{Program: list + `return {data: [orders.length, orders[3998].item.includes("s3cr3t"), orders[3998]]}`}, nil)
	if want := `[4000,false,{"id":3999,"item":"key ***","paid":true,"price":0.5}]`; res.Outcome != result.Answered || string(res.Data) != want {
		t.Errorf("got %s, %q, %s; want %s", res.Outcome, res.Answer, res.Data, want)
	}
	var rows []json.RawMessage
	if err := json.Unmarshal(evidence, &rows); err != nil || len(rows) != 4000 || !strings.Contains(string(rows[3998]), `"key ***"`) {
		t.Errorf("the evidence has %d rows, %v; want 4000, with a mask", len(rows), err)
	}
}

func TestTheChecksSeeTheEndOfAListOnDisk(t *testing.T) {
	const count = `const n = orders.filter(o => %s === "tea").length; return {answer: ` + "`${n} are tea.`" + `, data: n}`
	r := newLongRig(t, mayRead.planning(list+fmt.Sprintf(count, "o.item"), list+fmt.Sprintf(count, "o.item.toLowerCase()")))
	res := r.run(Request{Question: "how many orders are tea?"})
	if string(res.Data) != "2000" {
		t.Errorf("got %s, %q; want 2000, counting the other spelling", res.Outcome, res.Answer)
	}
}

func TestAListOnDiskIsReplayedAfterARestart(t *testing.T) {
	r := newLongRig(t, mustAsk)
	res := r.run(Request{Program: list + `await api.shop("DELETE /orders/{id}", {id: orders.findLast(o => o.item === "Tea").id});` + done})
	if r.api.take(); res.Outcome != result.NeedsApproval {
		t.Fatalf("got %s, %q; want it to wait", res.Outcome, res.Answer)
	}
	res = r.resume(r.journal(), &approve)
	if sent := r.api.take(); res.Outcome != result.Answered || sent[len(sent)-1] != "DELETE /shop/orders/3998" {
		t.Errorf("got %s, %q, after %q", res.Outcome, res.Answer, sent)
	}
	for _, record := range r.journal() {
		if strings.Contains(string(record.Data), longListSecret) {
			t.Errorf("record %d holds the credential", record.Seq)
		}
	}
}

func TestAListTooLongForTheJournalStopsOnlyARunThatMayResume(t *testing.T) {
	for _, tt := range []struct {
		name      string
		auditOnly bool
		says      string
		writes    int
	}{
		{"it may resume", false, "may keep 4 MB of long lists", 0},
		{"only its writes are kept", true, "Done.", 1},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := newRig(t, mayWrite)
			r.agent.Settings.MaxRows, r.agent.Settings.Sandbox.Memory = 10_000, 8<<20
			r.api.routes.HandleFunc(listed, func(w http.ResponseWriter, req *http.Request) {
				page, _ := strconv.Atoi(req.URL.Query().Get("page"))
				if page < 59 {
					w.Header().Set("Link", fmt.Sprintf(`<?page=%d>; rel="next"`, page+1))
				}
				replyWith(http.StatusOK, fmt.Sprintf(`[{"id":%d,"item":%q}]`, page, strings.Repeat("tea ", 20_000)))(w, req)
			})
			r.agent.Settings.MaxRequests = 100
			res := r.run(Request{Program: list + delete2 + done, AuditOnly: tt.auditOnly})
			if !strings.Contains(res.Answer, tt.says) || strings.Count(strings.Join(r.api.take(), " "), deleted2) != tt.writes {
				t.Errorf("got %s, %q", res.Outcome, res.Answer)
			}
			if slices.ContainsFunc(r.journal(), func(record Record) bool { return len(record.Data) > 1<<20 }) {
				t.Error("the list was kept")
			}
		})
	}
}
