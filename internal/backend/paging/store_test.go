package paging

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/backend/spool"
	"parley.example/parley/internal/text"
)

// long serves 1,200 crates by number, 100 a page, as change makes each page.
func long(change func(page int, rows []any) any) func(call) any {
	return func(c call) any {
		page := c.number("page", 1)
		return change(page, crates((page-1)*100, page*100, 1200))
	}
}

func asItIs(_ int, rows []any) any { return rows }

// Each of these needs the rows of a page in the middle, after they have left memory.
func TestAListOnDiskIsJudgedAsOneInMemory(t *testing.T) {
	onPage := func(n int, change func(rows []any)) func(call) any {
		return long(func(page int, rows []any) any {
			if page == n {
				change(rows)
			}
			return rows
		})
	}
	for _, tt := range []struct {
		name   string
		answer func(call) any
		rows   int
		gap    string
	}{
		{"plain", long(asItIs), 1200, ""},
		{"a row comes again", onPage(10, func(rows []any) { rows[5] = crates(350, 351, 1200)[0] }), 1199, "more than one page"},
		{"two rows share an id", onPage(10, func(rows []any) { rows[5] = object{"id": 351, "code": "other"} }), 1200, ""},
		{"a page comes again", onPage(10, func(rows []any) { copy(rows, crates(300, 400, 1200)) }), 900, "same rows again"},
		{"a row's own list is short", onPage(5, func(rows []any) { rows[9].(object)["lids"] = object{"items": []int{1}, "total_count": 9} }), 1200, `"lids"`},
		{"each page adds up a field, and has records beside it", long(func(page int, rows []any) any {
			for _, row := range rows {
				row.(object)["kilos"] = page
			}
			return object{"items": rows, "total_kilos": page * len(rows), "included": []object{{"bay": page}}}
		}), 1200, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			read := func(disk *spool.Disk) *backend.Response {
				got, err := Read(t.Context(), request(operation("page"), ""), backend.Options{Disk: disk}, (&server{answer: tt.answer}).fetch)
				if err != nil {
					t.Fatal(err)
				}
				if gaps := strings.Join(got.Gaps, " "); got.Rows != tt.rows || !strings.Contains(gaps, tt.gap) || tt.gap == "" && gaps != "" {
					t.Errorf("with disk %v: got %d rows, gaps %q; want %d, %q", disk != nil, got.Rows, gaps, tt.rows, tt.gap)
				}
				return got
			}
			want, got := read(nil), read(eagerDisk(t))
			if got.Stored == nil || string(got.JSON()) != string(want.Data) {
				t.Errorf("got %.200s, stored: %v; want %.200s", got.JSON(), got.Stored != nil, want.Data)
			}
		})
	}
}

func TestAListStopsAtTheLimitOnDiskSpace(t *testing.T) {
	disk := eagerDisk(t)
	disk.Limit = 10_000
	got, err := Read(t.Context(), request(operation("page"), ""), backend.Options{Disk: disk}, (&server{answer: long(asItIs)}).fetch)
	if err != nil || !strings.Contains(strings.Join(got.Gaps, " "), "PARLEY_MEMORY_MB") || int(gjson.GetBytes(got.JSON(), "#").Int()) != got.Rows {
		t.Errorf("got %+v, %v; want the rows so far, and a gap that names the setting", got, err)
	}
}

func TestAListStaysInMemoryWhereNoFileCanBeMade(t *testing.T) {
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, filepath.Join(t.TempDir(), "missing"))
	}
	got, err := Read(t.Context(), request(operation("page"), ""), backend.Options{Disk: eagerDisk(t)}, (&server{answer: long(asItIs)}).fetch)
	if err != nil || got.Gaps != nil || gjson.GetBytes(got.Data, "#").Int() != 1200 {
		t.Errorf("got %d rows, gaps %q, %v; want 1200", got.Rows, got.Gaps, err)
	}
}

func TestFullPagesAreBoundedByRowsAlone(t *testing.T) {
	for _, free := range []bool{true, false} {
		budget := &backend.Budget{MaxRequests: 8, MaxRows: 5000, FreePages: free}
		got, err := Read(t.Context(), request(operation("page"), ""), backend.Options{Budget: budget}, (&server{answer: long(asItIs), budget: budget}).fetch)
		if whole := got.Rows == 1200 && got.Gaps == nil; err != nil || whole != free {
			t.Errorf("with free pages %v: got %d rows, gaps %q, %v", free, got.Rows, got.Gaps, err)
		}
	}
}

func TestAListThatCannotFitIsGivenUpEarly(t *testing.T) {
	budget := &backend.Budget{MaxRequests: 1000, MaxRows: 50_000, FreePages: true}
	upstream := &server{budget: budget, answer: func(c call) any {
		c.header.Set("X-Total-Count", "60000")
		return crates((c.number("page", 1)-1)*100, c.number("page", 1)*100, 60_000)
	}}
	got, err := Read(t.Context(), request(operation("page"), ""), backend.Options{Budget: budget}, upstream.fetch)
	if err != nil || !strings.Contains(strings.Join(got.Gaps, " "), "The list has 60000 rows") || len(upstream.seen) > 130 {
		t.Errorf("got %d rows, gaps %q, %v, in %d requests", got.Rows, got.Gaps, err, len(upstream.seen))
	}
}

func TestShortPagesAreWrittenSeveralAtATime(t *testing.T) {
	const total = 2005
	disk := eagerDisk(t)
	disk.From = 25_000
	upstream := &server{answer: func(c call) any { return crates((c.number("page", 1)-1)*10, c.number("page", 1)*10, total) }}
	got, err := Read(t.Context(), request(operation("page"), ""), backend.Options{Disk: disk}, upstream.fetch)
	if err != nil || got.Stored == nil || got.Gaps != nil || string(got.JSON()) != string(text.JSON(crates(0, total, total))) {
		t.Errorf("got %+v, %v; want all %d rows, stored", got, err, total)
	}
}
