package rest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/text"
)

func zipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return out.String()
}

func TestStreamsFilesAndHeadersBecomeData(t *testing.T) {
	const lines, rows = "{\"a\":1}\r\n\r\n{\"a\":2}\r\n", `[{"a":1},{"a":2}]`
	typed := func(media, body string) http.HandlerFunc { return reply(http.StatusOK, body, "Content-Type", media) }
	declared := catalog.Detail{Headers: []catalog.Field{{Name: "x-id", Schema: &catalog.Schema{Type: catalog.Integer}}, {Name: "etag"}}}
	for _, tt := range []struct {
		name, op string
		detail   catalog.Detail
		handler  http.HandlerFunc
		want     string
	}{
		{"lines as JSON", "GET /", catalog.Detail{}, typed("application/json", lines), rows},
		{"one line of a stream", "GET /", catalog.Detail{}, typed("application/stream+json", `{"a":1}`), `[{"a":1}]`},
		{"no lines", "GET /", catalog.Detail{}, typed("application/x-ndjson", ""), `[]`},
		{"events", "GET /", catalog.Detail{Produces: []string{catalog.EventStream}},
			typed(catalog.EventStream, ": hello\r\n\r\ndata: {\"a\":\rdata:1}\r\revent: left\ndata: {\"a\":2}\n\nevent: note\ndata: hi\n\ndata: [DONE]\n\n"),
			"[{\"a\":\n1}," + `{"a":2,"event":"left"},{"data":"hi","event":"note"}]`},
		{"a gzip file by its name", "GET /all.csv.gz", catalog.Detail{}, typed("application/gzip", zipped("a\n1\n2\n")), rows},
		{"a gzip file by its content", "GET /", catalog.Detail{}, typed("application/octet-stream", zipped(lines)), rows},
		{"a new record's place", "POST /", catalog.Detail{}, reply(http.StatusCreated, "", "Location", "/crates/7"), `{"location":"/crates/7"}`},
		{"declared headers", "POST /", declared, reply(http.StatusOK, `{"etag":"own"}`, "X-Id", "7", "ETag", "b", "X-Other", "c"), `{"etag":"own","x-id":7}`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := newRig(t, tt.handler).call(t, operation(tt.op, tt.detail), backend.Options{})
			if err != nil || string(got.Data) != tt.want || got.Gaps != nil {
				t.Errorf("got %+v, %v; want %s", got, err, tt.want)
			}
		})
	}
}

func TestBadRepliesWithAGoodStatusFail(t *testing.T) {
	for _, tt := range []struct{ name, op, body, says string }{
		{"a write that did not work", "POST /", `{"ok":false,"error":"not_in_channel"}`, "did not work"},
		{"a cut line", "GET /", "{\"a\":1}\n{\"a\":", "not valid JSON"},
		{"a stray bracket", "GET /", "{\"a\":1}\n]\n{\"a\":2}", "not valid JSON"},
		{"a gzip bomb", "GET /", zipped(strings.Repeat("a", 2<<20)), "limit of 1 MB"},
		{"a cut gzip file", "GET /", zipped(strings.Repeat("[1]\n", 999))[:30], "cut off"},
	} {
		r := newRig(t, reply(http.StatusOK, tt.body, "Content-Type", "application/json"))
		if _, err := r.call(t, operation(tt.op, catalog.Detail{}), backend.Options{}); err == nil || !strings.Contains(err.Error(), tt.says) {
			t.Errorf("%s: got %v; want %q", tt.name, err, tt.says)
		}
	}
}

func TestAnOpenStreamEndsAtTheLimitOrTheTimeOut(t *testing.T) {
	for media, body := range map[string]string{
		catalog.EventStream: "data: {\"a\":1}\n\ndata: {\"a\":2}\n\ndata: {\"a\":3}\n\ndata: {\"a\n",
		"application/json":  "{\"a\":1}\n{\"a\":2}\n{\"a\":3}\n{\"a",
	} {
		r := newRig(t, func(w http.ResponseWriter, req *http.Request) {
			reply(http.StatusOK, body, "Content-Type", media)(w, req)
			_ = http.NewResponseController(w).Flush()
			<-req.Context().Done()
		})
		op := operation("GET /", catalog.Detail{Produces: []string{media}})
		if got, err := r.call(t, op, backend.Options{Limit: 2}); err != nil || got.Rows != 2 || !got.Cut || got.Gaps != nil {
			t.Errorf("%s with a limit: got %+v, %v; want two rows, cut", media, got, err)
		}
		r.client.timeout = 500 * time.Millisecond
		if got, err := r.call(t, op, backend.Options{}); err != nil || got.Rows != 3 || len(got.Gaps) != 1 {
			t.Errorf("%s: got %+v, %v; want three rows and a gap", media, got, err)
		}
	}
}

