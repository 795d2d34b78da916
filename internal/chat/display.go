package chat

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"
)

// eraseBelow clears the screen from the cursor on.
const eraseBelow = "\x1b[J"

// A display draws the line that is being edited. The editor's own drawing takes every
// character for one column, so its cursor drifts among wide characters and accents.
type display struct {
	// label is before the line on the screen already, and width is the screen's.
	label string
	width int
	// line is what is shown, and cursor is a place in it, in bytes.
	line   string
	cursor int
}

// show returns what to write so that the screen has a line, with the cursor at a place in it.
func (d *display) show(line string, cursor int) string {
	var out strings.Builder
	at := d.line[:d.cursor]
	if line != d.line {
		same := sharedStart(d.line, line)
		out.WriteString(d.move(at, line[:same]))
		if same < len(d.line) {
			out.WriteString(eraseBelow)
		}
		out.WriteString(line[same:])
		// A terminal leaves the cursor in the last column until more is written.
		if _, column := d.place(line); column == 0 && same < len(line) {
			out.WriteString("\n")
		}
		at = line
	}
	out.WriteString(d.move(at, line[:cursor]))
	d.line, d.cursor = line, cursor
	return out.String()
}

// leave returns what to write to go below the line. The next one starts empty.
func (d *display) leave(line string) string {
	out := d.show(line, len(line)) + "\n"
	d.line, d.cursor = "", 0
	return out
}

// sharedStart returns the bytes in the whole characters that two texts begin with.
func sharedStart(a, b string) (size int) {
	inA, inB := uniseg.NewGraphemes(a), uniseg.NewGraphemes(b)
	for inA.Next() && inB.Next() && inA.Str() == inB.Str() {
		size += len(inA.Str())
	}
	return size
}

// place returns where the cursor is after the label and some text. A character that does not fit starts a new row.
func (d *display) place(text string) (row, column int) {
	for characters := uniseg.NewGraphemes(d.label + text); characters.Next(); {
		if column+characters.Width() > d.width {
			row, column = row+1, 0
		}
		if column += characters.Width(); column >= d.width {
			row, column = row+1, 0
		}
	}
	return row, column
}

// move returns what takes the cursor from the end of one text to the end of another.
func (d *display) move(from, to string) string {
	if from == to {
		return ""
	}
	fromRow, _ := d.place(from)
	row, column := d.place(to)
	vertical := ""
	if row < fromRow {
		vertical = fmt.Sprintf("\x1b[%dA", fromRow-row)
	} else if row > fromRow {
		vertical = fmt.Sprintf("\x1b[%dB", row-fromRow)
	}
	return vertical + fmt.Sprintf("\x1b[%dG", column+1)
}
