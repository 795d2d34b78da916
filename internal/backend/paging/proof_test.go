package paging

import (
	"flag"
	"fmt"
	"testing"

	"parley.example/parley/internal/backend"
)

// tally sorts the readings of generated servers.
type tally struct {
	readable, whole, hidden, requests int
	wrong, short                      []string
}

func (s *tally) add(t *testing.T, seed uint64) {
	w, counted := generateServer(seed), seed%4 == 0
	got, requests, err := w.read(t.Context(), backend.Options{Count: counted, Budget: &backend.Budget{MaxRequests: 300, MaxRows: 5000}})
	complete := err == nil && !got.MayBeShort() && !got.Cut
	right := complete && w.isTruth(got, counted)
	report := fmt.Sprintf("seed %d, count %v, %d requests, %+v: %v", seed, counted, requests, *w, err)
	if err == nil {
		report += fmt.Sprintf(" %d rows %q %s", got.Rows, got.Gaps, got.Capped)
	}
	s.requests += requests
	if complete && !right && w.hides(counted) {
		s.hidden++
	} else if complete && !right {
		s.wrong = append(s.wrong, report)
	}
	if !w.readable() {
		return
	}
	if s.readable++; right {
		s.whole++
	} else {
		s.short = append(s.short, report)
	}
}

var firstSeed = flag.Uint64("first-seed", 0, "where the seeds of the generated servers begin")

func TestNoGeneratedListIsWronglyComplete(t *testing.T) {
	servers := 6000
	if testing.Short() {
		servers = 500
	}
	var s tally
	for seed := *firstSeed; seed < *firstSeed+uint64(servers); seed++ {
		s.add(t, seed)
	}
	t.Logf("%d servers, %d requests: %d wrong against evidence, %d wrong with none; %d of %d readable lists read whole",
		servers, s.requests, len(s.wrong), s.hidden, s.whole, s.readable)
	for _, report := range s.wrong[:min(len(s.wrong), 25)] {
		t.Error("wrong:", report)
	}
	if 100*s.whole < 95*s.readable {
		for _, report := range s.short[:min(len(s.short), 25)] {
			t.Error("short:", report)
		}
	}
}
