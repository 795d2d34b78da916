package paging

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
)

// Runs of empty pages are read through, this far. A cursor is a promise from
// the server, which may be filtering a long scan; a number is only a guess.
const (
	maxEmptyByCursor = 100
	maxEmptyByNumber = 3
)

// advance returns the request for the page after p. With none, it says on what
// ground the list ends there.
func (w *walk) advance(p *page) (*backend.Request, proof) {
	if w.controls.stated.NoPages {
		return nil, said
	}
	if next := w.pointedTo(p); next != nil && p.more != no {
		return w.follows(p, next)
	}
	if end, over := w.endAt(p); over {
		return nil, end
	}
	told := w.toldEnd(p)
	next := w.nextCounted(p)
	if next == nil && told == open {
		next = w.afterLastRow(p)
	}
	switch {
	case next != nil:
		return next, open
	case w.reached():
		return nil, said
	case p.points(), w.promised(p) && told == open && !w.totalIsSum():
		return nil, open
	case told != open:
		return nil, told
	case w.describesPointer():
		return nil, omitted
	case w.looksFull(p, len(w.controls.cursors) == 0) && !w.totalIsSum():
		return nil, open
	}
	return nil, silent
}

// follows decides whether next, to which p points, is worth asking for.
func (w *walk) follows(p *page, next *backend.Request) (*backend.Request, proof) {
	switch numbered := w.counterIn(next) != nil; {
	case len(p.rows) == 0 && (w.reached() || identity(next) == identity(p.req) && p.more != yes):
		return nil, probed
	case p.weakToken && !p.points() && w.reached() && !w.mayBeFull(p):
		return nil, said
	case numbered && w.empties >= maxEmptyByNumber && p.more != yes:
		return nil, probed
	case numbered && w.empties >= maxEmptyByNumber, w.empties >= maxEmptyByCursor:
		return nil, open
	}
	w.pointed = true
	return next, open
}

// endAt reports whether the walk is over at p, which points nowhere, without a try at a further page.
func (w *walk) endAt(p *page) (end proof, over bool) {
	emptied := len(p.rows) == 0 && (p.more != yes && p.pages <= len(w.pages) || w.reached())
	switch {
	case (emptied || w.empties >= maxEmptyByNumber) && p.points() && !w.reached():
		return open, true
	case emptied && len(w.pages) == 1 && !w.reached():
		return cmp.Or(w.toldEnd(p), silent), true
	case emptied || w.empties >= maxEmptyByNumber:
		return probed, true
	case w.promised(p):
		return open, false
	case w.toldEnd(p) != open:
		return w.toldEnd(p), true
	case w.reached() || p.pages > 0 && w.pageNumber(p) >= p.pages:
		// A total that falls at the end of a full page may be a ceiling on counting.
		return said, !w.looksFull(p, true)
	}
	return silent, w.nested && w.isShort(p)
}

// toldEnd returns the server's own word that p is the last page, or open.
func (w *walk) toldEnd(p *page) proof {
	switch {
	case p.more == no || p.ended:
		return said
	case w.pointed:
		return omitted
	}
	return open
}

// promised reports whether the server has said, in any way, that rows follow p.
func (w *walk) promised(p *page) bool {
	return p.points() || w.owed() || p.pages > len(w.pages)
}

// pointedTo returns the request that p's link or token leads to.
func (w *walk) pointedTo(p *page) *backend.Request {
	if p.link != "" {
		if next := w.follow(p); next != nil {
			return next
		}
	}
	if !p.token.Exists() || p.weakToken && p.ended && p.more != yes {
		return nil
	}
	if lead := w.controls.lead; lead != nil && lead.to != nil {
		return lead.to.with(p.req, p.token.Result)
	}
	if c := w.controlFor(p); c != nil {
		return c.with(p.req, p.token.Result)
	}
	return nil
}

// controlFor finds the input that takes p's token.
func (w *walk) controlFor(p *page) *control {
	name := stem(p.token.name)
	for _, c := range w.controls.all {
		if name != "" && stem(c.name) == name && (c.role.moves() || !c.given && name != "id" && name != "key") {
			return c
		}
	}
	_, numeric := count(p.token.Result)
	counter, cursors := w.controls.counter, w.controls.cursors
	switch {
	case numeric && counter != nil && w.fitsCounter(p, name):
		return counter
	case len(cursors) > 0:
		return cursors[max(slices.IndexFunc(cursors, func(c *control) bool { return !lastIDParam.has(c.name) }), 0)]
	case counter != nil && !numeric && counter.schema.Type == catalog.String:
		return counter
	case counter != nil || p.token.path == nil:
		return nil
	}
	// The description has no place for it, so the likeliest name is tried.
	if key := withoutNext(p.token.key()); key != "" {
		return guess(p.req, key)
	} else if numeric {
		return guess(p.req, "page")
	}
	return guess(p.req, "cursor")
}

