package auth

import (
	"context"
	"maps"
	"net/netip"
	"sync"
	"time"

	"parley.example/parley/internal/store"
)

// blocks is how many parts a replica draws a shared allowance in. More parts
// cost more queries; fewer strand more of it on a replica that falls idle.
const blocks = 32

// limiter counts each client's requests in windows that start at its first.
// Replicas draw on one counter in the store, so that together they keep the limit.
type limiter struct {
	// kind tells its counters in the store from another limiter's.
	kind     string
	requests int
	window   time.Duration
	// shared is nil where the store is one machine's.
	shared *store.DB

	mu      sync.Mutex
	clients map[netip.Addr]*allowance
	swept   time.Time
}

type allowance struct {
	mu sync.Mutex
	// left is what this replica has in hand, and last says that there is no more to draw.
	left int
	last bool
	ends time.Time
}

func newLimiter(requests int, window time.Duration, db *store.DB) *limiter {
	l := &limiter{requests: requests, window: window, clients: map[netip.Addr]*allowance{}}
	if db.Shared() {
		l.shared = db
	}
	return l
}

// Rate bounds how often each client address does one kind of thing, across replicas.
type Rate struct{ limiter *limiter }

// NewRate returns a Rate of so many times a minute.
func NewRate(kind string, perMinute int, db *store.DB) Rate {
	l := newLimiter(perMinute, time.Minute, db)
	l.kind = kind + " "
	return Rate{l}
}

// Take counts one time, and returns how long the client must wait; 0 lets it go on.
func (r Rate) Take(ctx context.Context, ip netip.Addr) time.Duration {
	return r.limiter.take(ctx, ip, time.Now())
}

// take counts a request, and returns how long its client must wait; 0 lets it in.
func (l *limiter) take(ctx context.Context, ip netip.Addr, now time.Time) time.Duration {
	if l == nil {
		return 0
	}
	if ip.Is6() {
		// One IPv6 client commonly has a whole /64 to choose from.
		ip = netip.PrefixFrom(ip, 64).Masked().Addr()
	}
	a := l.allowance(ip, now)
	a.mu.Lock()
	defer a.mu.Unlock()
	if !now.Before(a.ends) || a.left == 0 && !a.last {
		l.draw(ctx, ip, a, now)
	}
	if a.left == 0 {
		return max(a.ends.Sub(now), time.Millisecond)
	}
	a.left--
	return 0
}

func (l *limiter) draw(ctx context.Context, ip netip.Addr, a *allowance, now time.Time) {
	if l.shared != nil {
		// A client that hangs up must not pass for a store that is down.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		block := max(l.requests/blocks, 1)
		if used, left, err := l.shared.Spend(ctx, l.kind+ip.String(), block, l.window); err == nil {
			a.left, a.last, a.ends = max(block-max(used-l.requests, 0), 0), used >= l.requests, now.Add(left)
			return
		}
	}
	// Alone, or while the store is down, a replica keeps the limit by itself.
	a.left, a.last, a.ends = l.requests, true, now.Add(l.window)
}

func (l *limiter) allowance(ip netip.Addr, now time.Time) *allowance {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.swept) > max(l.window, time.Minute) {
		l.swept = now
		maps.DeleteFunc(l.clients, func(_ netip.Addr, a *allowance) bool {
			if !a.mu.TryLock() {
				return false
			}
			defer a.mu.Unlock()
			return now.After(a.ends)
		})
	}
	a := l.clients[ip]
	if a == nil {
		a = &allowance{}
		l.clients[ip] = a
	}
	return a
}
