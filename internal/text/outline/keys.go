package outline

import "math"

// keyNumber is one more than a key's position in Keys, or 0 for none.
type keyNumber uint16

// A label is all the text before a member's value, from the end of the last value or
// from the brace: the comma, the key, the colon, and the space around them.
type label struct {
	start, size int32
	key         keyNumber
	place
}

// place is what must be the same of two members for one's label to do for the other.
type place struct{ first, own bool }

func (l *label) standsAt(data []byte, i int) bool {
	end := i + int(l.size)
	return l.size > 0 && end <= len(data) && string(data[i:end]) == string(data[l.start:l.start+l.size])
}

// label reads the label at start. Inside an array it notes the key, and keeps the label in keep.
func (s *scanner) label(start int, at place, keep *label) (end int, key keyNumber) {
	data := s.data
	i := skipSpace(data, start)
	if !at.first {
		if !has(data, i, ',') {
			return invalid, 0
		}
		i = skipSpace(data, i+1)
	}
	if !has(data, i, '"') {
		return invalid, 0
	}
	name := Span{i, stringEnd(data, i)}
	if name.End == invalid {
		return invalid, 0
	}
	if i = skipSpace(data, name.End); !has(data, i, ':') {
		return invalid, 0
	}
	if end = skipSpace(data, i+1); s.itemDepth == 0 {
		return end, 0
	}
	key = s.note(Key{name, at.own})
	if end <= math.MaxInt32 {
		*keep = label{int32(start), int32(end - start), key, at} //nolint:gosec // They fit.
	}
	return end, key
}

// note adds a key, unless it is found to be there already.
func (s *scanner) note(key Key) keyNumber {
	name := s.data[key.Start:key.End]
	n := len(name)
	hash := (uint32(name[1]) | uint32(name[n/2])<<8 | uint32(name[n/4])<<16 | uint32(name[n-2])<<24 + uint32(n)*251) * 0x9E3779B1 //nolint:gosec // Any bits will do.
	// A few places are tried, so that two keys with one hash do not keep pushing each other out.
	var slot *keyNumber
	for try := range uint32(8) {
		if slot = &s.noted[(hash>>23+try)%uint32(len(s.noted))]; *slot == 0 {
			break
		}
		if known := s.Keys[*slot-1]; known.Own == key.Own && string(s.data[known.Start:known.End]) == string(name) {
			return *slot
		}
	}
	if s.ManyKeys = len(s.Keys) == maxKeys; s.ManyKeys {
		return 0
	}
	s.Keys = append(s.Keys, key)
	*slot = keyNumber(len(s.Keys)) //nolint:gosec // At most maxKeys.
	return *slot
}
