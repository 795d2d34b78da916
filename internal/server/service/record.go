package service

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"parley.example/parley/internal/agent"
	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/store"
	"parley.example/parley/internal/text"
)

// keepPatience is how long a write waits for the database to come back.
const keepPatience = 10 * time.Second

// maxUnstored bounds the bytes of records that are stored together.
const maxUnstored = 1 << 20

// keep stores a record, and audits its write if it has one. It fails if the store
// does not take it, as once another replica has taken the run over, and the agent
// then sends nothing more.
func (s *Service) keep(ctx context.Context, l *live, record agent.Record) error {
	row, write := l.row, record.Write
	entry := store.Entry{N: record.Seq}
	if write != nil {
		entry.Audit, entry.AuditID = text.JSON(write), store.NewID()
	}
	if !l.transient {
		entry.Record, entry.Request = joined(write, record.Data), text.JSON(l.options)
	}
	// A thousand reads before a write would otherwise wait for the disk a thousand times.
	if record.More && write == nil && l.unstoredBytes+len(entry.Record) <= maxUnstored {
		l.unstored, l.unstoredBytes = append(l.unstored, entry), l.unstoredBytes+len(entry.Record)
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, keepPatience)
	defer cancel()
	err := persist(ctx, func() error { return s.put(ctx, l, entry, write) })
	l.unstored, l.unstoredBytes = nil, 0
	why, lapsed := errors.AsType[reason](err)
	switch {
	case errors.Is(err, store.ErrLost):
		l.cancel(nil)
		return err
	case lapsed:
		l.cancel(why)
		return err
	case err != nil:
		s.log.ErrorContext(ctx, "a journal record was not stored", "run", row.ID, "error", err)
		return errors.New("the server's database did not take it")
	case write != nil:
		s.log.InfoContext(ctx, "write", "run", row.ID, "caller", row.Owner, "source", write.Source, "op", write.Op, "state", write.State, "status", write.Status)
	}
	return nil
}

// put stores an entry once, with those that wait for it. A write that is about to leave needs a token that still holds.
func (s *Service) put(ctx context.Context, l *live, entry store.Entry, write *result.Write) error {
	if write != nil && write.State == result.Unknown {
		if err := s.mayWrite(ctx, l); err != nil {
			return err
		}
	}
	switch {
	case !l.transient:
		return s.db.KeepRecord(ctx, l.row, append(l.unstored, entry)...)
	case write != nil:
		return s.db.AddAudit(ctx, store.AuditEntry{ID: entry.AuditID, Owner: l.row.Owner, Thread: l.row.Thread, Entry: entry.Audit})
	}
	return nil
}

// Audited returns a Request's Keep for a run of the local caller that has no Service.
// It logs the run's writes in eng's store, which it opens only once there is one.
func Audited(eng *engine.Engine) func(context.Context, agent.Record) error {
	thread := store.NewID()
	return func(ctx context.Context, record agent.Record) error {
		if record.Write == nil {
			return nil
		}
		db, err := eng.Store(ctx)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, keepPatience)
		defer cancel()
		entry := store.AuditEntry{ID: store.NewID(), Owner: LocalID, Thread: thread, Entry: text.JSON(record.Write)}
		return persist(ctx, func() error { return db.AddAudit(ctx, entry) })
	}
}

// ending is what the store keeps of a Result.
func ending(res *result.Result, m *memory, packed map[int][]byte) store.Ending {
	end := store.Ending{State: store.Done, Result: text.JSON(res), Evidence: map[int][]byte{}}
	if len(res.Pending) > 0 {
		end.State = store.Suspended
	}
	if m != nil {
		end.Memory = text.JSON(m)
	}
	for _, c := range res.Citations {
		if packed[c.N] != nil {
			c.Response = packed[c.N]
		}
		if c.Request != nil || c.Response != nil {
			end.Evidence[c.N] = joined(c.Request, c.Response)
		}
	}
	return end
}

// joined puts a line of JSON before bytes that are too bulky to encode again.
func joined(head any, bulk []byte) []byte {
	return slices.Concat([]byte(text.JSON(head)), []byte("\n"), bulk)
}

// parted undoes joined.
func parted(stored []byte, head any) (bulk []byte, _ error) {
	line, bulk, _ := bytes.Cut(stored, []byte("\n"))
	return bulk, text.DecodeJSON(line, head)
}
