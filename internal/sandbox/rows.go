package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"

	"parley.example/parley/internal/sandbox/interpreter"
)

// rowsPerTime is the number of rows for which a program gets its limit on time; more rows get more in proportion.
const rowsPerTime = 100_000

// Rows are those of a reply that is too long to be held in memory.
type Rows struct {
	// At is where in the reply's Data an empty array stands for them.
	At int
	// Batches gives them, from an index on, as one JSON array after another. It
	// may be used any number of times, as long as the session is open.
	Batches func(from int) iter.Seq[[]byte]
	// KeepEarly reports that they begin with those that were given to [Session.GiveEarly].
	KeepEarly bool
}

// Early is the next rows of a reply whose pages are still arriving.
type Early struct {
	ID int
	// RowsAt is the path of keys to them.
	RowsAt []string
	// JSON is an array of Count rows.
	JSON  []byte
	Count int
}

// GiveEarly has the child build rows of the reply that is to be given next, which saves time and
// changes no result. It reports whether it took them; if not, it must be given no more of that reply's.
// After an error the session has ended.
func (s *Session) GiveEarly(ctx context.Context, rows Early) (bool, error) {
	if s.child == nil || !s.waiting[rows.ID] || !s.takeSpareSeat() {
		return false, nil
	}
	s.early, s.worn = s.early+rows.Count, true
	_, err := s.advance(ctx, interpreter.Request{Early: &interpreter.Early{ID: rows.ID, RowsAt: rows.RowsAt}}, rows.JSON)
	return err == nil, err
}

// takeSpareSeat leaves one of the large seats free, since the pages may be slow to come.
func (s *Session) takeSpareSeat() bool {
	if seats := s.pool.largeSeats; s.rows == nil && len(seats) < cap(seats)-1 {
		select {
		case seats <- struct{}{}:
			s.expectRows()
		default:
		}
	}
	return s.rows != nil
}

// exchange sends the child a request, and any rows that it then asks for, and returns its report.
func (s *Session) exchange(request interpreter.Request, body []byte) (head, value []byte, err error) {
	if request.Early != nil {
		return nil, nil, interpreter.Write(s.child.in, request, body)
	}
	// The report is the step and a little more.
	limit := 2 * s.maxOutput()
	head, value, err = s.child.exchange(request, body, limit)
	for err == nil && bytes.HasPrefix(head, []byte(`{"WantsRows"`)) {
		var report interpreter.Report
		if err = json.Unmarshal(head, &report); err == nil {
			err = s.sendRows(*report.WantsRows)
		}
		if err == nil {
			head, value, err = s.child.exchange(interpreter.Request{}, nil, limit)
		}
	}
	return head, value, err
}

func (s *Session) sendRows(wanted interpreter.Wanted) error {
	rows := s.rows[wanted.ID]
	if rows == nil || wanted.From < 0 {
		return nil
	}
	for batch := range rows.Batches(wanted.From) {
		if err := interpreter.Write(s.child.in, nil, batch); err != nil {
			return err
		}
	}
	return nil
}

// keepRows makes a reply's rows available to the child. Only a few programs at once may
// have such rows, since each may fill its memory and a processor; this waits for its turn.
func (s *Session) keepRows(ctx context.Context, reply Reply) error {
	if s.rows == nil {
		select {
		case s.pool.largeSeats <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		case <-s.pool.done:
			return ErrClosed
		}
		s.expectRows()
	}
	s.rows[reply.ID] = reply.Rows
	return nil
}

// expectRows follows the taking of a large seat.
func (s *Session) expectRows() {
	s.rows = map[int]*Rows{}
	widen(s.child.in)
}
