package interpreter

import (
	"bytes"
	"errors"
	"iter"
	"math"

	lib "modernc.org/libquickjs"
)

const (
	// pruneFrom is the size of reply from which leaving fields out is worth
	// the risk of a second run.
	pruneFrom = 256 << 10
	// maxNesting is what encoding/json accepts.
	maxNesting = 10000
	// memberCost is about what Go needs to remember one distinct key.
	memberCost = 352
	// originCost is what it needs for an object's origin, in a slice that grows.
	originCost = 16
	// mostPending is how many items are added to an array at a time.
	mostPending = 256
	// So many strings are remembered, each of this many bytes at most.
	recentStrings, sharedLength = 2048, 32
)

// builder turns valid JSON into JavaScript values, several times faster than
// the engine's JSON.parse, and with every digit of every number.
type builder struct {
	*machine
	data  []byte
	pos   int
	prune bool
	gap   *gap
	// row is the number of the row that is being built, or 0.
	row uint32
	// field follows the values of the member that is being built. It may be nil.
	field *variety
	// keys and values are the members so far of the objects that are being built, outer ones first.
	keys   []lib.TJSAtom
	values []value
	// pending are likewise the items that their arrays do not hold yet.
	pending []value
	// recent holds short strings by a hash, so that the rows of a large reply share those that they repeat.
	recent *[recentStrings]sharedString
}

// gap is an array whose rows come apart from the rest of a reply.
type gap struct {
	at    int
	begun earlyRows
	rest  iter.Seq[[]byte]
}

// build gives data as a value, whose objects are watched if they have a place.
func (m *machine) build(data []byte, root *place, left *gap) value {
	if len(bytes.TrimSpace(data)) == 0 {
		return m.null
	}
	b := builder{machine: m, data: data, gap: left}
	if len(data) < pruneFrom && left == nil {
		return b.value(root, 0)
	}
	b.beginLarge(root)
	built := b.value(root, 0)
	lib.XJS_SetGCThreshold(m.tls, m.runtime, lib.Tsize_t(min(2*m.heap.used, (m.heap.used+m.heap.limit)/2)))
	return built
}

// beginLarge makes the builder one for a large reply.
func (b *builder) beginLarge(root *place) {
	b.prune, b.recent = root != nil && !b.replies.needs.all, new([recentStrings]sharedString)
	// This one keeps the shape of empty objects in use, as cast needs.
	lib.XJS_NewObject(b.tls, b.ctx)
	// Nothing built here is garbage, so looking for cycles meanwhile is wasted.
	lib.XJS_SetGCThreshold(b.tls, b.runtime, math.MaxUint32)
}

// peek returns the next byte that is not space or a separator.
func (b *builder) peek() byte {
	for ; ; b.pos++ {
		if c := b.data[b.pos]; c > ' ' && c != ',' && c != ':' {
			return c
		}
	}
}

func (b *builder) value(p *place, depth int) value {
	if depth > maxNesting {
		must(errors.New("a reply nests too deeply"))
	}
	switch b.peek() {
	case '{':
		return b.object(p, depth)
	case '[':
		return b.array(p, depth)
	case '"':
		return b.shared(b.note(b.quoted()))
	}
	return b.scalar(b.note(b.word()))
}

func (b *builder) array(p *place, depth int) value {
	left := b.gap
	if left == nil || left.at != b.pos {
		array := lib.XJS_NewArray(b.tls, b.ctx)
		b.items(array, p, depth)
		return array
	}
	data, array := b.data, left.begun.array
	if b.gap = nil; left.begun.length == 0 {
		array = lib.XJS_NewArray(b.tls, b.ctx)
	}
	for batch := range left.rest {
		b.data, b.pos = batch, 0
		b.items(array, p, depth)
	}
	b.data, b.pos = data, left.at+len("[]")
	return array
}

