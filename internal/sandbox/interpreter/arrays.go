package interpreter

import (
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// The engine keeps the items of an array with no holes side by side, but reaches them
// through its general calls for members. Filling such an array and stepping through it
// directly saves a fifth of the time that a long list takes.

// dense is what the engine holds of such an array. Its count is 0 for any other array.
type dense struct {
	capacity uint32
	items    uintptr
	count    uint32
}

func denseOf(array value) *dense { return (*dense)(unsafe.Pointer(&structOf(array).Fu)) }

// extend adds values to an array that no program has seen yet, and returns its length.
func (m *machine) extend(array value, values []value) uint32 {
	d := denseOf(array)
	length := d.count + uint32(len(values))
	if length > d.capacity {
		d.capacity = max(length, d.capacity+d.capacity/2)
		d.items = lib.Xjs_realloc(m.tls, m.ctx, d.items, lib.Tsize_t(d.capacity)*lib.Tsize_t(unsafe.Sizeof(array)))
	}
	if len(values) > 0 {
		copy(unsafe.Slice(at[value](d.items), length)[d.count:], values)
	}
	// An array's first member is its length.
	d.count, *at[value](structOf(array).Fprop) = length, m.newInt(int(length))
	return length
}

// nextFunction is the form of an iterator's next method.
type nextFunction = func(tls *libc.TLS, ctx uintptr, iterator value, argc int32, argv, done uintptr, magic int32) value

// quickenLoops puts a short cut before the engine's own step of an array's iterator.
func (m *machine) quickenLoops() {
	method, _ := m.eval("[].values().next", "parley")
	function := (*struct {
		realm uintptr
		next  nextFunction
	})(unsafe.Pointer(&structOf(method).Fu))
	general := function.next
	quick := func(tls *libc.TLS, ctx uintptr, iterator value, argc int32, argv, done uintptr, magic int32) value {
		if state := lib.XJS_GetOpaque(tls, iterator, lib.EJS_CLASS_ARRAY_ITERATOR); state != 0 {
			if item, ok := step(at[lib.TJSArrayIteratorData](state)); ok {
				*at[int32](done) = 0
				return lib.XDupValue(tls, ctx, item)
			}
		}
		return general(tls, ctx, iterator, argc, argv, done, magic)
	}
	*(*uintptr)(unsafe.Pointer(&function.next)) = m.pointer(quick)
}

// step takes an iterator's next item, if it is over the values of a dense array that has one.
func step(it *lib.TJSArrayIteratorData) (item value, ok bool) {
	overValues := it.Fkind == lib.EJS_ITERATOR_KIND_VALUE && tagOf(it.Fobj) == lib.EJS_TAG_OBJECT
	if !overValues || structOf(it.Fobj).Fclass_id != lib.EJS_CLASS_ARRAY || it.Fidx >= denseOf(it.Fobj).count {
		return item, false
	}
	item = *at[value](denseOf(it.Fobj).items + uintptr(it.Fidx)*unsafe.Sizeof(item))
	it.Fidx++
	return item, true
}
