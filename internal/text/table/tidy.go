package table

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"parley.example/parley/internal/catalog"
)

// Tidy undoes what a spreadsheet or a typist did for the eye: space around cells,
// TRUE in capitals, and separators in numbers where the column shows what they
// mean. It takes out notes and totals below the rows, and returns how many.
func (t *Table) Tidy() (footers int) {
	for i := range t.Names {
		for _, row := range t.Rows {
			row[i] = strings.TrimSpace(strings.ReplaceAll(row[i], "\u00a0", " "))
		}
	}
	rows := len(t.Rows)
	t.dropNotes()
	if t.opensWithUnits() {
		t.Rows, t.Titles, rows = t.Rows[1:], t.Titles+1, rows-1
	}
	for i := range t.Names {
		t.respell(i)
	}
	if t.endsInTotals() {
		t.Rows = t.Rows[:len(t.Rows)-1]
	}
	return rows - len(t.Rows)
}

// dropNotes takes out a last block of rows that have only a first cell, of text, where no row above is so bare.
func (t *Table) dropNotes() {
	isNote := func(row []string) bool { return extent(row) == 1 && hasLetter(row[0]) }
	body, block := t.Rows[:t.lastBlock], t.Rows[t.lastBlock:]
	allNotes := !slices.ContainsFunc(block, func(row []string) bool { return !isNote(row) })
	if len(body) > 0 && allNotes && !slices.ContainsFunc(body, isNote) {
		t.Rows = body
	}
}

// opensWithUnits reports whether the first row has only words, and only over columns of numbers.
func (t *Table) opensWithUnits() bool {
	if len(t.Rows) < 3 || t.Rows[0][0] != "" {
		return false
	}
	for i, cell := range t.Rows[0] {
		overWords := slices.ContainsFunc(t.Rows[1:], func(row []string) bool { return hasLetter(row[i]) })
		if cell != "" && (overWords || strings.ContainsAny(cell, "0123456789")) {
			return false
		}
	}
	return true
}

// A spelling is one way of writing a column's values, and how to make them plain.
type spelling struct {
	pattern *regexp.Regexp
	plain   func(string) string
}

var spellings = sync.OnceValue(func() []spelling {
	ungrouped := func(pairs ...string) func(string) string {
		return strings.NewReplacer(append(pairs, " ", "", "\u202f", "", "'", "", "’", "")...).Replace
	}
	const space = ` \x{202f}'’`
	return []spelling{
		{regexp.MustCompile(`^(?i:true|false)$`), strings.ToLower},
		{regexp.MustCompile(`^-?(?:\d+|[1-9]\d{0,2}(?:[,` + space + `]\d{3})+)(?:\.\d+)?(?:E[-+]\d+)?$`), ungrouped(",", "")},
		{regexp.MustCompile(`^-?(?:\d+|[1-9]\d{0,2}(?:[.` + space + `]\d{3})+)(?:,\d+)?(?:E[-+]\d+)?$`), ungrouped(".", "", ",", ".")},
	}
})

// respell makes a column's cells plain, if they can be read in only one way.
// Beside commas, "1.234" has a decimal point. Beside semicolons it may not, and stays text.
func (t *Table) respell(column int) {
	// Whole numbers with no separator are plain in every spelling.
	if !slices.ContainsFunc(t.Rows, func(row []string) bool { return !onlyDigits(row[column]) }) {
		return
	}
	var readings [][]string
	for _, s := range spellings() {
		if reading := t.readAs(column, s); reading != nil && !slices.ContainsFunc(readings, func(r []string) bool { return slices.Equal(r, reading) }) {
			readings = append(readings, reading)
		}
	}
	switch {
	case len(readings) == 1:
		for r, row := range t.Rows {
			row[column] = readings[0][r]
		}
	case len(readings) > 1 && t.Delimiter == ';':
		t.Unclear = append(t.Unclear, t.Names[column])
	}
}

// readAs returns a column's plain cells, or nil unless all of them are so spelt.
func (t *Table) readAs(column int, s spelling) (plain []string) {
	for _, row := range t.Rows {
		cell := row[column]
		if cell != "" && !s.pattern.MatchString(cell) {
			return nil
		}
		if cell = s.plain(cell); typeOf(cell) == catalog.String {
			return nil // It has a leading zero, so it is a code.
		}
		plain = append(plain, cell)
	}
	return plain
}

var totalLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:grand )?(?:totals?|totale|totaal|sum|summe|suma|gesamt\w*|合計|合计|итого):?$`)
})

// endsInTotals reports whether the last row holds the sums of the rows above, and
// shows that this is no chance: by its label, or by holding nothing else.
func (t *Table) endsInTotals() bool {
	if len(t.Rows) < 3 {
		return false
	}
	body, last := t.Rows[:len(t.Rows)-1], t.Rows[len(t.Rows)-1]
	sums := 0
	for i, cell := range last {
		if isSum(body, i, cell) {
			sums++
		}
	}
	labelled := slices.ContainsFunc(last, totalLabel().MatchString)
	bare := sums == filled(last) && last[0] == "" && !slices.ContainsFunc(body, func(row []string) bool { return row[0] == "" })
	return sums > 0 && (labelled || bare)
}

func isSum(rows [][]string, column int, cell string) bool {
	total, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return false
	}
	sum := 0.0
	for _, row := range rows {
		n, _ := strconv.ParseFloat(row[column], 64) // A sum skips what is no number.
		sum += n
	}
	// Each cell may have been rounded to cents.
	return total != 0 && math.Abs(sum-total) <= 0.005*math.Sqrt(float64(len(rows)))
}
