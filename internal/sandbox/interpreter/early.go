package interpreter

import (
	"encoding/json"

	lib "modernc.org/libquickjs"
)

// A program that waits for a long list would leave its processor idle, so the rows
// are built while the pages arrive. The program sees none until the reply comes. If
// they turn out not to be that reply's first rows, it starts again without them.

// earlyRows are the rows so far of the reply that is to come next.
type earlyRows struct {
	// builder is nil until some have come.
	builder *builder
	id      int
	// place is theirs, or nil if the program does not name the key that holds them.
	place  *place
	array  value
	length uint32
	halted halt
}

func (m *machine) buildEarly(next *Early, batch []byte) {
	e := &m.replies.early
	if e.halted != 0 {
		return
	}
	defer catch(&e.halted)
	if e.builder == nil {
		e.builder, e.id, e.array = &builder{machine: m}, next.ID, lib.XJS_NewArray(m.tls, m.ctx)
		root := m.rootOf(next.ID)
		e.builder.beginLarge(root)
		e.place = e.builder.descend(root, next.RowsAt)
	}
	if e.place != nil {
		e.builder.data, e.builder.pos = batch, 0
		e.length = e.builder.items(e.array, e.place, len(next.RowsAt))
	}
}

// descend follows keys as building a reply would, and returns nil at one that is left out.
func (b *builder) descend(p *place, keys []string) *place {
	for _, key := range keys {
		token, err := json.Marshal(key)
		must(err)
		m := b.member(p, token)
		if b.prune && !m.wanted {
			return nil
		}
		p, b.field = b.replies.inside(p, m), &m.variety
	}
	return p
}

// areVoid reports whether some rows were built, or half built, that are not the first of this reply.
func (e earlyRows) areVoid(reply *Reply) bool {
	return e.builder != nil && (e.halted != 0 || e.id != reply.ID || !reply.KeepEarly)
}
