package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/llm"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/text"
)

const (
	// retryAfter is how long a kept source that would not load is left alone.
	retryAfter = 15 * time.Second
	// rereadAfter is how long a kept source's description is taken to be unchanged.
	rereadAfter = 5 * time.Minute
	// freshenWait bounds [Engine.Freshen].
	freshenWait = 15 * time.Second
)

// opened is a source that one or more snapshots hold, or the reason that it would not load.
type opened struct {
	*source.Source
	config    source.Config
	err       error
	snapshots atomic.Int32
	// loaded is set on a stand-in for a source that is still loading, and closed once next is there.
	loaded chan struct{}
	// reads is what [opened.likelyReads] found.
	reads     []string
	readsOnce sync.Once

	mu sync.Mutex
	// due is when to open it again; zero for never.
	due time.Time
	// stopRenewal is set while it is being opened again, and next once that gave something new.
	stopRenewal context.CancelFunc
	next        *opened
	// renewal is closed once the last attempt to open it again has ended.
	renewal chan struct{}
}

// reopen returns the present snapshot's source if its config is unchanged, and otherwise opens it.
func (e *Engine) reopen(ctx context.Context, config source.Config, model llm.Model) *opened {
	// One that was just added, or was working, is likely to load.
	doubtful := e.snapshot == nil
	if e.snapshot != nil {
		for _, s := range e.snapshot.sources {
			if s.config.Name != config.Name {
				continue
			}
			if text.Digest(s.config) == text.Digest(config) {
				return s.latest()
			}
			doubtful = s.err != nil
		}
	}
	if doubtful && e.mayLoadLate(config) {
		return e.openPatiently(config, model)
	}
	return e.openNow(ctx, config, model)
}

func (e *Engine) openNow(ctx context.Context, config source.Config, model llm.Model) *opened {
	s := &opened{config: config}
	// A server that has moved is news, and its credentials stay behind.
	if s.Source, s.err = e.open(ctx, config, model); s.err == nil && (len(e.options.Sources) > 0 || s.Moved()) {
		e.warnOfFlaws(s.Source)
	}
	s.schedule()
	return s
}

func (s *opened) latest() *opened {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.next
	if s.next = nil; next != nil {
		return next
	}
	return s
}

func (s *opened) schedule() {
	switch {
	case s.err != nil:
		s.due = time.Now().Add(retryAfter)
	case s.config.Content == nil && s.Catalog.Kind != catalog.MCP:
		s.due = time.Now().Add(rereadAfter)
	}
}

// renewed reports whether one of snap's kept sources has a newer version ready. It
// starts to open those that are due, in the background, so that no question waits for a slow server.
func (e *Engine) renewed(snap *snapshot) (ready bool) {
	if len(e.options.Sources) > 0 && e.parent == nil {
		return false
	}
	now := time.Now()
	for _, s := range snap.sources {
		s.mu.Lock()
		ready = ready || s.next != nil
		if s.next == nil && s.stopRenewal == nil && !s.due.IsZero() && now.After(s.due) {
			var ctx context.Context
			ctx, s.stopRenewal = context.WithCancel(context.Background())
			s.renewal = make(chan struct{})
			go e.renew(ctx, s, snap.agent.Models.Generator)
		}
		s.mu.Unlock()
	}
	return ready
}

// renew keeps what s has unless opening it again gives another description.
func (e *Engine) renew(ctx context.Context, s *opened, model llm.Model) {
	next, config := &opened{config: s.config}, s.config
	if s.err == nil {
		config.Origins = s.Config.Origins
	}
	next.Source, next.err = e.open(ctx, config, model)
	s.mu.Lock()
	defer s.mu.Unlock()
	if next.err == nil && ctx.Err() == nil && (s.err != nil || next.Catalog.Hash != s.Catalog.Hash) {
		next.schedule()
		s.next = next
	} else {
		next.close()
	}
	s.stopRenewal = nil
	s.schedule()
	close(s.renewal)
}

// Freshen waits a while for those of some sources that are due to be read again. It is for work that nobody
// waits on, and that may be the only use for hours: that would otherwise see them as they were the time before.
func (e *Engine) Freshen(ctx context.Context, names []string) {
	snap, err := e.acquireWhole(ctx)
	if err != nil {
		return // The work itself says why.
	}
	defer snap.release()
	ctx, cancel := context.WithTimeout(ctx, freshenWait)
	defer cancel()
	for _, s := range snap.sources {
		s.mu.Lock()
		renewal := s.renewal
		s.mu.Unlock()
		if renewal != nil && slices.Contains(names, s.config.Name) {
			select {
			case <-renewal:
			case <-ctx.Done():
			}
		}
	}
}

// release closes s once no snapshot holds it.
func (s *opened) release() {
	if s.snapshots.Add(-1) > 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopRenewal != nil {
		s.stopRenewal()
	}
	if s.next != nil {
		s.next.close()
	}
	s.close()
}

func (s *opened) close() {
	if s.err == nil {
		_ = s.Close() // Nothing is lost if a connection closes badly.
	}
}

func (e *Engine) open(ctx context.Context, config source.Config, model llm.Model) (*source.Source, error) {
	// A description that a model reads serves everyone, so whoever asked first does not pay for it.
	return source.Open(guard.WithAsker(ctx, guard.Operator), config, e.sourceOptions(model))
}

func (e *Engine) sourceOptions(model llm.Model) source.Options {
	cache, _ := e.env.CacheDir()
	return source.Options{Env: e.env, CacheDir: cache, Lean: e.lean.Load(), Redactor: e.redactor, Model: model, Tokens: e.tokensOf, Exact: e.parent != nil}
}

// maxWarnings is how many of a description's flaws are logged; Sources has them all.
const maxWarnings = 5

// warnOfFlaws logs what loading left out. A kept source's flaws are logged when it is added, not on every use.
func (e *Engine) warnOfFlaws(s *source.Source) {
	warnings := s.Catalog.Warnings
	if len(e.options.Sources) > 0 && s.Config.FoundFrom != "" {
		e.warn("%s: using %s, found from the address; name that to skip the search", s.Config.Name, source.Shown(s.Config.Location))
	}
	for _, warning := range warnings[:min(len(warnings), maxWarnings)] {
		e.warn("%s: %s", s.Config.Name, warning)
	}
	if len(warnings) > maxWarnings {
		e.warn("%s: and %d more such flaws", s.Config.Name, len(warnings)-maxWarnings)
	}
}
