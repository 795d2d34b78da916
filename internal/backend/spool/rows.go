package spool

import (
	"iter"
	"slices"
	"sort"
)

// batchSize is about how many bytes are read at a time: few enough to stay in the processor's cache.
const batchSize = 256 << 10

// Rows is a sequence of JSON values, the earlier of which may be on disk. The zero value
// is empty. It is safe for concurrent reading.
type Rows struct {
	disk *Disk
	// file holds each row after a comma, and ends says where each stops.
	file *file
	ends []int64
	// recent are the rows that follow, in memory.
	recent []string
	buffer []byte
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.ends) + len(r.recent) }

// OnDisk reports whether any row is on disk.
func (r *Rows) OnDisk() bool { return len(r.ends) > 0 }

// Append adds rows, in memory.
func (r *Rows) Append(rows ...string) { r.recent = append(r.recent, rows...) }

// Truncate keeps only the first n rows.
func (r *Rows) Truncate(n int) {
	r.recent = r.recent[:max(n-len(r.ends), 0)]
	if n < len(r.ends) {
		// A [Feed] may still be reading the ends, and must learn that the file will be written over.
		r.ends = slices.Clip(r.ends[:n])
		r.file.cut.Store(true)
	}
}

// Flush moves the rows that are in memory to disk. If it fails, they stay where they are.
func (r *Rows) Flush(disk *Disk) (err error) {
	if r.file == nil {
		if r.file, err = disk.create(); err != nil {
			return err
		}
		r.disk = disk
	}
	kept := len(r.ends)
	at := r.start(kept)
	if cap(r.ends) < r.Len() {
		// Append would grow it by only a quarter, and copy a long list's many times over.
		r.ends = slices.Grow(r.ends, r.Len())
	}
	r.buffer = r.buffer[:0]
	for i, row := range r.recent {
		r.buffer = append(append(r.buffer, ','), row...)
		r.ends = append(r.ends, at+int64(len(r.buffer)))
		if len(r.buffer) < batchSize && i < len(r.recent)-1 {
			continue
		}
		if err := disk.write(r.file, r.buffer, at); err != nil {
			r.ends = r.ends[:kept]
			return err
		}
		at, r.buffer = at+int64(len(r.buffer)), r.buffer[:0]
	}
	clear(r.recent)
	r.recent = r.recent[:0]
	return nil
}

// start is where in the file the comma before row i stands.
func (r *Rows) start(i int) int64 {
	if i == 0 {
		return 0
	}
	return r.ends[i-1]
}

// size is the bytes of all rows, with a comma for each.
func (r *Rows) size() int {
	size := int(r.start(len(r.ends)))
	for _, row := range r.recent {
		size += len(row) + 1
	}
	return size
}

// appendRange adds the rows from one index up to another, each after a comma.
// Rows that cannot be read are left out; see [Disk.Err].
func (r *Rows) appendRange(out []byte, from, to int) []byte {
	if stored := min(to, len(r.ends)); from < stored {
		size := int(r.ends[stored-1] - r.start(from))
		out = slices.Grow(out, size)
		if r.disk.read(r.file, out[len(out):len(out)+size], r.start(from)) {
			out = out[:len(out)+size]
		}
	}
	for _, row := range r.recent[max(from-len(r.ends), 0):max(to-len(r.ends), 0)] {
		out = append(append(out, ','), row...)
	}
	return out
}

// appendArray adds those rows as a JSON array.
func (r *Rows) appendArray(out []byte, from, to int) []byte {
	open := len(out)
	if out = r.appendRange(out, from, to); len(out) == open {
		return append(out, "[]"...)
	}
	out[open] = '['
	return append(out, ']')
}

// AppendArray adds all the rows to out, as a JSON array.
func (r *Rows) AppendArray(out []byte) []byte {
	return r.appendArray(slices.Grow(out, r.size()+len("[]")), 0, r.Len())
}

// batchEnd returns the index after the rows that begin at from and take about size bytes: one row at least.
func (r *Rows) batchEnd(from, size int) int {
	if from >= len(r.ends) {
		return r.Len()
	}
	limit := r.start(from) + int64(size)
	return from + max(1, sort.Search(len(r.ends)-from, func(n int) bool { return r.ends[from+n] > limit }))
}

// At returns row i.
func (r *Rows) At(i int) string {
	if i >= len(r.ends) {
		return r.recent[i-len(r.ends)]
	}
	if row := r.appendRange(nil, i, i+1); len(row) > 0 {
		return string(row[1:])
	}
	return "null"
}

// All yields each row.
func (r *Rows) All() iter.Seq[string] { return r.Range(0, r.Len()) }

// Range yields the rows from one index up to another.
func (r *Rows) Range(from, to int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := from; i < to; {
			for _, row := range r.batch(i, min(r.batchEnd(i, batchSize), to)) {
				if i++; !yield(row) {
					return
				}
			}
		}
	}
}

// batch returns rows that are all on disk, or all in memory.
func (r *Rows) batch(from, to int) []string {
	if from >= len(r.ends) {
		return r.recent[from-len(r.ends) : to-len(r.ends)]
	}
	text, offset := string(r.appendRange(nil, from, to)), r.start(from)
	rows := slices.Repeat([]string{"null"}, to-from)
	for i := from; i < to && text != ""; i++ {
		rows[i-from] = text[r.start(i)+1-offset : r.ends[i]-offset]
	}
	return rows
}
