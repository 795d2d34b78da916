package paging

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sort"
)

// lookUp is what a set knew of some rows.
type lookUp struct {
	rows []string
	// among is the number of rows that the set had.
	among int
	// order is the set's, were the rows to follow. If it holds they are all new, and keyed is empty.
	order order
	keyed []keyedRow
}

type keyedRow struct {
	key  string
	hash uint32
	// position is where the last row with that key is, or -1.
	position int
}

// lookUp finds rows in the set. What it returns holds until it is next called.
func (s *rowSet) lookUp(rows []string) *lookUp {
	found := &s.latest
	if len(rows) > 0 && len(rows) == len(found.rows) && &rows[0] == &found.rows[0] && found.among == s.Len() {
		return found
	}
	next := s.order
	for i := 0; i < len(rows) && !next.broken; i++ {
		next.take(s.key(rows[i]))
	}
	keyed := found.keyed[:0]
	if next.broken {
		if !s.order.broken {
			s.indexAll()
		}
		keyed = s.withKeys(keyed, rows)
		for i := range keyed {
			keyed[i].position = positionIn(*s.slot(keyed[i]))
		}
	}
	*found = lookUp{rows, s.Len(), next, keyed}
	return found
}

// has reports whether the set has a row with that one's key.
func (s *rowSet) has(row string) bool {
	if s.order.broken {
		return positionIn(*s.slot(s.withKey(row))) >= 0
	}
	if next := s.order; next.take(s.key(row)) {
		return false
	}
	_, found := sort.Find(s.Len(), func(i int) int { return compareKeys(s.key(row), s.key(s.At(i))) * cmp.Or(s.order.direction, 1) })
	return found
}

// indexAll gives up the order, and makes the index anew.
func (s *rowSet) indexAll() {
	const batch = 1000
	s.order, s.index, s.latest = order{broken: true}, index{}, lookUp{}
	var keyed []keyedRow
	for from := 0; from < s.Len(); from += batch {
		keyed = s.withKeys(keyed[:0], slices.Collect(s.Range(from, min(from+batch, s.Len()))))
		for i, r := range keyed {
			s.index.set(s.slot(r), r.hash, from+i)
		}
	}
}

func (s *rowSet) withKey(row string) keyedRow {
	key := s.key(row)
	return keyedRow{key: key, hash: uint32(maphash.String(s.seed, key))} //nolint:gosec // Any bits will do.
}

// withKeys fills keyed, which is empty, and readies the index for those rows.
func (s *rowSet) withKeys(keyed []keyedRow, rows []string) []keyedRow {
	for _, row := range rows {
		keyed = append(keyed, s.withKey(row))
	}
	s.index.expect(keyed)
	return keyed
}

func (s *rowSet) slot(r keyedRow) *uint64 {
	return s.index.find(r.hash, func(i int) bool { return i < s.Len() && s.key(s.At(i)) == r.key })
}
