package spool

import "iter"

// Feed lets one reader follow a list while its pages are still arriving. The finished
// list may turn out to begin otherwise, so the reader must then ask [Feed.Stands].
type Feed struct {
	// latest holds the last offer that the reader has not taken.
	latest chan offer
	// file is where the reader's rows came from.
	file *file
}

// Batch is some rows of a list.
type Batch struct {
	// Path is the keys that lead to the list's rows.
	Path []string
	// JSON is an array of Count rows.
	JSON  []byte
	Count int
}

type offer struct {
	rows Rows
	path []string
}

// NewFeed returns a feed that has been offered nothing.
func NewFeed() *Feed { return &Feed{latest: make(chan offer, 1)} }

// Offer shows the reader the rows that are on disk by now. It never waits, and does nothing to a nil Feed.
func (f *Feed) Offer(rows *Rows, path []string) {
	if f == nil {
		return
	}
	select {
	case <-f.latest:
	default:
	}
	select {
	case f.latest <- offer{Rows{disk: rows.disk, file: rows.file, ends: rows.ends}, path}:
	default:
	}
}

// Follow yields the rows from the first, each batch in place of the last. It ends once
// done is closed, or when rows that were offered are taken back.
func (f *Feed) Follow(done <-chan struct{}) iter.Seq[Batch] {
	return func(yield func(Batch) bool) {
		var buffer []byte
		given := 0
		for {
			var next offer
			select {
			case next = <-f.latest:
			case <-done:
				return
			}
			rows := &next.rows
			if f.file != nil && f.file != rows.file {
				return
			}
			for f.file = rows.file; given < rows.Len(); {
				to := rows.batchEnd(given, batchSize)
				buffer = rows.appendArray(buffer[:0], given, to)
				// This comes after the reading, which may have met rows that were half written over.
				if f.file.cut.Load() {
					return
				}
				batch := Batch{Path: next.path, JSON: buffer, Count: to - given}
				if given = to; !yield(batch) {
					return
				}
			}
		}
	}
}

// Stands reports whether the finished list begins with the rows that the reader has had. It is false for a nil Feed.
func (f *Feed) Stands(list *List) bool {
	return f != nil && f.file != nil && f.file == list.Rows.file && !f.file.cut.Load()
}
