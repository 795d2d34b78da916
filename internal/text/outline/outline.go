// Package outline checks that a reply is JSON, and in that same pass finds its rows.
// Every byte of a list goes through it, so it is written for speed.
package outline

import "slices"

const (
	// maxNesting is what encoding/json accepts.
	maxNesting = 10000
	// maxKeys bounds the keys that are noted.
	maxKeys = 1000
	// invalid is given in place of a position.
	invalid = -1
)

// Outline describes a JSON value's longest array that is inside no other.
type Outline struct {
	// Start and End are where it stands. End is 0 if the value has no array.
	Start, End int
	// Items are where each of its items stands.
	Items []Span
	// Nests reports that some array in the value has another somewhere inside it.
	Nests bool
	// Keys are those that stand anywhere inside an array, some more than once. ManyKeys reports that there were more.
	Keys     []Key
	ManyKeys bool
}

// Span is a part of the text.
type Span struct{ Start, End int }

// Key is the key of an object's member, quotes included.
type Key struct {
	Span
	// Own reports that the object is itself an item of an outermost array.
	Own bool
}

type scanner struct {
	Outline
	data []byte
	// itemDepth is how deep the items of the outermost array stand, while inside one; else 0.
	itemDepth int
	// spare is room for the items of the next outermost array.
	spare []Span
	// noted holds keys by a hash of their text.
	noted [512]keyNumber
	// labels holds, by a hash of a place in an object, the label that last stood there.
	labels [512]label
}

// Of returns the outline of data, or nil if [encoding/json.Valid] would refuse it.
func Of(data []byte) *Outline {
	s := scanner{data: data}
	if end := s.value(skipSpace(data, 0), 0, 0); end == invalid || skipSpace(data, end) != len(data) {
		return nil
	}
	found := s.Outline
	return &found
}

// value returns the end of the value that starts at i, inside so many others, the nearest key above it being under.
func (s *scanner) value(i, depth int, under keyNumber) int {
	if i >= len(s.data) {
		return invalid
	}
	switch s.data[i] {
	case '"':
		return stringEnd(s.data, i)
	case '{':
		return s.object(i, depth+1, under)
	case '[':
		return s.array(i, depth+1, under)
	case 't':
		return wordEnd(s.data, i, "true")
	case 'f':
		return wordEnd(s.data, i, "false")
	case 'n':
		return wordEnd(s.data, i, "null")
	}
	return numberEnd(s.data, i)
}

func (s *scanner) object(i, depth int, under keyNumber) int {
	if depth > maxNesting {
		return invalid
	}
	data := s.data
	at := place{first: true, own: depth == s.itemDepth+1}
	var key keyNumber
	for i++; i != invalid; at.first = false {
		// Rows mostly repeat their labels, and one that was read before is checked and noted already.
		known := &s.labels[(uint32(under)<<16|uint32(key))*0x9E3779B1>>23]
		if known.place == at && known.standsAt(data, i) {
			i, key = i+int(known.size), known.key
		} else if next := skipSpace(data, i); has(data, next, '}') {
			return next + 1
		} else if i, key = s.label(i, at, known); i == invalid {
			break
		}
		if has(data, i, '"') {
			i = stringEnd(data, i)
		} else {
			i = s.value(skipSpace(data, i), depth, key)
		}
	}
	return invalid
}

func (s *scanner) array(start, depth int, under keyNumber) int {
	if s.itemDepth > 0 {
		s.Nests = true
		return s.items(start, depth, under, nil)
	}
	items := s.spare[:0]
	s.itemDepth = depth
	end := s.items(start, depth, under, &items)
	if s.itemDepth = 0; end-start > s.End-s.Start {
		s.Start, s.End, s.Items, items = start, end, items, s.Items
	}
	s.spare = items
	return end
}

// items reads an array, and notes where its items stand if spans is set.
func (s *scanner) items(i, depth int, under keyNumber, spans *[]Span) int {
	data := s.data
	if i = skipSpace(data, i+1); depth > maxNesting {
		return invalid
	} else if has(data, i, ']') {
		return i + 1
	}
	for {
		end := s.value(i, depth, under)
		if end == invalid {
			return invalid
		}
		if spans != nil {
			if len(*spans) == cap(*spans) {
				// Room is made for as many more as would fill the text.
				*spans = slices.Grow(*spans, 1+min((len(data)-end)/(end-i), 1024+len(*spans)))
			}
			*spans = append(*spans, Span{i, end})
		}
		if i = skipSpace(data, end); has(data, i, ']') {
			return i + 1
		} else if !has(data, i, ',') {
			return invalid
		}
		i = skipSpace(data, i+1)
	}
}
