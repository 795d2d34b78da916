package store

import (
	"context"
	"errors"
	"time"
)

// ErrForeign means that a thread id is another caller's.
var ErrForeign = errors.New("the thread is another caller's")

// RunState is where a run is in its life.
type RunState string

// The states of a run. Only a running run has a holder, which alone may change it.
const (
	Running   RunState = "running"
	Suspended RunState = "suspended"
	Done      RunState = "done"
)

// Run is one turn of a conversation.
type Run struct {
	ID, Conversation string
	// Turn numbers the runs of a conversation from 1.
	Turn int
	// Thread is the caller's name for the run. A later run may take it over.
	Thread, Owner string
	State         RunState
	// Holder is the replica that runs it, and Epoch counts the times that it has
	// changed hands. A change made with an old Epoch fails with [ErrLost].
	Holder           string
	Epoch            int
	Created, Updated time.Time
	Input            string
	// Result is set once the run has ended or been suspended.
	Result []byte
}

const runColumns = "id, conversation, turn, thread, owner, state, holder, epoch, created, updated, input"

func (r *Run) fields() []any {
	return []any{&r.ID, &r.Conversation, &r.Turn, &r.Thread, &r.Owner, &r.State, &r.Holder, &r.Epoch, instant{&r.Created}, instant{&r.Updated}, &r.Input, &r.Result}
}

// StartRun stores r as running and sets its Turn. It begins r's conversation,
// with title and source, if there is none. It fails with [ErrNotFound] if the
// conversation is another's, with [ErrForeign] if the thread is, and with
// [ErrBusy] if either has a run in progress.
func (db *DB) StartRun(ctx context.Context, r *Run, title, source string) error {
	r.State, r.Created = Running, time.Now()
	return db.change(ctx, func(tx session) (err error) {
		owner, err := first(tx, column[string], "SELECT owner FROM runs WHERE thread = $1 LIMIT 1", r.Thread)
		if err == nil && owner != r.Owner {
			return ErrForeign
		} else if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		r.Turn, err = first(tx, column[int], `INSERT INTO conversations AS c (id, owner, title, source, turns, updated) VALUES ($1, $2, $3, $4, 1, $5)
			ON CONFLICT (id) DO UPDATE SET turns = c.turns + 1, updated = excluded.updated, title = coalesce(nullif(c.title, ''), excluded.title)
			WHERE c.owner = excluded.owner RETURNING turns`, r.Conversation, r.Owner, title, source, r.Created)
		if err != nil {
			return err
		}
		return busy(tx.do("INSERT INTO runs ("+runColumns+") VALUES ($1, $2, $3, $4, $5, 'running', $6, $7, $8, $8, $9)",
			r.ID, r.Conversation, r.Turn, r.Thread, r.Owner, r.Holder, r.Epoch, r.Created, r.Input))
	})
}

// busy reads a clash in the indexes that allow one run at a time.
func busy(err error) error {
	if errors.Is(err, ErrExists) {
		return ErrBusy
	}
	return err
}

// Run returns the run with an id.
func (db *DB) Run(ctx context.Context, id string) (Run, error) {
	return first(db.read(ctx), (*Run).fields, "SELECT "+runColumns+", result FROM runs WHERE id = $1", id)
}

// RunOfThread returns the run that a thread id names: the one in progress, or
// else the last.
func (db *DB) RunOfThread(ctx context.Context, thread string) (Run, error) {
	return first(db.read(ctx), (*Run).fields, "SELECT "+runColumns+`, result FROM runs WHERE id =
		(SELECT id FROM runs WHERE thread = $1 ORDER BY state = 'running' DESC, created DESC, id DESC LIMIT 1)`, thread)
}

// ClaimRun makes holder the run's only holder, provided that the run is still as
// r describes it. Of several who claim at once, the others get [ErrLost].
func (db *DB) ClaimRun(ctx context.Context, r *Run, holder string) error {
	err := db.change(ctx, func(tx session) error {
		if err := tx.touch(r.Owner, r.Conversation); err != nil {
			return err
		}
		if err := tx.do("DELETE FROM signals WHERE run = $1", r.ID); err != nil {
			return err
		}
		return busy(tx.must(ErrLost, "UPDATE runs SET state = 'running', holder = $4, epoch = epoch + 1, updated = $5 WHERE id = $1 AND epoch = $2 AND state = $3",
			r.ID, r.Epoch, string(r.State), holder, time.Now()))
	})
	if err == nil {
		r.State, r.Holder, r.Epoch = Running, holder, r.Epoch+1
	}
	return err
}

