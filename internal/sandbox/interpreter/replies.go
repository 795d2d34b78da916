package interpreter

import (
	"maps"
	"slices"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// The objects of a reply are ordinary but for one thing: the engine tells us
// when a program looks for a field that one lacks. That gives the checks their
// list of misses. It also lets a large reply be built with only some fields: see prune.go.
const (
	wholeClass = lib.EJS_CLASS_INIT_COUNT + iota
	prunedClass
)

const (
	// maxMembers is the most keys that a record has; more make it a map.
	maxMembers = 256
	maxMisses  = 200
)

// Miss is a read of a field that no object in its place had.
type Miss struct {
	// Source and Op are as the program wrote them.
	Source, Op string
	// Path is the keys from the reply to the object; arrays add nothing to it.
	Path  []string
	Field string
	// Has names the fields that were there, or the first few hundred.
	Has []string
}

// place is where objects stand in the replies of one operation, such as "the
// user of each row".
type place struct {
	id int
	// parent is nil at the root, which has op in place of key.
	parent  *place
	key     string
	op      [2]string
	members map[string]*member
	// first starts the chain of members in the order last seen.
	first *member
	// rest is the one place for the values of a map's later keys.
	rest *place
	// pruned reports that some field has been left out here.
	pruned bool
	shapes []shape
}

type member struct {
	// token is the key as JSON spells it.
	token string
	name  string
	atom  lib.TJSAtom
	// wanted reports that every row is to have it, and leftOut that some row does not.
	wanted, leftOut bool
	next            *member
	inside          *place
	variety         variety
}

// read is a field of the objects in one place.
type read struct {
	place int
	atom  lib.TJSAtom
}

// replies is what is known of the replies to one program.
type replies struct {
	code   string
	needs  *needs
	roots  map[[2]string]*place
	places []*place
	// seen holds every field that a reply had; true if it was ever left out.
	seen   map[read]bool
	misses map[read]string
	// order lists the keys of misses, as they came.
	order []read
	// unwatched is set once the program has ended, and only the trace is being made.
	unwatched bool

	// foldedCode is code in small letters.
	foldedCode   string
	globalFields map[string]*variety
	// late are the values that the observers have not been told of yet.
	late         []Late
	longestField int

	// origins are those of the objects that may lack fields, which each hold their index. The first stands for none.
	origins []origin
	rows    uint32
	early   earlyRows
	// spoilt reports that the program has missed something that was left out, and polls how long ago.
	spoilt bool
	polls  int
}

func newReplies(code string, needs *needs) *replies {
	// Place 0 stands for none.
	return &replies{code: code, needs: needs, places: []*place{nil}, origins: []origin{{}},
		foldedCode: strings.ToLower(code), globalFields: map[string]*variety{},
		roots: map[[2]string]*place{}, seen: map[read]bool{}, misses: map[read]string{}}
}

func (r *replies) newPlace(parent *place, key string) *place {
	p := &place{id: len(r.places), parent: parent, key: key, members: map[string]*member{}}
	r.places = append(r.places, p)
	return p
}

func (r *replies) root(source, op string) *place {
	key := [2]string{source, op}
	if r.roots[key] == nil {
		r.roots[key] = r.newPlace(nil, "")
		r.roots[key].op = key
	}
	return r.roots[key]
}

// inside returns the place of a member's value.
func (r *replies) inside(p *place, m *member) *place {
	switch {
	case m.inside != nil:
	case len(p.members) <= maxMembers:
		m.inside = r.newPlace(p, m.name)
	default:
		if p.rest == nil {
			p.rest = r.newPlace(p, "*")
		}
		m.inside = p.rest
	}
	return m.inside
}

// missed lists the reads of fields that no reply had, then or later.
func (r *replies) missed() []Miss {
	var list []Miss
	for _, key := range r.order {
		if _, had := r.seen[key]; had {
			continue
		}
		p := r.places[key.place]
		miss := Miss{Field: r.misses[key]}
		for _, token := range slices.Sorted(maps.Keys(p.members))[:min(len(p.members), maxMembers)] {
			miss.Has = append(miss.Has, p.members[token].name)
		}
		for ; p.parent != nil; p = p.parent {
			miss.Path = slices.Insert(miss.Path, 0, p.key)
		}
		miss.Source, miss.Op = p.op[0], p.op[1]
		list = append(list, miss)
	}
	return list
}

func (m *machine) defineClasses() {
	object := lib.XJS_GetPrototype(m.tls, m.ctx, lib.XJS_NewObject(m.tls, m.ctx))
	whole := lib.TJSClassExoticMethods{Fget_property: m.pointer(m.onMiss)}
	pruned := whole
	pruned.Fget_own_property, pruned.Fget_own_property_names = m.pointer(m.onLookUp), m.pointer(m.onListing)
	pruned.Fdefine_own_property = m.pointer(m.onDefine)
	for i, hooks := range []lib.TJSClassExoticMethods{whole, pruned} {
		class := lib.TJSClassID(wholeClass + i)
		name, _ := cText(m, "Object")
		lib.XJS_NewClass(m.tls, m.runtime, class, keep(m, lib.TJSClassDef{Fclass_name: name, Fexotic: keep(m, hooks)}))
		lib.XJS_SetClassProto(m.tls, m.ctx, class, lib.XDupValue(m.tls, m.ctx, object))
	}
}

// onMiss finishes the read of a field that the object itself lacks.
func (m *machine) onMiss(tls *libc.TLS, ctx uintptr, object value, atom lib.TJSAtom, receiver value) value {
	m.onLookUp(tls, ctx, 0, object, atom)
	prototype := lib.XJS_GetPrototype(tls, ctx, object)
	result := m.undefined
	if prototype != m.null {
		result = lib.XJS_GetPropertyInternal(tls, ctx, prototype, atom, receiver, 0)
		lib.XFreeValue(tls, ctx, prototype)
	}
	r := m.replies
	key := read{int(lib.XJS_GetOpaque(tls, object, wholeClass)) + int(m.originOf(tls, object).place), atom}
	_, had := r.seen[key]
	if _, noted := r.misses[key]; had || noted || r.unwatched || result != m.undefined {
		return result
	}
	// The engine's own probes (then, toJSON) and keys that came from data are of no interest.
	if name := m.takeText(lib.XJS_AtomToString(tls, ctx, atom)); len(r.order) < maxMisses && r.names(name) {
		key.atom = lib.XJS_DupAtom(tls, ctx, atom)
		r.misses[key], r.order = name, append(r.order, key)
	}
	return result
}

// names reports whether the program's text has name, other than inside a longer one.
func (r *replies) names(name string) bool { return hasName(r.code, name) }

func hasName(code, name string) bool {
	letter := func(i int) bool { return i >= 0 && i < len(code) && 'a' <= code[i]|0x20 && code[i]|0x20 <= 'z' }
	for from := 0; from < len(code); from++ {
		i := strings.Index(code[from:], name)
		if i < 0 {
			break
		}
		if from += i; !letter(from-1) && !letter(from+len(name)) {
			return true
		}
	}
	return false
}
