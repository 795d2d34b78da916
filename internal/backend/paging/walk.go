package paging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/text/outline"
)

// maxBytes bounds what one list holds in memory, where no budget does.
const maxBytes = 256 << 20

// proof is the ground on which a list is taken to end.
type proof int

const (
	// open: there is none, and rows may follow.
	open proof = iota
	// silent: no way on was found, and the page does not look full.
	silent
	// omitted: the server names next pages, and named none.
	omitted
	// said: the server's flag, empty pointer or total.
	said
	// probed: a further page was empty.
	probed
)

// walk is one reading of a list, from its first page on.
type walk struct {
	*reader
	pages []*page
	rows  *rowSet
	// bytes is the size of the pages in memory, shelf the first page that
	// may yet leave it, and unwritten the size of those whose rows are not on disk.
	bytes, shelf, unwritten int
	// total is the server's count of rows, or -1.
	total int
	// empties counts the latest pages that brought nothing new.
	empties int
	// pointed reports that the server has been naming each next page.
	pointed bool
	asked   map[string]bool
	ahead   ahead

	end proof
	// counted reports that the total stands for the rows.
	counted bool
	// cut reports that the caller's limit left rows unread.
	cut bool
	// stuck reports that there was no way past a page that may not be the last.
	stuck bool
	// refused reports that the server would not take the request for a next page.
	refused bool
	// shifted reports that the server's total changed on the way.
	shifted bool
	// gap says why the walk stopped short, and capped why it may have.
	gap, capped string
}

func (r *reader) newWalk(first *page) *walk {
	return &walk{reader: r, rows: newRowSet(), total: first.total, asked: map[string]bool{}}
}