// Entry is a record for a run's journal.
type Entry struct {
	N      int
	Record []byte
	// Request, if set, is kept as what the run needs to be resumed.
	Request []byte
	// Audit, if set, goes into the audit log with the record, once for each AuditID.
	Audit   []byte
	AuditID string
}

// KeepRecord stores journal records, all or none, each in place of any with its number.
func (db *DB) KeepRecord(ctx context.Context, r Run, entries ...Entry) error {
	return db.change(ctx, func(tx session) error {
		// An UPDATE would do as the fence, but SQLite would then copy the run's whole plan for each write in it.
		hasRequest, err := first(tx, column[bool], "SELECT request IS NOT NULL FROM runs WHERE id = $1 AND epoch = $2 AND state = 'running'"+db.lockRows, r.ID, r.Epoch)
		if errors.Is(err, ErrNotFound) {
			return ErrLost
		}
		for _, e := range entries {
			if err == nil && !hasRequest && e.Request != nil {
				hasRequest, err = true, tx.do("UPDATE runs SET request = $2 WHERE id = $1", r.ID, e.Request)
			}
			if err == nil {
				err = tx.addEntry(r, e)
			}
		}
		return err
	})
}

func (s session) addEntry(r Run, e Entry) error {
	if e.Audit != nil {
		if err := s.addAudit(AuditEntry{ID: e.AuditID, Owner: r.Owner, Thread: r.Thread, Entry: e.Audit}); err != nil {
			return err
		}
	}
	return s.do("INSERT INTO journal (run, n, record) VALUES ($1, $2, $3) ON CONFLICT (run, n) DO UPDATE SET record = excluded.record", r.ID, e.N, e.Record)
}

// Journal returns the request kept for a run, and its records in order.
func (db *DB) Journal(ctx context.Context, run string) (request []byte, records []Entry, err error) {
	if request, err = first(db.read(ctx), column[[]byte], "SELECT request FROM runs WHERE id = $1", run); err != nil {
		return nil, nil, err
	}
	records, err = list(db.read(ctx), func(e *Entry) []any { return []any{&e.N, &e.Record} }, "SELECT n, record FROM journal WHERE run = $1 ORDER BY n", run)
	return request, records, err
}

// Ending is how a holder leaves a run.
type Ending struct {
	// State is Suspended or Done.
	State  RunState
	Result []byte
	// Memory, unless nil, is what later turns should know of this one.
	Memory []byte
	// Evidence is by citation number.
	Evidence map[int][]byte
}

// EndRun stores the end of r. It may be repeated if its outcome is in doubt.
func (db *DB) EndRun(ctx context.Context, r Run, end Ending) error {
	return db.change(ctx, func(tx session) error {
		if err := tx.must(ErrLost, "UPDATE runs SET state = $3, holder = '', result = $4, memory = coalesce($5, memory), updated = $6, expired = 0 WHERE id = $1 AND epoch = $2",
			r.ID, r.Epoch, string(end.State), end.Result, end.Memory, time.Now()); err != nil {
			return err
		}
		if r.Epoch > 0 {
			if err := tx.do("DELETE FROM evidence WHERE run = $1", r.ID); err != nil {
				return err
			}
		}
		for n, body := range end.Evidence {
			if err := tx.do("INSERT INTO evidence (run, n, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", r.ID, n, body); err != nil {
				return err
			}
		}
		return nil
	})
}

// Evidence returns what was kept for one of a run's citations.
func (db *DB) Evidence(ctx context.Context, run string, n int) ([]byte, error) {
	return first(db.read(ctx), column[[]byte], "SELECT body FROM evidence WHERE run = $1 AND n = $2", run, n)
}

// SuspendedBefore returns some of the runs that have waited since before a time.
func (db *DB) SuspendedBefore(ctx context.Context, before time.Time) ([]Run, error) {
	return list(db.read(ctx), (*Run).fields, "SELECT "+runColumns+", result FROM runs WHERE expired = 0 AND updated < $1 AND state = 'suspended' LIMIT 100", before)
}

// Expire deletes the journals and evidence of the runs that ended before a time.
// Their questions and results stay.
func (db *DB) Expire(ctx context.Context, before time.Time) error {
	for more := true; more; {
		// Small batches let other writers in.
		err := db.change(ctx, func(tx session) error {
			runs, err := list(tx, column[string], `UPDATE runs SET expired = 1, request = NULL WHERE id IN
				(SELECT id FROM runs WHERE expired = 0 AND updated < $1 AND state = 'done' LIMIT 100) RETURNING id`, before)
			more = len(runs) > 0
			for _, run := range runs {
				for _, table := range []string{"journal", "evidence", "signals"} {
					if err := tx.do("DELETE FROM "+table+" WHERE run = $1", run); err != nil {
						return err
					}
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
