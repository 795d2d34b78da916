package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"parley.example/parley/internal/llm/llmtest"
)

const (
	soakClients = 3
	soakPause   = 500 * time.Millisecond
	soakSecret  = "a secret for this benchmark"
	// soakSlack is how many more goroutines or descriptors may be idle connections.
	soakSlack = 30
)

// soak keeps one server under a light mixed load, while one read in six fails in
// some way, and compares what it holds after the first round with what it holds at the end.
func soak(ctx context.Context, r *rig, span time.Duration) error {
	r.shop.meddle = meddle
	r.env = append(r.env, "TYK_GW_SECRET="+soakSecret, "PARLEY_SANDBOXES=4", "PARLEY_ANONYMOUS_BUDGET=1000000")
	if err := r.setUp(ctx, llmtest.Func(program), "", "shop=ask", "depot=write"); err != nil {
		return err
	}
	server, err := r.replica(ctx)
	if err != nil {
		return err
	}
	m := &mix{rig: r, server: server}
	if err := m.defineGateway(ctx); err != nil {
		return err
	}
	var mu sync.Mutex
	var faults []error
	counts := map[string]int{}
	do := func(kind string) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		ending, err := uses[kind](m, ctx)
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			ending, faults = "FAULT", append(faults, fmt.Errorf("%s: %w", kind, err))
			fmt.Fprintln(r.out, faults[len(faults)-1])
		}
		counts[kind+": "+ending]++
	}
	kinds := slices.Sorted(maps.Keys(uses))
	for _, kind := range slices.Repeat(kinds, 3) {
		do(kind)
	}
	first, err := server.holdings(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(r.out, "start:", first)
	for quarter := 1; quarter <= 4 && ctx.Err() == nil; quarter++ {
		keepBusy(ctx, span/4, func() { do(kinds[rand.N(len(kinds))]) })
		now, err := server.holdings(ctx)
		if err != nil {
			return err
		}
		fmt.Fprintf(r.out, "after %v: %v\n", span/4*time.Duration(quarter), now)
		if quarter == 4 && (now.goroutines > first.goroutines+soakSlack || now.files > first.files+soakSlack || now.heap > 2*first.heap+16<<20) {
			faults = append(faults, errors.New("the server holds more at the end than at the start"))
		}
	}
	total := 0
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		total += counts[what]
		fmt.Fprintf(r.out, "%6d %s\n", counts[what], what)
	}
	fmt.Fprintf(r.out, "%d uses, %d errors or wrong answers\n", total, len(faults))
	return errors.Join(faults...)
}

// keepBusy has the clients call use, with pauses, for a while.
func keepBusy(ctx context.Context, span time.Duration, use func()) {
	var clients sync.WaitGroup
	end := time.Now().Add(span)
	for range soakClients {
		clients.Go(func() {
			for ; time.Now().Before(end) && ctx.Err() == nil; time.Sleep(rand.N(2 * soakPause)) {
				use()
			}
		})
	}
	clients.Wait()
}

// meddle spoils one reply in six.
func meddle(w http.ResponseWriter) bool {
	switch rand.N(36) {
	case 0:
		panic(http.ErrAbortHandler)
	case 1:
		w.Header().Set("Content-Length", "4000")
		_, _ = io.WriteString(w, `[{"id": 1, "name": "Product 1", "stock": 0}]`)
	case 2:
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	case 3:
		w.WriteHeader(http.StatusInternalServerError)
	case 4:
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, "<html><body>Down for maintenance</body></html>")
	case 5:
		_, _ = io.WriteString(w, `[{"id": 1, "name": "Product 1", "stock": 0}, {"id`)
	default:
		return false
	}
	return true
}

// holdings is what a server holds while no request is in progress.
type holdings struct {
	footprint
	heap, goroutines, files int
}

func (h holdings) String() string {
	return fmt.Sprintf("%d MB with its %d sandboxes, %.1f MB of heap, %d goroutines, %d file descriptors, %.1f s of processor",
		h.memory>>20, h.sandboxes, float64(h.heap)/(1<<20), h.goroutines, h.files, h.cpu.Seconds())
}

func (p *replica) holdings(ctx context.Context) (h holdings, err error) {
	transport.CloseIdleConnections()
	_, metrics, err := p.send(ctx, http.MethodGet, "/__bxagents/metrics", "")
	if err != nil {
		return h, err
	}
	for name, into := range map[string]*int{"go_memstats_heap_inuse_bytes": &h.heap, "go_goroutines": &h.goroutines, "process_open_fds": &h.files} {
		found := regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(metrics)
		if found == nil {
			return h, fmt.Errorf("the metrics have no %s", name)
		}
		value, _ := strconv.ParseFloat(found[1], 64)
		*into = int(value)
	}
	h.footprint, err = p.measure()
	return h, err
}

// send makes one request. Each of headers is "Name: value".
func (p *replica) send(ctx context.Context, method, path, body string, headers ...string) (*http.Response, string, error) {
	req, err := http.NewRequestWithContext(ctx, method, p.url+path, strings.NewReader(body))
	if err != nil {
		return nil, "", err
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return nil, "", err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return resp, string(reply), err
}