func TestAReadIsAskedAgainWhenTheServerSaysSo(t *testing.T) {
	for _, tt := range []struct {
		name, op string
		first    http.HandlerFunc
		requests int32
		wait     time.Duration
	}{
		{"202", "GET /", reply(http.StatusAccepted, "{}"), 2, 0},
		{"202 to a write", "POST /", reply(http.StatusAccepted, "{}"), 1, 0},
		{"a rate limit in a 200", "GET /", reply(http.StatusOK, `{"ok":false,"error":"ratelimited"}`, "Retry-After", "3"), 2, 3 * time.Second},
		{"a secondary limit", "GET /", reply(http.StatusForbidden, `{"message":"You have exceeded a secondary rate limit."}`,
			"X-RateLimit-Remaining", "4900", "X-RateLimit-Reset", "3000"), 2, time.Minute},
	} {
		var asked atomic.Bool
		r := newRig(t, func(w http.ResponseWriter, req *http.Request) {
			if asked.Swap(true) {
				reply(http.StatusOK, `{"id":1}`)(w, req)
			} else {
				tt.first(w, req)
			}
		})
		_, err := r.call(t, operation(tt.op, catalog.Detail{}), backend.Options{})
		if waited := time.Duration(r.waited.Load()); err != nil || r.requests.Load() != tt.requests || waited < tt.wait {
			t.Errorf("%s: got %v after %d requests and %s; want %d and %s", tt.name, err, r.requests.Load(), waited, tt.requests, tt.wait)
		}
	}
}

func TestRepliesAreChargedAsTheyArrive(t *testing.T) {
	// No reply ever ends, so only a limit that holds while they arrive lets the calls return.
	r := newRig(t, func(w http.ResponseWriter, req *http.Request) {
		for req.Context().Err() == nil {
			_, _ = w.Write(make([]byte, 1000))
		}
	})
	budget := &backend.Budget{MaxRequests: 99, MaxBytes: 500_000}
	var calls sync.WaitGroup
	for range 12 {
		calls.Go(func() {
			if _, err := r.call(t, operation("GET /", catalog.Detail{}), backend.Options{Budget: budget}); !strings.Contains(failureOf(err).Message, "PARLEY_MEMORY_MB") {
				t.Errorf("got %v; want the run's limit", err)
			}
		})
	}
	calls.Wait()
	if _, err := r.call(t, operation("POST /", catalog.Detail{}), backend.Options{Budget: budget}); !failureOf(err).Unsent {
		t.Errorf("a write past the limit: got %v; want it unsent", err)
	}
}

func TestEventsSurviveAnyLineEndsAndAnyLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.MapOf(rapid.String(), rapid.String())).Draw(t, "values")
		end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end")
		var body strings.Builder
		for _, value := range values {
			body.WriteString(":beat" + end + "id: 1" + end + "data: " + string(text.JSON(value)) + end + end)
		}
		s := &stream{limit: rapid.IntRange(0, 5).Draw(t, "limit")}
		taken, _ := io.ReadAll(s.watch(iotest.OneByteReader(strings.NewReader(body.String())), http.Header{"Content-Type": {catalog.EventStream}}))
		if s.limit > 0 {
			values = values[:min(s.limit, len(values))]
		}
		if got, err := readEvents(taken); err != nil || !bytes.Equal(got, text.JSON(values)) {
			t.Fatalf("got %s, %v; want %s", got, err, text.JSON(values))
		}
	})
}

// FuzzStream holds that watching a reply changes none of it, and that what is read from it is JSON.
func FuzzStream(f *testing.F) {
	f.Add(catalog.EventStream, "event: a\ndata: {}\n\ndata: x\n")
	f.Add("application/json", "{\"a\":1}\n[2]\n{\n")
	f.Fuzz(func(t *testing.T, media, body string) {
		taken, err := io.ReadAll((&stream{limit: len(body) + 1}).watch(strings.NewReader(body), http.Header{"Content-Type": {media}}))
		if err != nil || string(taken) != body {
			t.Errorf("got %q, %v; want %q", taken, err, body)
		}
		for _, read := range []func([]byte) ([]byte, error){readEvents, readJSONLines} {
			if rows, err := read(taken); err == nil && !json.Valid(rows) {
				t.Errorf("the rows are not JSON: %q", rows)
			}
		}
	})
}
