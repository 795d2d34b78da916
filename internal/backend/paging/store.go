package paging

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/backend/spool"
	"parley.example/parley/internal/remedy"
)

// pagesAtHand is how many pages at each end of a walk keep their rows in memory: the way on is found from them.
const pagesAtHand = 2

// store moves the rows of a long list to disk, and fails once the list fits neither there nor in memory.
func (w *walk) store() error {
	var err error
	disk, like := w.opts.Disk, w.like()
	begins := disk != nil && like != nil && like.frame != "" && !w.rows.OnDisk() && w.bytes >= disk.From
	// The latest page is left for when the next is under way.
	if behind := w.rows.OnDisk() && w.worthWriting(w.unwritten-len(w.last().body)); begins || behind {
		err = w.flush()
	}
	switch {
	case errors.Is(err, spool.ErrFull):
		return overLimit("The run's lists passed its limit of %d MB of disk space; narrow the question or "+remedy.MoreMemory+".", disk.Limit>>20)
	case w.bytes <= maxBytes || len(w.pages) == 1:
		return nil
	case err != nil:
		return overLimit("The list is larger than the limit of %d MB in memory, and no temporary file could take it; free some disk space, or set TMPDIR.", maxBytes>>20)
	}
	return overLimit("The list is larger than the limit of %d MB; narrow the question.", maxBytes>>20)
}

// worthWriting reports whether pages of that size make up a write: by default from 128 KB, since many small ones cost twice as much.
func (w *walk) worthWriting(bytes int) bool { return bytes > w.opts.Disk.From/32 }

func overLimit(format string, args ...any) error {
	return &backend.Error{Kind: backend.OverLimit, Message: fmt.Sprintf(format, args...)}
}

// flush writes the rows that are in memory, and has the pages in the middle of the walk let go of theirs.
func (w *walk) flush() error {
	if err := w.rows.Flush(w.opts.Disk); err != nil {
		return err
	}
	w.unwritten = 0
	like := w.like()
	w.opts.Feed.Offer(&w.rows.Rows, like.array.path)
	for w.shelf = max(w.shelf, pagesAtHand); w.shelf < len(w.pages)-pagesAtHand; w.shelf++ {
		p := w.pages[w.shelf]
		if p == like || p.frame == "" || p.place.End == p.place.Start {
			continue
		}
		freed := len(p.body) - len(p.frame)
		w.bytes -= freed
		w.opts.Budget.Release(int64(freed))
		p.shelve()
	}
	return nil
}

// shelve keeps of a page only what is needed to join the pages, and its first row, by which a repeat of it is noticed.
func (p *page) shelve() {
	*p = page{req: p.req, body: p.frame, frame: p.frame, rows: []string{strings.Clone(p.rows[0])},
		mayNest: p.mayNest, place: p.place, shelved: true, signs: signs{lacking: p.lacking}}
	p.collect(gjson.Parse(p.frame))
}

// length returns the number of the page's rows, wherever they are.
func (p *page) length() int {
	if p.shelved {
		return p.place.End - p.place.Start
	}
	return len(p.rows)
}