// items adds those of the array at hand to array, and returns its new length.
func (b *builder) items(array value, p *place, depth int) uint32 {
	areRows, prune, outer := b.prune && b.row == 0, b.prune, len(b.pending)
	for b.pos++; b.peek() != ']'; {
		if areRows {
			b.replies.rows++
			b.row = b.replies.rows
			b.prune = !b.replies.needs.rows[b.row]
		}
		built := b.value(p, depth+1)
		if b.pending = append(b.pending, built); len(b.pending)-outer == mostPending {
			b.extend(array, b.pending[outer:])
			b.pending = b.pending[:outer]
		}
	}
	length := b.extend(array, b.pending[outer:])
	b.pending = b.pending[:outer]
	if b.pos++; areRows {
		b.row, b.prune = 0, prune
	}
	return length
}

func (b *builder) object(p *place, depth int) (object value) {
	b.pos++
	if p == nil {
		object = lib.XJS_NewObject(b.tls, b.ctx)
		for b.peek() != '}' {
			token := b.quoted()
			key := b.string(token)
			b.field = b.replies.globalField(token)
			lib.XJS_DefinePropertyValueValue(b.tls, b.ctx, object, key, b.value(nil, depth+1), lib.MJS_PROP_C_W_E)
		}
		b.pos++
		return object
	}
	outer := len(b.keys)
	for expected := &p.first; b.peek() != '}'; {
		m := b.nextMember(p, expected)
		expected = &m.next
		if b.prune && !m.wanted {
			b.leaveOut(p, m)
			continue
		}
		var inside *place
		if c := b.peek(); c == '{' || c == '[' {
			inside = b.replies.inside(p, m)
		}
		b.field = &m.variety
		built := b.value(inside, depth+1)
		b.keys, b.values = append(b.keys, m.atom), append(b.values, built)
	}
	b.pos++
	object = b.newObject(p)
	b.fill(object, p, b.keys[outer:], b.values[outer:])
	b.keys, b.values = b.keys[:outer], b.values[:outer]
	return object
}

func (b *builder) newObject(p *place) value {
	class, mark := int32(wholeClass), p.id
	if b.prune {
		class, mark = prunedClass, len(b.replies.origins)
		b.replies.origins = append(b.replies.origins, origin{int32(p.id), b.row})
		b.heap.charge(originCost)
	}
	object := lib.XJS_NewObjectClass(b.tls, b.ctx, class)
	lib.XJS_SetOpaque(b.tls, object, uintptr(mark))
	return object
}

func (b *builder) fill(object value, p *place, keys []lib.TJSAtom, values []value) {
	if isLarge := b.recent != nil; isLarge {
		if shape := b.shapeFor(p, keys); shape != 0 {
			b.cast(object, shape, values)
			return
		}
	}
	for i, key := range keys {
		lib.XJS_DefinePropertyValue(b.tls, b.ctx, object, key, values[i], lib.MJS_PROP_C_W_E)
	}
}

// nextMember takes a key. Rows mostly repeat their keys in order, which spares a look-up.
func (b *builder) nextMember(p *place, expected **member) *member {
	if m := *expected; m != nil && len(b.data)-b.pos > len(m.token) && string(b.data[b.pos:b.pos+len(m.token)]) == m.token {
		b.pos += len(m.token)
		return m
	}
	*expected = b.member(p, b.quoted())
	return *expected
}

// member returns the member of a place that has this key, as JSON spells it.
func (b *builder) member(p *place, token []byte) *member {
	m := p.members[string(token)]
	if m == nil {
		b.heap.charge(memberCost + 2*len(token))
		key := b.string(token)
		m = &member{token: string(token), atom: lib.XJS_ValueToAtom(b.tls, b.ctx, key)}
		m.name = b.takeText(key)
		m.wanted, m.variety.field = b.replies.wants(m.name), m.name
		p.members[m.token] = m
		if _, had := b.replies.seen[read{p.id, m.atom}]; !had {
			b.replies.seen[read{p.id, m.atom}] = false
		}
	}
	return m
}

func (b *builder) leaveOut(p *place, m *member) {
	if !m.leftOut {
		m.leftOut, p.pruned, b.replies.seen[read{p.id, m.atom}] = true, true, true
	}
	b.skip()
}