// fitsCounter reports whether p's token, a number with that name, is meant for the counter.
func (w *walk) fitsCounter(p *page, name string) bool {
	if strings.Contains(name, "page") && !strings.Contains(name, "token") && !strings.Contains(name, "cursor") {
		return w.controls.counter.role == countsPages
	}
	return len(w.controls.cursors) == 0 && !p.weakToken
}

// stem is a folded name without its "next".
func stem(name string) string { return strings.Replace(name, "next", "", 1) }

// withoutNext turns next_key or nextKey into key.
func withoutNext(key string) string {
	if len(key) < len("next") || !strings.EqualFold(key[:4], "next") {
		return key
	}
	key = strings.TrimLeft(key[4:], "_-")
	return strings.ToLower(key[:min(1, len(key))]) + key[min(1, len(key)):]
}

// counter returns the input that counts pages or rows: the one described, the
// one that links have used, or the one that the first page echoes.
func (w *walk) counter(p *page) *control {
	if c := cmp.Or(w.controls.counter, w.counterIn(p.req)); c != nil {
		return c
	}
	if echo := w.pages[0].position; echo.path != nil && len(w.controls.cursors) == 0 {
		key := echo.path[len(echo.path)-1]
		if strings.HasPrefix(echo.name, "current") {
			key = "page"
		}
		return guess(p.req, key)
	}
	return nil
}

// counterIn returns the counter that req is placed by, if no cursor places it.
func (w *walk) counterIn(req *backend.Request) (counter *control) {
	candidates := slices.Clone(w.controls.all)
	for key := range decodedPairs(req.URL) {
		if !slices.ContainsFunc(candidates, func(c *control) bool { return c.key == key }) {
			candidates = append(candidates, queryControl(key))
		}
	}
	for _, c := range candidates {
		if !c.role.moves() || c.get(req) == "" || c.given && c.role == takesCursor {
			continue
		}
		if _, numeric := c.number(req); !numeric || c.role == takesCursor {
			return nil
		}
		counter = cmp.Or(counter, c)
	}
	return counter
}

// nextCounted returns the request for the next page by number or offset.
func (w *walk) nextCounted(p *page) *backend.Request {
	c := w.counter(p)
	if c == nil {
		return nil
	}
	at, placed := c.number(p.req)
	if !placed && (c.get(p.req) != "" || len(w.pages) > 1) {
		return nil
	}
	if !placed {
		// Where pages may count from 0 or 1, page 1 is asked for: it is either new or the first again.
		at, _ = c.start()
		if echo, ok := count(p.position.Result); ok && echo <= 1 && pageParam.has(p.position.name) == (c.role == countsPages) {
			at = echo
		}
		if c.role == countsRows && w.rowsFromOne {
			at = 1
		}
	}
	if c.role == countsPages {
		return c.withNumber(w.atCappedSize(p), at+1)
	}
	if len(p.rows) == 0 {
		return nil
	}
	return c.withNumber(p.req, at+len(p.rows))
}

// pageNumber returns p's number, counting from 1 unless it is known to do otherwise.
func (w *walk) pageNumber(p *page) int {
	if n, ok := count(p.position.Result); ok && pageParam.has(p.position.name) {
		return min(n, len(w.pages))
	}
	return len(w.pages)
}

// afterLastRow returns the request for what follows the last row of p.
func (w *walk) afterLastRow(p *page) *backend.Request {
	if len(p.rows) == 0 {
		return nil
	}
	if lead := w.controls.lead; lead != nil {
		return lead.fromRow(p)
	}
	row := gjson.Parse(p.rows[len(p.rows)-1])
	for _, c := range w.controls.cursors {
		if value := w.valueFor(c, row); value.Exists() {
			return c.with(p.req, value)
		}
	}
	return nil
}

// valueFor returns the value of a row that the cursor c takes, if it has one.
func (w *walk) valueFor(c *control, row gjson.Result) gjson.Result {
	for _, key := range []string{"cursor", "paging_token", c.key} {
		if own := row.Get(gjson.Escape(key)); own.String() != "" {
			return own
		}
	}
	if sorted := row.Get("sort"); c.name == "searchafter" && sorted.IsArray() {
		return sorted
	}
	if id := row.Get(w.rows.idPath); (lastIDParam.has(c.name) || aboutID.has(c.about)) && w.rows.idPath != "" && id.String() != "" {
		return id
	}
	return gjson.Result{}
}

// describesPointer reports whether the description gives replies a field for
// the next page, whose absence then marks the end.
func (w *walk) describesPointer() bool {
	var holds func(schema *catalog.Schema, depth int) bool
	holds = func(schema *catalog.Schema, depth int) bool {
		for field := range schema.AllFields() {
			name := fold(field.Name)
			if nextField.has(name) || tokenField.has(name) || depth < 2 && metaField.has(name) && holds(field.Schema, depth+1) {
				return true
			}
		}
		return false
	}
	return holds(w.req.Op.Detail().Response, 0)
}
