package spool

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"
)

// drawList returns a list that was built by any mix of steps, and the rows that it must hold.
func drawList(t *rapid.T, disk *Disk) (*List, []string) {
	list := &List{Before: []byte(`{"n":"old","a.b":{"rows":`), After: []byte(`}}`), Path: []string{"a.b", "rows"}, Rows: &Rows{}}
	var want []string
	for range rapid.IntRange(0, 8).Draw(t, "steps") {
		switch rapid.IntRange(0, 3).Draw(t, "step") {
		case 0:
			want = want[:rapid.IntRange(0, len(want)).Draw(t, "kept")]
			list.Rows.Truncate(len(want))
		case 1:
			if err := list.Rows.Flush(disk); err != nil {
				t.Fatal(err)
			}
		default:
			batch := rapid.SampledFrom([]struct{ rows, size int }{{1, 0}, {3, batchSize / 2}, {1, batchSize + 1}, {700, 5}}).Draw(t, "batch")
			for range batch.rows {
				want = append(want, fmt.Sprintf(`[%d,"old%s"]`, len(want), strings.Repeat("x", batch.size)))
				list.Rows.Append(want[len(want)-1])
			}
		}
	}
	return list, want
}

func rowsOf(list *List, value []byte) (rows []string) {
	for _, row := range list.rowsIn(value).ForEach {
		rows = append(rows, row.Raw)
	}
	return rows
}

func TestEveryWayToReadAListGivesItsRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		disk := &Disk{Limit: 1 << 30}
		defer disk.Close()
		list, want := drawList(t, disk)
		whole := string(list.Before) + "[" + strings.Join(want, ",") + "]" + string(list.After)
		var text []byte
		var inParts []string
		for piece := range list.Text() {
			text = append(text, piece...)
		}
		for part := range list.Parts() {
			inParts = append(inParts, rowsOf(list, part)...)
		}
		edited, err := list.Rewrite(func(part []byte) []byte { return bytes.ReplaceAll(part, []byte("old"), []byte("newer")) })
		if err != nil {
			t.Fatal(err)
		}
		sample := rowsOf(list, list.Sample())
		for way, right := range map[string]bool{
			"Bytes":   string(list.Bytes()) == whole,
			"Text":    string(text) == whole,
			"Parts":   slices.Equal(inParts, want),
			"All":     slices.Equal(slices.Collect(list.Rows.All()), want),
			"Rewrite": string(edited.Bytes()) == strings.ReplaceAll(whole, "old", "newer"),
			"Sample":  (len(sample) > 0) == (len(want) > 0) && !slices.ContainsFunc(sample, func(row string) bool { return want[gjson.Get(row, "0").Int()] != row }),
		} {
			if !right {
				t.Errorf("%s does not give the %d rows", way, len(want))
			}
		}
	})
}

func TestFilesAreUnnamedAndALossIsReported(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	disk, rows := &Disk{Limit: 100}, &Rows{}
	rows.Append(`"private"`)
	if err := rows.Flush(disk); err != nil {
		t.Fatal(err)
	}
	if names, err := os.ReadDir(folder); runtime.GOOS != "windows" && len(names) > 0 || err != nil {
		t.Errorf("the folder holds %v, %v; want nothing", names, err)
	}
	if disk.Close(); rows.At(0) != "null" || disk.Err() == nil {
		t.Errorf("after closing, got %s and the error %v", rows.At(0), disk.Err())
	}
}

func TestAChangeToAnyOneRowIsFound(t *testing.T) {
	disk := &Disk{Limit: 1 << 30}
	defer disk.Close()
	list := &List{Rows: &Rows{}}
	for i := range fewRows + 23 {
		list.Rows.Append(fmt.Sprintf("[%d]", i))
		if i == fewRows+15 && list.Rows.Flush(disk) != nil {
			t.Fatal("the rows were not flushed")
		}
	}
	for i := fewRows - 2; i < list.Rows.Len(); i++ {
		old := []byte(list.Rows.At(i))
		edited, err := list.Rewrite(func(part []byte) []byte { return bytes.ReplaceAll(part, old, []byte("[]")) })
		if err != nil || edited.Rows.At(i) != "[]" {
			t.Fatalf("row %d was not changed: %v", i, err)
		}
	}
}
