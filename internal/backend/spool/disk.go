// Package spool keeps the rows of long lists on disk, so that a run's memory does not grow with them.
package spool

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"parley.example/parley/internal/remedy"
)

// ErrFull reports that a [Disk] has reached its limit.
var ErrFull = errors.New("the run's lists passed its limit on disk space; narrow the question or " + remedy.MoreMemory)

// Disk is the temporary files of one run. No other user can open them, and the
// system removes them when they are closed or the process dies. It is safe for concurrent use.
type Disk struct {
	// Limit bounds the bytes written to all its files.
	Limit int64
	// From is the size in bytes from which a list is worth a file.
	From int

	written atomic.Int64
	mu      sync.Mutex
	files   []*os.File
	err     error
}

// file holds the rows of one list.
type file struct {
	*os.File
	// cut is set once rows have been taken off its end.
	cut atomic.Bool
}

func (d *Disk) create() (*file, error) {
	created, err := createUnnamed()
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.files = append(d.files, created)
	return &file{File: created}, nil
}

func (d *Disk) write(file *file, data []byte, at int64) error {
	if d.written.Add(int64(len(data))) > d.Limit {
		return ErrFull
	}
	if _, err := file.WriteAt(data, at); err != nil {
		return fmt.Errorf("a long list could not be kept in a temporary file; free some disk space, or set TMPDIR (%w)", err)
	}
	return nil
}

// read reports whether it could fill buffer.
func (d *Disk) read(file *file, buffer []byte, at int64) bool {
	_, err := file.ReadAt(buffer, at)
	if err != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.err = fmt.Errorf("the rows of a list could not be read back from their temporary file: %w", err)
	}
	return err == nil
}

// Err reports that some rows could not be read back. Their reader got too few, so nothing
// that was made of the run's lists can be trusted. It is nil for a nil Disk.
func (d *Disk) Err() error {
	if d == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.err
}

// Close removes the files. It does nothing to a nil Disk.
func (d *Disk) Close() {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, file := range d.files {
		_ = file.Close() // Nothing in it is wanted any more.
	}
	d.files = nil
}
