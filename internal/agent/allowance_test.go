package agent

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"parley.example/parley/internal/result"
)

func TestAPersonMayAllowMoreRequests(t *testing.T) {
	const (
		ids      = `const ids = Array.from({length: %d}, (_, i) => i + 1);`
		atOnce   = ids + `const n = (await Promise.all(ids.map(id => ` + getOrder + `))).length;`
		oneByOne = ids + `let n = 0; for (const id of ids) n += (await ` + getOrder + `).paid ? 1 : 0;`
		twice    = ids + `let n = 0; for (const id of ids.concat(ids)) n += (await ` + getOrder + `).paid ? 1 : 0;`
		deletes  = ids + `let n = 0; for (const id of ids) { await api.shop("DELETE /orders/{id}", {id}); n++ }`
		pages    = `const n = (await api.shop("GET /orders")).length; // %d` + "\n"
	)
	// A run may make 20 requests unasked, and be allowed 100.
	for _, tt := range []struct {
		name, code  string
		size        int
		decisions   []Decision
		outcome     result.Outcome
		says        string
		least, most int
	}{
		{"it fits", atOnce, 20, nil, result.Answered, "Got 20.", 20, 20},
		{"it asks before the first", atOnce, 60, nil, result.NeedsApproval, "needs about 60 requests, and a run may make 20 unasked", 0, 0},
		{"allowed", atOnce, 60, []Decision{approve}, result.Answered, "Got 60.", 60, 60},
		{"not allowed", atOnce, 60, []Decision{reject}, result.Refused, "not allowed", 0, 0},
		{"past what can be allowed", atOnce, 101, nil, result.Failed, "limit of 100 requests", 0, 0},
		{"a loop asks at the limit", oneByOne, 60, nil, result.NeedsApproval, "needs at least 60 requests", 20, 20},
		{"a loop goes on where it was", oneByOne, 60, []Decision{approve}, result.Answered, "Got 60.", 60, 60},
		{"it counts the lookups that are sent again after the approval", twice, 45, nil, result.NeedsApproval, "needs at least 65 requests", 20, 20},
		{"a batch asks before the first write", deletes, 60, nil, result.NeedsApproval, "60 writes", 0, 0},
		{"a batch is allowed", deletes, 60, []Decision{approve}, result.Answered, "Got 60.", 60, 60},
		{"a list with a total", pages, 40, nil, result.NeedsApproval, "needs at least 40 requests", 20, 23},
		{"a list is allowed", pages, 40, []Decision{approve}, result.Answered, "Got 80.", 40, 66},
		{"a list past what can be allowed", pages, 400, nil, result.Partial, "limit of 20 requests", 20, 23},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := newRig(t, mayWrite.deciding(tt.decisions...))
			r.agent.Settings.MaxAllowed = 100
			r.withTotal(tt.size)
			res := r.run(Request{Program: fmt.Sprintf(tt.code, tt.size) + `return {answer: "Got " + n + "."};`})
			if sent := len(r.api.take()); res.Outcome != tt.outcome || !strings.Contains(res.Answer, tt.says) || sent < tt.least || sent > tt.most {
				t.Errorf("got %s, %q, after %d requests", res.Outcome, res.Answer, sent)
			}
			if tt.outcome != result.NeedsApproval {
				return
			}
			if res.Pending[0].Allows < tt.size {
				t.Errorf("it asks for %d requests", res.Pending[0].Allows)
			}
			if res = r.resume(r.journal(), &approve); res.Outcome != result.Answered {
				t.Errorf("resumed, it gave %s, %q", res.Outcome, res.Answer)
			}
		})
	}
}

// withTotal makes the list of orders so many pages of two, with its total in a header.
func (r *rig) withTotal(pages int) {
	r.api.routes.HandleFunc(listed, func(w http.ResponseWriter, req *http.Request) {
		page, _ := strconv.Atoi(req.URL.Query().Get("page"))
		if w.Header().Set("X-Total-Count", strconv.Itoa(2*pages)); page+1 < pages {
			w.Header().Set("Link", fmt.Sprintf(`<?page=%d>; rel="next"`, page+1))
		}
		replyWith(http.StatusOK, fmt.Sprintf(`[{"id":%d},{"id":%d}]`, 2*page+1, 2*page+2))(w, req)
	})
}

func TestPace(t *testing.T) {
	var p pace
	for _, tt := range []struct {
		second, done int
		want         string
	}{
		{0, 1000, ""}, {1, 1010, ""}, {2, 1020, "1020 of 3000 calls, about 3 minutes left"}, {3, 1500, ""},
		{10, 2000, "2000 of 3000 calls, about 10 seconds left"}, {20, 3000, ""},
	} {
		if got := p.report(time.Unix(int64(tt.second), 0), tt.done, 3000, "call"); got != tt.want {
			t.Errorf("at %d s: got %q; want %q", tt.second, got, tt.want)
		}
	}
}
