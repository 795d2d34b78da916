package outline

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// writer draws JSON whose objects mostly repeat a few labels, and records the keys that it puts inside arrays.
type writer struct {
	*rapid.T
	space string
	keys  map[noted]bool
}

type noted struct {
	name string
	own  bool
}

func (w writer) gap() string {
	return rapid.SampledFrom([]string{w.space, w.space, w.space, w.space, w.space, " "}).Draw(w.T, "space")
}

// value draws one that lies so deep in an outermost array, whose items are at 1; 0 is outside any.
func (w writer) value(room, inside int) string {
	kind := rapid.IntRange(0, 3).Draw(w.T, "kind")
	if kind == 0 || room == 0 {
		return rapid.SampledFrom([]string{`0`, `-1.5e3`, `null`, `""`, `"a"`, `"!\" #"`, `"some longer text, \u00e9 ünïcödé ] [ \\"`}).Draw(w.T, "scalar")
	}
	parts := make([]string, rapid.IntRange(0, 4).Draw(w.T, "length"))
	for i := range parts {
		if kind == 1 {
			parts[i] = w.gap() + w.value(room-1, inside+1)
			continue
		}
		key, deeper := rapid.SampledFrom([]string{`"a"`, `"a"`, `"ab"`, `""`, `"a\":"`}).Draw(w.T, "key"), 0
		if inside > 0 {
			w.keys[noted{key, inside == 1}], deeper = true, inside+1
		}
		parts[i] = w.gap() + key + ":" + w.gap() + w.value(room-1, deeper)
	}
	if kind == 1 {
		return "[" + strings.Join(parts, ",") + w.gap() + "]"
	}
	return "{" + strings.Join(parts, ",") + w.gap() + "}"
}

func TestRowsThatRepeatTheirKeysAreReadAsAnyOthers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := writer{t, rapid.SampledFrom([]string{"", " ", "\r\n\t"}).Draw(t, "usual space"), map[noted]bool{}}
		first, second := w.value(3, 1), w.value(3, 1)
		rows := []string{first, second, first, second}
		text := "[" + strings.Join(rows, ",") + "]"
		got := Of([]byte(text))
		if got == nil {
			t.Errorf("%s was refused", text)
			return
		}
		keys := map[noted]bool{}
		for _, key := range got.Keys {
			keys[noted{text[key.Start:key.End], key.Own}] = true
		}
		isRow := func(item Span, row string) bool { return text[item.Start:item.End] == row }
		if !maps.Equal(keys, w.keys) || !slices.EqualFunc(got.Items, rows, isRow) {
			t.Fatalf("%s: got keys %v, items %v; want %v", text, keys, got.Items, w.keys)
		}
		// Some bytes of the rows that come again are spoilt in each way.
		from := rapid.IntRange(len(text)/2, len(text)-1).Draw(t, "from")
		for at := from; at < min(from+20, len(text)); at++ {
			texts := []string{text[:at], text[:at] + text[at+1:]}
			for _, c := range []string{",", `"`, "}", ":", `\`, "\n"} {
				texts = append(texts, text[:at]+c+text[at:], text[:at]+c+text[at+1:])
			}
			for _, spoilt := range texts {
				if got, want := Of([]byte(spoilt)) != nil, json.Valid([]byte(spoilt)); got != want {
					t.Fatalf("%q: got %v, want %v", spoilt, got, want)
				}
			}
		}
	})
}

func TestALabelDoesOnlyInItsOwnKindOfPlace(t *testing.T) {
	// Past the most keys that are noted, all share one number, and so one label.
	many := "[{"
	for i := range maxKeys {
		many += `"` + strings.Repeat("k", i+1) + `":0,`
	}
	many += `"z":0},`
	for _, rows := range []string{`{"a":1,"b":2},{,"b":2}]`, `{"a":1},{"a":1"a":1}]`} {
		if Of([]byte(many+rows)) != nil {
			t.Errorf("%s was accepted", rows)
		}
	}
}

func TestEachByteIsJudgedAtEachPlaceInAString(t *testing.T) {
	for at := range 34 {
		for c := range 256 {
			for _, fill := range []string{"!", "]", "\xff"} {
				text := []byte(`"` + strings.Repeat(fill, 34) + `"`)
				text[1+at] = byte(c)
				if got, want := Of(text) != nil, json.Valid(text); got != want {
					t.Fatalf("%q: got %v, want %v", text, got, want)
				}
			}
		}
	}
}
