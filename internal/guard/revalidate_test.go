package guard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
)

// tagged is a server that answers 304 to the tag of its body, and notes each status.
type tagged struct {
	body, tag, total string
	// terse leaves the total out of a 304.
	terse    bool
	statuses []string
}

func (s *tagged) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	tag := s.tag
	if tag == "" {
		tag = fmt.Sprintf(`W/"%x"`, sha256.Sum256([]byte(s.body)))
	}
	unchanged := r.Header.Get("If-None-Match") == tag
	if w.Header().Set("ETag", tag); s.total != "" && (!unchanged || !s.terse) {
		w.Header().Set("X-Total-Count", s.total)
	}
	if unchanged {
		s.statuses = append(s.statuses, "304")
		w.WriteHeader(http.StatusNotModified)
		return
	}
	s.statuses = append(s.statuses, "200")
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, s.body)
}

func TestARepeatAsksWhetherItsReplyStillHolds(t *testing.T) {
	for _, tt := range []struct {
		name        string
		first, then tagged
		// other makes the later reads with another credential.
		other bool
		want  string
	}{
		{"nothing changed", tagged{body: `[1]`}, tagged{body: `[1]`}, false, "304 304"},
		{"the body changed", tagged{body: `[1]`}, tagged{body: `[2]`}, false, "200 304"},
		{"only the total changed", tagged{body: `[1]`, total: "7"}, tagged{body: `[1]`, total: "8"}, false, "304 304"},
		{"the 304 does not say the total", tagged{body: `[1]`, total: "7"}, tagged{body: `[1]`, total: "8", terse: true}, false, "304 200 200"},
		{"a full page may gain a next one", tagged{body: `{"rows":[1,2,3]}`}, tagged{body: `{"rows":[1,2,3]}`, total: "4", terse: true}, false, "200 200"},
		{"the tag is a version", tagged{body: `{"n":1}`, tag: `"4"`}, tagged{body: `{"n":2}`, tag: `"4"`}, false, "200 200"},
		{"another person asks", tagged{body: `[1]`, tag: `"one tag for everybody"`}, tagged{body: `[2]`, tag: `"one tag for everybody"`}, true, "200 304"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			api := tt.first
			server := httptest.NewServer(&api)
			defer server.Close()
			gate, err := NewGate(GateConfig{Origins: []string{server.URL}, Credentials: Credentials{Token: "the shared token"}})
			if err != nil {
				t.Fatal(err)
			}
			ctx := backend.WithOp(t.Context(), &catalog.Op{Effect: catalog.Read, Detail: func() *catalog.Detail { return new(catalog.Detail) }})
			for i := range 3 {
				api.mustBeRead(ctx, t, gate.Client(), server.URL+"?size=3")
				if i == 0 {
					api = tt.then
				}
				if tt.other {
					ctx = WithCredentials(ctx, Credentials{Token: "a token of one's own"})
				}
			}
			if got := strings.Join(api.statuses, " "); got != tt.want {
				t.Errorf("the later reads were answered %s; want %s", got, tt.want)
			}
		})
	}
}

// mustBeRead checks that a client gets what the API holds now.
func (s *tagged) mustBeRead(ctx context.Context, t *testing.T, client *http.Client, url string) {
	t.Helper()
	req, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	resp, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	got := fmt.Sprint(resp.StatusCode, string(body), resp.Header.Get("X-Total-Count"), resp.Header.Get("Content-Type"))
	if want := fmt.Sprint(http.StatusOK, s.body, s.total, "application/json"); got != want {
		t.Errorf("a read gave %s; want %s", got, want)
	}
}

func TestAPageThatMayBeFullIsFetchedAgain(t *testing.T) {
	rows := func(n int) string { return "[" + strings.Repeat("0,", n-1) + "0]" }
	for _, tt := range []struct {
		name, params, query, body string
		want                      bool
	}{
		{"a list with no pages", "status", "", rows(7), false},
		{"an empty list", "cursor", "", `[]`, false},
		{"fewer rows than were asked for", "cursor limit", "limit=100", rows(7), false},
		{"as many as were asked for", "cursor limit", "limit=7", rows(7), true},
		{"the server chose the size", "cursor", "", rows(7), true},
		{"a filter is no size", "cursor year", "year=2026", rows(7), true},
		{"a size that nothing states", "", "", rows(12), true},
		{"deep in an envelope", "", "", `{"data":{"items":` + rows(10) + `}}`, true},
	} {
		detail := &catalog.Detail{}
		for name := range strings.FieldsSeq(tt.params) {
			detail.Params = append(detail.Params, catalog.Param{Name: name, In: catalog.InQuery})
		}
		ctx := backend.WithOp(t.Context(), &catalog.Op{Detail: func() *catalog.Detail { return detail }})
		kept := keptReply{header: http.Header{}, body: []byte(tt.body)}
		if got := !kept.hidesNoPage(httptest.NewRequestWithContext(ctx, http.MethodGet, "/rows?"+tt.query, nil)); got != tt.want {
			t.Errorf("%s: got %v", tt.name, got)
		}
	}
}

func TestKeptRepliesAreBounded(t *testing.T) {
	var v revalidator
	body := make([]byte, largestKept/2)
	for i := range 100 {
		v.put(fmt.Sprint(i%50), &keptReply{header: http.Header{}, body: body})
	}
	if len(v.kept) != mostKept/len(body)-1 || v.kept["49"] == nil {
		t.Errorf("%d replies are kept, in %d bytes", len(v.kept), v.size)
	}
}