// walkFrom reads from first to the end of the list, or as far as it can.
func (r *reader) walkFrom(ctx context.Context, first *page) (*walk, error) {
	w := r.newWalk(first)
	w.ahead.pending, w.ahead.idle = map[string]func() (*page, error){}, make(chan func())
	ctx, cancel := context.WithCancel(ctx)
	defer w.ahead.finish()
	defer cancel()
	for p := first; p != nil && w.take(p); {
		var err error
		if p, err = w.after(ctx, p); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// take adds a page, and reports whether more are wanted.
func (w *walk) take(p *page) bool {
	before := w.rows.Len()
	w.pages, w.bytes, w.unwritten = append(w.pages, p), w.bytes+len(p.body), w.unwritten+len(p.body)
	w.asked[identity(p.req)] = true
	if w.empties++; w.rows.add(p.rows) > 0 {
		w.empties = 0
	}
	if w.rows.Len()-before == len(p.rows) {
		p.place = outline.Span{Start: before, End: w.rows.Len()}
	}
	if len(w.pages) > 1 {
		w.opts.Budget.Paged(w.rows.Len() - before)
	}
	w.checkTotal(p, before)
	if limit := w.opts.Limit; limit > 0 && (w.rows.Len() > limit || w.rows.Len() == limit && w.surelyGoesOn(p)) {
		w.rows.Truncate(limit)
		w.cut = true
	}
	if err := cmp.Or(w.charge(), w.store()); err != nil {
		w.gap = fmt.Sprintf("Only the first %d rows were read. %v", w.rows.Len(), err)
	}
	w.opts.Budget.Listed(len(w.pages), w.rows.Len())
	if w.opts.Progress != nil {
		w.opts.Progress(len(w.pages), w.rows.Len(), w.total)
	}
	return !w.cut && w.gap == ""
}

func (w *walk) surelyGoesOn(p *page) bool {
	return p.more == yes || w.owed() && w.pages[0].sureTotal() || w.first > 0 && p.points()
}

// charge takes the new rows from the budget. A second reading pays only for what the first did not.
func (w *walk) charge() error {
	if w.opts.Count || w.rows.Len() <= w.charged {
		return nil
	}
	got, err := w.opts.Budget.Rows(w.rows.Len() - w.charged)
	w.charged += got
	w.rows.Truncate(w.charged)
	if err == nil && w.opts.Limit == 0 && w.pages[0].plainTotal {
		err = w.opts.Budget.Hopeless(len(w.pages), w.total)
	}
	return err
}

// after returns the page that follows p, or nil where the walk ends.
func (w *walk) after(ctx context.Context, p *page) (*page, error) {
	next, end := w.advance(p)
	switch {
	case next == nil && end == open:
		w.stick(p, "gives no way to ask for the rest")
		return nil, nil
	case next == nil:
		w.end = end
		return nil, nil
	}
	id := identity(next)
	if w.asked[id] && !p.scrollsTo(next) {
		if w.end = said; !w.reached() {
			w.stick(p, "leads back to a page that was already read")
		}
		return nil, nil
	}
	q, err := w.get(ctx, next, id)
	if err != nil || q.body == "null" {
		if w.goesOnAfter(ctx, p, next, err) {
			w.gap = fmt.Sprintf("Only %s were read: page %d is missing, and the list goes on after it.", w.share(), len(w.pages)+1)
			return nil, nil
		}
	}
	if err != nil {
		return nil, w.failed(p, next, err)
	}
	if q.lacksRows() {
		w.gap = fmt.Sprintf("Only the first %d rows were read: page %d holds an error, or something other than rows.", w.rows.Len(), len(w.pages)+1)
		return nil, nil
	}
	return w.ifNew(ctx, p, q)
}

// scrollsTo reports whether p's cursor stays the same while its rows move on.
func (p *page) scrollsTo(next *backend.Request) bool {
	return p.link == "" && p.token.Exists() && identity(next) == identity(p.req)
}

// ifNew returns q, which came after p, unless it only repeats rows.
func (w *walk) ifNew(ctx context.Context, p, q *page) (*page, error) {
	if lead := w.controls.lead; lead != nil && lead.rowField != "" {
		q.rows = lead.withoutAnchor(p, q.rows)
	}
	w.checkIDs(ctx, q)
	same := w.rows.sameAs(q.rows, w.pages)
	known := 0
	if !w.rows.alike {
		known = w.rows.known(q.rows)
	}
	switch {
	case w.isFirstAgain(p, q) && (same >= 0 || 2*known > len(q.rows)):
		// Pages count from 1.
		p.req = q.req
		w.asked[identity(q.req)] = true
		return w.after(ctx, p)
	case same >= 0 && w.rows.alike && w.promised(p):
		// Where rows are often equal, two pages may be.
	case same >= 0, known > 0 && known == len(q.rows) && w.rows.byID() && !w.promised(p):
		w.repeated(ctx, p, same)
		return nil, nil
	}
	return q, nil
}

// checkIDs finds out what it means that q has a known id on a row that differs.
// If the earlier row is still where it was, they are two rows; if not, it moved or was edited.
func (w *walk) checkIDs(ctx context.Context, q *page) {
	twin, found := w.rows.twinOf(q.rows)
	if !found || w.rows.checked {
		return
	}
	w.rows.checked = true
	at := slices.IndexFunc(w.pages, func(p *page) bool { return slices.Contains(slices.Collect(w.rows.of(p)), twin) })
	if at < 0 {
		return
	}
	if again, err := w.page(ctx, w.pages[at].req, w.like()); err == nil && slices.Contains(again.rows, twin) {
		w.rows.shareIDs()
	}
}

// goesOnAfter looks for rows beyond a missing page that follows p. Some servers
// end their lists with a refusal or a null, and others give one by mishap.
func (w *walk) goesOnAfter(ctx context.Context, p *page, missing *backend.Request, err error) bool {
	counter := w.counterIn(missing)
	mayBeLast := w.mayBeFull(p) || len(w.pages) == 1
	if err != nil && !mayMarkEnd(err) || counter == nil || w.reached() || w.promised(p) || !mayBeLast {
		return false
	}
	at, _ := counter.number(missing)
	step := 1
	if counter.role == countsRows {
		step = len(p.rows)
	}
	beyond, err := w.page(ctx, counter.withNumber(missing, at+step), w.like())
	return err == nil && len(beyond.rows) > 0 && w.rows.sameAs(beyond.rows, w.pages) < 0
}

// mayMarkEnd reports whether err is one that servers give for a page past the last.
func mayMarkEnd(err error) bool {
	failure, ok := errors.AsType[*backend.Error](err)
	return ok && (failure.Kind == backend.Rejected || failure.Status == http.StatusNotFound)
}

func (w *walk) isFirstAgain(p, q *page) bool {
	counter := w.counter(q)
	if len(w.pages) > 1 || counter == nil || counter.role != countsPages {
		return false
	}
	before, _ := counter.number(p.req)
	now, _ := counter.number(q.req)
	return before == 0 && now == 1
}

// repeated judges a server that answered with rows that it had given already:
// those of the page numbered same, if that is not -1.
func (w *walk) repeated(ctx context.Context, p *page, same int) {
	asked, isAsked := w.controls.size.number(p.req)
	switch only := len(w.pages) == 1; {
	case w.reached():
		w.end = said
	case w.promised(p):
		w.stick(p, "gave the same rows again when asked for more")
	case !only && (same == len(w.pages)-1 || !w.looksFull(p, true)):
		// Past its end, the list gives its last page again.
		w.end = probed
	case only && (isAsked && len(p.rows) > asked || !w.mayBeFull(p)):
		w.end = silent
	case only && w.movesAtAll(ctx, p), w.total == w.rows.Len() && !w.looksFull(p, false):
		w.end = probed
	default:
		w.stick(p, "gave the same rows again when asked for more")
	}
}

// failed judges the request for the page after p, which did not succeed.
func (w *walk) failed(p *page, next *backend.Request, err error) error {
	failure, ok := errors.AsType[*backend.Error](err)
	if !ok || failure.Kind == backend.Refused {
		return err
	}
	// A number may run past the end. A token that the server gave after a full page may not.
	absent := failure.Status == http.StatusNotFound || failure.Status == http.StatusRequestedRangeNotSatisfiable
	guessed := w.counterIn(next) != nil || !p.token.Exists()
	pastEnd := absent && guessed || mayMarkEnd(err) && (!w.mayBeFull(p) && (guessed || len(w.pages) > 1) || w.total == w.rows.Len())
	w.refused = mayMarkEnd(err)
	if w.reached() && (pastEnd || !p.points()) || pastEnd && !w.promised(p) {
		if w.end = silent; absent {
			w.end = probed
		}
		return nil
	}
	w.gap = fmt.Sprintf("Only %s were read, because page %d failed. %s", w.share(), len(w.pages)+1, failure.Message)
	return nil
}

func (w *walk) stick(p *page, why string) {
	w.stuck, w.end = true, open
	claim := "there may be more, since the last page was full, and the server"
	if w.promised(p) {
		claim = "the server says that there are more, but"
	}
	w.gap = fmt.Sprintf("Only %s were read: %s %s.", w.share(), claim, why)
}

func (w *walk) share() string {
	if w.total > w.rows.Len() {
		return fmt.Sprintf("%d of %d rows", w.rows.Len(), w.total)
	}
	return fmt.Sprintf("%d rows", w.rows.Len())
}

// like returns a page that shows where the rows are.
func (w *walk) like() *page {
	if i := slices.IndexFunc(w.pages, func(p *page) bool { return len(p.rows) > 0 }); i >= 0 {
		return w.pages[i]
	}
	return nil
}

func (w *walk) last() *page { return w.pages[len(w.pages)-1] }
