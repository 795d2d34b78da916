package spool

import (
	"bytes"
	"errors"
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/text"
)

// A head or a sample holds so many rows, unless they take more bytes than this.
const fewRows, fewBytes = 1000, 4 << 20

// mostShares bounds the processors that read one list at once.
const mostShares = 4

// List is a JSON value whose rows are on disk. It can be read any number
// of times, also concurrently, until its [Disk] is closed.
type List struct {
	// Before and After are the text around the array of Rows, to which the keys of Path lead.
	Before, After []byte
	Path          []string
	Rows          *Rows
}

// Size returns about the length of the whole value.
func (l *List) Size() int { return len(l.Before) + l.Rows.size() + len("[]") + len(l.After) }

// Bytes returns the whole value.
func (l *List) Bytes() []byte { return l.upTo(make([]byte, 0, l.Size()), l.Rows.Len()) }

// Head returns the value with only its first rows.
func (l *List) Head() []byte { return l.upTo(nil, l.headEnd()) }

func (l *List) headEnd() int { return min(fewRows, l.Rows.batchEnd(0, fewBytes)) }

func (l *List) upTo(out []byte, n int) []byte {
	return append(l.Rows.appendArray(append(out, l.Before...), 0, n), l.After...)
}

// Sample returns the value with rows from all along the list, in their order, and the same each time.
func (l *List) Sample() []byte {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // The choice must repeat.
	total := l.Rows.Len()
	n := min(total, fewRows, max(1, fewBytes/(l.Rows.size()/max(total, 1)+1)))
	var some Rows
	for i := range n {
		from, to := i*total/n, (i+1)*total/n
		some.Append(l.Rows.At(from + random.IntN(to-from)))
	}
	return append(some.AppendArray(slices.Clone(l.Before)), l.After...)
}

// Batches yields the rows from an index on, as one JSON array after another. Each is overwritten by the next.
func (l *List) Batches(from int) iter.Seq[[]byte] { return l.batches(from, l.Rows.Len(), nil, nil) }

func (l *List) batches(from, end int, before, after []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var out []byte
		for from := from; from < end; {
			to := min(l.Rows.batchEnd(from, batchSize), end)
			if out = append(l.Rows.appendArray(append(out[:0], before...), from, to), after...); !yield(out) {
				return
			}
			from = to
		}
	}
}

// Parts yields JSON values that between them hold all of the list's, each in its place: the
// head, and then further rows with only the keys that lead to them. Each is overwritten by the next.
func (l *List) Parts() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if yield(l.Head()) {
			l.parts(l.headEnd(), l.Rows.Len())(yield)
		}
	}
}

// parts yields the rows from one index up to another, with only the keys that lead to them.
func (l *List) parts(from, to int) iter.Seq[[]byte] {
	var before, after []byte
	for _, key := range l.Path {
		before, after = append(append(append(before, '{'), text.JSON(key)...), ':'), append(after, '}')
	}
	return l.batches(from, to, before, after)
}

// Text yields the whole value, piece by piece. No piece ends inside a row, and each is overwritten by the next.
func (l *List) Text() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		separator := byte('[')
		if !yield(l.Before) {
			return
		}
		for batch := range l.Batches(0) {
			if batch[0], separator = separator, ','; !yield(batch[:len(batch)-1]) {
				return
			}
		}
		if separator == '[' && !yield([]byte("[")) {
			return
		}
		yield(append([]byte("]"), l.After...))
	}
}

// Rewrite returns the list with edit applied to it, part by part; l itself if that changes nothing.
// Edit is given valid JSON, and must keep its shape. It returns its argument if it has nothing to change,
// and must be safe for concurrent use.
func (l *List) Rewrite(edit func([]byte) []byte) (*List, error) {
	if !l.changedBy(edit) {
		return l, nil
	}
	envelope := edit(l.upTo(nil, 0))
	hole := l.rowsIn(envelope)
	if hole.Raw != "[]" {
		return nil, errors.New("the key that holds a list's rows was changed")
	}
	edited := &List{Before: envelope[:hole.Index], After: envelope[hole.Index+len(hole.Raw):], Path: l.Path, Rows: &Rows{}}
	for part := range l.Parts() {
		for _, row := range l.rowsIn(edit(part)).ForEach {
			edited.Rows.Append(row.Raw)
		}
		if !l.Rows.OnDisk() {
			continue
		}
		if err := edited.Rows.Flush(l.Rows.disk); err != nil {
			return nil, err
		}
	}
	return edited, nil
}

// changedBy tries edit on every part, on a few processors at once.
func (l *List) changedBy(edit func([]byte) []byte) bool {
	var changed atomic.Bool
	var running sync.WaitGroup
	try := func(part []byte) bool {
		if !bytes.Equal(edit(part), part) {
			changed.Store(true)
		}
		return !changed.Load()
	}
	from, shares := l.headEnd(), min(runtime.GOMAXPROCS(0), mostShares)
	rest := l.Rows.Len() - from
	for i := range shares {
		running.Go(func() { l.parts(from+i*rest/shares, from+(i+1)*rest/shares)(try) })
	}
	try(l.Head())
	running.Wait()
	return changed.Load()
}

func (l *List) rowsIn(value []byte) gjson.Result {
	rows := gjson.ParseBytes(value)
	for _, key := range l.Path {
		rows = rows.Get(gjson.Escape(key))
	}
	return rows
}
