package paging

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// drawPages returns pages whose ids mostly rise, or mostly fall. None has an id twice.
func drawPages(t *rapid.T) [][]string {
	form := rapid.SampledFrom([]string{`{"id":%d,"a":0}`, `{"a":0, "id": "x%d"}`}).Draw(t, "form")
	id, step := rapid.SampledFrom([]int{-5, 1, 95}).Draw(t, "start"), rapid.SampledFrom([]int{2, -2}).Draw(t, "step")
	pages := make([][]string, rapid.IntRange(1, 8).Draw(t, "pages"))
	for i := range pages {
		for range rapid.IntRange(1, 4).Draw(t, "rows") {
			if id += step; rapid.IntRange(0, 15).Draw(t, "strays") == 7 {
				id -= step * rapid.IntRange(1, 12).Draw(t, "back") / 2
			}
			if row := fmt.Sprintf(form, id); !slices.Contains(pages[i], row) {
				pages[i] = append(pages[i], row)
			}
		}
	}
	return pages
}

// The set is held against a plain list of rows, while they are in order and after.
func TestARepeatedRowIsNoticedInAnyOrder(t *testing.T) {
	disk := eagerDisk(t)
	rapid.Check(t, func(t *rapid.T) {
		set, want := newRowSet(), []string{}
		for _, rows := range drawPages(t) {
			fresh := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return slices.Contains(want, row) })
			if got := slices.DeleteFunc(slices.Clone(rows), set.has); !slices.Equal(got, fresh) {
				t.Fatalf("%s after %s: got %s as new", rows, want, got)
			}
			if allKnown := set.known(rows) == len(rows); allKnown != (len(fresh) == 0) {
				t.Fatalf("%s after %s: got all known %v", rows, want, allKnown)
			}
			set.add(rows)
			if want = append(want, fresh...); !slices.Equal(slices.Collect(set.All()), want) {
				t.Fatalf("got %s; want %s", slices.Collect(set.All()), want)
			}
			if rapid.Bool().Draw(t, "flushes") && set.Flush(disk) != nil {
				t.Fatal("the rows were not flushed")
			}
		}
	})
}

func TestALongOrderThatBreaksIsIndexedWhole(t *testing.T) {
	set, row := newRowSet(), func(id int) string { return fmt.Sprintf(`{"id":%d,"a":0}`, id) }
	var rows []string
	for id := range 2500 {
		rows = append(rows, row(id))
	}
	if set.add(rows); set.index.used > 0 {
		t.Error("rows in order were indexed")
	}
	if took := set.add(append(slices.Clone(rows), row(2500))); took != 1 || set.dropped != len(rows) {
		t.Errorf("took %d rows and dropped %d; want 1 and %d", took, set.dropped, len(rows))
	}
}
