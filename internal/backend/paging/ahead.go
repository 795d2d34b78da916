package paging

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"parley.example/parley/internal/backend"
)

const (
	// window bounds the pages that are asked for at once, where a total says that they exist.
	window = 20
	// blindWindow does so where nothing says how many there are. All but one may be wasted.
	blindWindow = 9
	// aheadBytes bounds the size of the pages that are under way, if that leaves at least fewAhead.
	aheadBytes, fewAhead = 16 << 20, 3
)

// ahead fetches pages before their turn. It changes only when a page is asked
// for, never which pages make up the list.
type ahead struct {
	pending map[string]func() (*page, error)
	// wrong reports that the server led elsewhere than was foreseen.
	wrong bool
	// sawEnd reports that some page was short or failed, so none is sought beyond it.
	sawEnd  atomic.Bool
	running sync.WaitGroup
	// idle hands a page to a goroutine that has fetched one before, and so has the deep stack that it takes.
	idle chan func()
	// ballast is held once the rows are on disk.
	ballast *ballast
}

// run does job in the background. Its goroutine then waits for another, until ctx ends.
func (a *ahead) run(ctx context.Context, job func()) {
	select {
	case a.idle <- job:
		return
	default:
	}
	a.running.Go(func() {
		for {
			job()
			select {
			case job = <-a.idle:
			case <-ctx.Done():
				return
			}
		}
	})
}

// finish waits for the pages under way, whose context has ended.
func (a *ahead) finish() {
	a.running.Wait()
	a.ballast = nil
}

// get returns the page for req, which has that identity, and starts on those that will follow it.
func (w *walk) get(ctx context.Context, req *backend.Request, id string) (*page, error) {
	wait, started := w.ahead.pending[id]
	delete(w.ahead.pending, id)
	w.ahead.wrong = w.ahead.wrong || !started && len(w.ahead.pending) > 0
	counter, step := w.stride(req)
	readsAhead := counter != nil && !w.ahead.wrong && !w.nested
	if !started && !readsAhead && !w.rows.OnDisk() {
		return w.page(ctx, req, w.like())
	}
	if !started {
		wait = w.start(ctx, req)
	}
	if readsAhead {
		at, _ := counter.number(req)
		// A later page must not take the last request from an earlier one.
		most := min(w.worthAsking(counter, at), w.opts.Budget.RequestsLeft()-1, max(fewAhead, aheadBytes/len(w.pages[0].body)))
		for n := len(w.ahead.pending) + 1; n < most; n++ {
			later := counter.withNumber(req, at+n*step)
			w.ahead.pending[identity(later)] = w.start(ctx, later)
		}
	}
	if !w.rows.OnDisk() {
		return wait()
	}
	if w.ahead.ballast == nil && len(w.pages[0].body) < heavyPage {
		w.ahead.ballast = sharedBallast()
	}
	if w.worthWriting(w.unwritten) {
		_ = w.flush() // If it fails, it is tried again with the next page, and reported.
	}
	p, err := wait()
	if err == nil && counter == nil {
		w.startAfter(ctx, p, id)
	}
	return p, err
}

// startAfter asks for the page that p points to, so that it comes while p's rows are checked and
// stored. If p proves to end the walk, that is one request wasted on a long list.
func (w *walk) startAfter(ctx context.Context, p *page, id string) {
	mayEnd := w.opts.Limit > 0 || len(p.rows) == 0 || !p.points() || w.opts.Budget.RequestsLeft() < 2
	if mayEnd || w.ahead.wrong {
		return
	}
	next := w.pointedTo(p)
	if next == nil {
		return
	}
	// A cursor that stays the same moves on with each request, so it is asked only in its turn.
	if nextID := identity(next); nextID != id && !w.asked[nextID] && w.ahead.pending[nextID] == nil {
		w.ahead.pending[nextID] = w.start(ctx, next)
	}
}

func (w *walk) start(ctx context.Context, req *backend.Request) func() (*page, error) {
	var (
		p    *page
		err  error
		like = w.like()
		done = make(chan struct{})
	)
	w.ahead.run(ctx, func() {
		defer close(done)
		if p, err = w.page(ctx, req, like); err != nil || len(p.rows) < len(like.rows) {
			w.ahead.sawEnd.Store(true)
		}
	})
	return func() (*page, error) {
		<-done
		return p, err
	}
}

// stride returns the counter that places the pages from next on, and how far
// apart they are. The counter is nil if that is not known.
func (w *walk) stride(next *backend.Request) (counter *control, step int) {
	size := len(w.pages[0].rows)
	if counter = w.counterIn(next); counter == nil || size == 0 {
		return nil, 0
	}
	if counter.role == countsPages {
		return counter, 1
	}
	if at, _ := counter.number(next); at != len(w.pages)*size && at != len(w.pages)*size+1 {
		return nil, 0
	}
	return counter, size
}

// worthAsking returns how many pages to have under way, from the next on, which is at that position.
func (w *walk) worthAsking(counter *control, at int) int {
	first, read := w.pages[0], len(w.pages)
	size := len(first.rows)
	total := first.pages * size
	if w.total >= 0 && (first.sureTotal() || size >= 10) {
		total = w.total
	}
	left := func(rows int) int { return (w.wanted(rows)+size-1)/size - read }
	if total > 0 {
		return min(left(total), window)
	}
	if w.ahead.sawEnd.Load() {
		return 1
	}
	// The longer a list has been, the likelier it is to go on, and a short one wastes nothing.
	most := min(read-1, blindWindow)
	if read == 1 && at == 1 && counter.role == countsPages && w.mayBeFull(first) {
		// Page 1 may prove to be the first again.
		most = 2
	}
	return min(most, left(math.MaxInt32))
}
