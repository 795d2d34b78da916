package paging

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/backend/spool"
)

// rowSet gathers rows, and notices those that come twice.
type rowSet struct {
	spool.Rows
	// idPath is the field that identifies a row; empty if rows have none.
	idPath string
	// idStart is how a row begins if that field is its first.
	idStart string
	// sharedIDs reports that different rows may have one id, so that only a whole
	// row identifies it. Checked reports that this has been looked into.
	sharedIDs, checked bool
	// alike reports that one page held two equal rows, which are then no fault.
	alike bool
	// dropped counts rows with ids that came again. Echoes counts rows without
	// ids that equal one on an earlier page, and overlaps the pages that begin with one.
	dropped, echoes, overlaps int

	// index is empty for as long as the rows are in order.
	order order
	index index
	seed  maphash.Seed
	// latest is the last look-up: each page is looked up several times.
	latest lookUp
}

func newRowSet() *rowSet { return &rowSet{seed: maphash.MakeSeed()} }

// of yields the rows of a page that the set has taken.
func (s *rowSet) of(p *page) iter.Seq[string] {
	if p.shelved {
		return s.Range(p.place.Start, min(p.place.End, s.Len()))
	}
	return slices.Values(p.rows)
}

func (s *rowSet) equals(other *rowSet) bool {
	next, stop := iter.Pull(other.All())
	defer stop()
	for row := range s.All() {
		if theirs, _ := next(); theirs != row {
			return false
		}
	}
	return s.Len() == other.Len()
}

// sample returns the rows as an array; only some, if they are on disk.
func (s *rowSet) sample() []byte {
	if s.OnDisk() {
		return (&spool.List{Rows: &s.Rows}).Sample()
	}
	return s.AppendArray(nil)
}

func (s *rowSet) key(row string) string {
	if s.byID() {
		if id := leadingID(row, s.idStart); id != "" {
			return id
		}
		if id := gjson.Get(row, s.idPath); id.Type != gjson.Null {
			return id.Raw
		}
	}
	return row
}

// leadingID returns a whole number that follows start at the head of row, or "". It spares most lists a parse of each row.
func leadingID(row, start string) string {
	rest, leads := strings.CutPrefix(row, start)
	if !leads {
		return ""
	}
	for i := range len(rest) {
		if c := rest[i]; c == ',' {
			return rest[:i]
		} else if c < '0' || c > '9' {
			break
		}
	}
	return ""
}

// byID reports whether rows are told apart by an id.
func (s *rowSet) byID() bool { return s.idPath != "" && !s.sharedIDs }

// repeats reports whether a row came on two pages, where that is not usual.
func (s *rowSet) repeats() bool { return !s.alike && s.echoes+s.dropped > 0 }

// shareIDs makes whole rows the keys.
func (s *rowSet) shareIDs() {
	s.sharedIDs = true
	s.indexAll()
}

// twinOf returns a known row that has the id of one of rows, and differs from it.
func (s *rowSet) twinOf(rows []string) (twin string, found bool) {
	if !s.byID() {
		return "", false
	}
	for n, r := range s.lookUp(rows).keyed {
		if r.position >= 0 && s.At(r.position) != rows[n] {
			return s.At(r.position), true
		}
	}
	return "", false
}

func idPathOf(row string) (path string) {
	for key, value := range gjson.Parse(row).ForEach {
		name := fold(key.Str)
		if idField.has(name) && (value.Type == gjson.String || value.Type == gjson.Number) && (path == "" || name == "id") {
			path = gjson.Escape(key.Str)
		}
	}
	return path
}

// add takes a page's rows, less those with an id that it has, and returns how many it took.
func (s *rowSet) add(rows []string) int {
	start := s.Len()
	if start == 0 && len(rows) > 0 {
		s.idPath, s.latest = idPathOf(rows[0]), lookUp{}
		s.idStart = `{"` + s.idPath + `":`
	}
	found := s.lookUp(rows)
	if !found.order.broken {
		s.order = found.order
		s.Append(rows...)
		return len(rows)
	}
	keyed := found.keyed
	for n := range rows {
		slot := s.slot(keyed[n])
		switch i := positionIn(*slot); {
		case i < 0:
		case i >= start && s.At(i) != rows[n]:
			s.shareIDs()
			keyed = s.lookUp(rows).keyed
			slot = s.slot(keyed[n])
		case i >= start:
			s.alike = true
		case s.alike:
		case s.byID():
			s.dropped++
			continue
		default:
			s.echoes++
			s.overlaps += btoi(n == 0)
		}
		s.index.set(slot, keyed[n].hash, s.Len())
		s.Append(rows[n])
	}
	return s.Len() - start
}

// known counts the rows that the set has already, up to the first few that it has not.
func (s *rowSet) known(rows []string) (n int) {
	for at, r := range s.lookUp(rows).keyed {
		if r.position >= 0 {
			n++
		} else if at-n > len(rows)/2 {
			break
		}
	}
	return n
}

// sameAs returns the number of the last page that had just these rows, or -1.
func (s *rowSet) sameAs(rows []string, pages []*page) int {
	// Pages are searched only for a row that has been seen, or a long list would take quadratic time.
	if len(rows) == 0 || !s.has(rows[0]) {
		return -1
	}
	for i, p := range slices.Backward(pages) {
		if p.length() == len(rows) && s.sameKey(p.rows[0], rows[0]) && slices.EqualFunc(slices.Collect(s.of(p)), rows, s.sameKey) {
			return i
		}
	}
	return -1
}

func (s *rowSet) sameKey(a, b string) bool { return a == b || s.key(a) == s.key(b) }
