package interpreter

import (
	"embed"
	"errors"
	"fmt"
	"math"
	"strings"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

//go:embed js/*.js
var scripts embed.FS

// value is a counted reference to a JavaScript value. One that is never freed
// lasts only until the next reset.
type value = lib.TJSValue

// machine is one QuickJS runtime. It uses the engine's C interface, because
// the Go wrapper offers neither an allocator nor classes of one's own.
type machine struct {
	tls          *libc.TLS
	runtime, ctx uintptr
	heap         heap
	// driver is the object of functions at the end of js/run.js.
	driver                         value
	undefined, null, yes, no, half value
	// scratch is where text is put for the engine to read.
	scratch     uintptr
	scratchSize int
	// callbacks keeps alive the functions whose addresses the engine holds.
	callbacks []any
	replies   *replies
	zone      Zone
	locales   locales
	// plain is the program's result, if writePlain could write it within maxOutput bytes.
	plain     []byte
	maxOutput int64
	// exact reports that the program has met a long decimal. See decimal.go.
	exact bool
}

// newMachine builds the engine, loads the scripts and saves the result.
func newMachine() *machine {
	m := &machine{tls: libc.NewTLS(), replies: newReplies("", nil)}
	m.heap = heap{region: libc.Xmalloc(m.tls, regionSize), limit: regionSize}
	m.runtime = lib.XJS_NewRuntime2(m.tls, keep(m, lib.TJSMallocFunctions{
		Fjs_malloc:             m.pointer(m.heap.malloc),
		Fjs_free:               m.pointer(m.heap.free),
		Fjs_realloc:            m.pointer(m.heap.realloc),
		Fjs_malloc_usable_size: m.pointer(m.heap.size),
	}), 0)
	lib.XJS_SetGCThreshold(m.tls, m.runtime, 8<<20)
	m.ctx = lib.XJS_NewContext(m.tls, m.runtime)
	m.undefined, _ = m.eval("undefined", "parley")
	m.null, m.yes, m.no, m.half = m.parse("null"), m.parse("true"), m.parse("false"), m.parse("0.5")
	m.defineClasses()
	m.quickenLoops()

	source := readScripts("fault", "values", "lazy", "clock", "locale", "late", "watch", "lists", "ties", "helpers", "run")
	setUp, ok := m.eval("(function (host) {'use strict';"+source+"return driver;})", "parley")
	if !ok {
		must(errors.New(m.text(setUp)))
	}
	m.driver = m.apply(setUp, m.host())
	m.call("warm")
	lib.XJS_SetHostPromiseRejectionTracker(m.tls, m.runtime, m.pointer(m.onRejection), 0)
	lib.XJS_SetInterruptHandler(m.tls, m.runtime, m.pointer(m.onPoll), 0)
	if m.heap.next > regionSize*3/4 {
		must(errors.New("the engine's scripts have outgrown its region"))
	}
	m.heap.save()
	return m
}

func readScripts(names ...string) string {
	var source strings.Builder
	for _, name := range names {
		text, err := scripts.ReadFile("js/" + name + ".js")
		must(err)
		source.Write(text)
	}
	return source.String()
}

// reset puts the engine back as it was before any program ran.
func (m *machine) reset() {
	m.heap.restore()
	m.replies, m.plain = newReplies("", nil), nil
	clear(view(m.scratch, m.scratchSize))
}

// pointer gives a Go function the form of a C function pointer, as the
// translated engine expects it.
func (m *machine) pointer(function any) uintptr {
	m.callbacks = append(m.callbacks, function)
	return (*[2]uintptr)(unsafe.Pointer(&function))[1]
}

// keep copies a C structure to memory that outlives every reset.
func keep[T any](m *machine, structure T) uintptr {
	address := libc.Xmalloc(m.tls, libc.Tsize_t(unsafe.Sizeof(structure)))
	*at[T](address) = structure
	return address
}

// cText copies text, with a final NUL, to a place that the next use overwrites.
func cText[T string | []byte](m *machine, text T) (uintptr, lib.Tsize_t) {
	if len(text) >= m.scratchSize {
		libc.Xfree(m.tls, m.scratch)
		m.scratchSize = len(text) + len(text)/4 + 1
		if m.scratch = libc.Xmalloc(m.tls, libc.Tsize_t(m.scratchSize)); m.scratch == 0 {
			m.scratchSize = 0
			panic(overMemory)
		}
	}
	buffer := view(m.scratch, m.scratchSize)
	buffer[copy(buffer, text)] = 0
	return m.scratch, lib.Tsize_t(len(text))
}

// eval gives the script's value, or what it threw.
func (m *machine) eval(source, file string) (result value, ok bool) {
	text, _ := cText(m, source+"\x00"+file)
	result = lib.XJS_Eval(m.tls, m.ctx, text, lib.Tsize_t(len(source)), text+uintptr(len(source)+1), lib.MJS_EVAL_TYPE_GLOBAL)
	if lib.XJS_HasException(m.tls, m.ctx) != 0 {
		return lib.XJS_GetException(m.tls, m.ctx), false
	}
	return result, true
}

// parse is the engine's JSON.parse, for text that is known to be JSON.
func (m *machine) parse(json string) value {
	text, size := cText(m, json)
	return m.checked(lib.XJS_ParseJSON(m.tls, m.ctx, text, size, text+uintptr(size)))
}

func (m *machine) checked(result value) value {
	if lib.XJS_HasException(m.tls, m.ctx) != 0 {
		must(fmt.Errorf("the engine failed: %s", m.text(lib.XJS_GetException(m.tls, m.ctx))))
	}
	return result
}

// call runs one of the driver's functions, and frees args.
func (m *machine) call(name string, args ...value) value {
	key, _ := cText(m, name)
	return m.apply(lib.XJS_GetPropertyStr(m.tls, m.ctx, m.driver, key), args...)
}

func (m *machine) apply(function value, args ...value) value {
	size := (len(args) + 1) * int(unsafe.Sizeof(function))
	list := m.tls.Alloc(size)
	defer m.tls.Free(size)
	copy(unsafe.Slice(at[value](list), len(args)), args)
	result := lib.XJS_Call(m.tls, m.ctx, function, m.undefined, int32(len(args)), list)
	for _, used := range append(args, function) {
		lib.XFreeValue(m.tls, m.ctx, used)
	}
	return m.checked(result)
}

// drain runs promise reactions until none is left.
func (m *machine) drain() {
	ctx := m.tls.Alloc(8)
	defer m.tls.Free(8)
	for {
		switch state := lib.XJS_ExecutePendingJob(m.tls, m.runtime, ctx); {
		case state == 0:
			return
		case state < 0:
			m.call("fail", lib.XJS_GetException(m.tls, m.ctx))
		}
	}
}

func (m *machine) onRejection(tls *libc.TLS, ctx uintptr, promise, reason value, handled int32, _ uintptr) {
	// With the stack full the driver cannot be called; the error then travels on by itself.
	if tls.StackSlots() < lib.MaxStackSlots-100 && lib.XJS_HasException(tls, ctx) == 0 {
		m.call("rejected", lib.XDupValue(tls, ctx, promise), lib.XDupValue(tls, ctx, reason), m.newInt(int(handled)))
	}
}

// tagOf tells a value's kind from its second half. On 32-bit builds, a float has no one tag.
func tagOf(v value) int {
	return (*[2]int)(unsafe.Pointer(&v))[1]
}

func (m *machine) newInt(n int) value { return lib.XNewInt32(m.tls, m.ctx, int32(n)) }

func (m *machine) newFloat(n float64) value {
	if unsafe.Sizeof(m.half) == 8 {
		// 32-bit builds pack the tag into the number's own bits.
		return m.parse(fmt.Sprint(max(-math.MaxFloat64, min(n, math.MaxFloat64))))
	}
	number := m.half
	*(*float64)(unsafe.Pointer(&number)) = n
	return number
}

func (m *machine) newText(text string) value {
	address, size := cText(m, text)
	return lib.XJS_NewStringLen(m.tls, m.ctx, address, size)
}

func (m *machine) text(v value) string {
	size := m.tls.Alloc(8)
	defer m.tls.Free(8)
	address := lib.XJS_ToCStringLen2(m.tls, m.ctx, size, v, 0)
	if address == 0 {
		return ""
	}
	text := string(view(address, int(*at[lib.Tsize_t](size))))
	lib.XJS_FreeCString(m.tls, m.ctx, address)
	return text
}

// takeText is text, and frees v.
func (m *machine) takeText(v value) string {
	text := m.text(v)
	lib.XFreeValue(m.tls, m.ctx, v)
	return text
}

func (m *machine) number(v value) float64 {
	result := m.tls.Alloc(8)
	defer m.tls.Free(8)
	lib.XJS_ToFloat64(m.tls, m.ctx, result, v)
	return *at[float64](result)
}
