package interpreter

import (
	"bufio"
	"iter"
	"math"
	"os"
	"time"
)

// line is the child's connection to its parent.
type line struct {
	in *bufio.Reader
	// unwatch waits until in is free to be read.
	unwatch func()
	buffer  []byte
}

// watch reads ahead while a long step runs: the pipe closes when the parent
// dies, and that must end a child that is in an endless loop too. A short step is
// spared the second thread.
func (l *line) watch() {
	done := make(chan struct{})
	timer := time.AfterFunc(20*time.Millisecond, func() {
		if _, err := l.in.Peek(1); err != nil {
			os.Exit(0)
		}
		close(done)
	})
	l.unwatch = func() {
		if !timer.Stop() {
			<-done
		}
	}
}

// rows asks for the rows that were left out of a reply, and yields them as one JSON
// array after another, each in place of the last. The child keeps none of the text,
// and asks again each time that the program starts again.
func (l *line) rows(wanted Wanted) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		must(Write(os.Stdout, Report{WantsRows: &wanted}, nil))
		l.unwatch()
		batch := l.batch()
		// Also when the program is halted, the rest must be taken off the line.
		defer func() {
			for len(batch) > 0 {
				batch = l.batch()
			}
			l.watch()
		}()
		for len(batch) > 0 && yield(batch) {
			batch = l.batch()
		}
	}
}

// batch is empty after the last.
func (l *line) batch() []byte {
	_, batch, err := readInto(&l.buffer, l.in, math.MaxInt)
	if err != nil {
		os.Exit(0)
	}
	return batch
}
