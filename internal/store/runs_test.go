package store

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func start(t *testing.T, db *DB, owner, conversation, thread string, want error) Run {
	t.Helper()
	run := Run{ID: NewID(), Owner: owner, Conversation: conversation, Thread: thread, Holder: "a", Input: "nul \x00 and \xff"}
	is(t, db.StartRun(t.Context(), &run, "title", "api"), want)
	return run
}

func end(t *testing.T, db *DB, run Run, state RunState) Run {
	t.Helper()
	is(t, db.EndRun(t.Context(), run, Ending{State: state, Result: []byte("{}"), Memory: []byte("{}"), Evidence: map[int][]byte{1: []byte("proof")}}), nil)
	return ok(db.Run(t.Context(), run.ID))
}

func TestOneRunAtATime(t *testing.T) {
	each(t, func(t *testing.T, db *DB) {
		run := start(t, db, "ann", "c", "t", nil)
		start(t, db, "ann", "c", "other", ErrBusy)
		start(t, db, "ann", "other", "t", ErrBusy)
		start(t, db, "bob", "c", "other", ErrNotFound)
		start(t, db, "bob", "other", "t", ErrForeign)
		is(t, db.ClearConversation(t.Context(), "ann", "c"), ErrBusy)
		is(t, db.DeleteConversation(t.Context(), "bob", "c"), ErrNotFound)
		end(t, db, run, Done)
		next := start(t, db, "ann", "c", "t", nil)
		same(t, next.Turn, 2)
		same(t, ok(db.RunOfThread(t.Context(), "t")).ID, next.ID)
		same(t, len(ok(db.Conversations(t.Context(), ConversationQuery{All: true, Limit: 9}))), 1)
	})
}

func TestOneOfManyClaimsARunAndTheLastHolderIsFenced(t *testing.T) {
	each(t, func(t *testing.T, db *DB) {
		ctx := t.Context()
		first := start(t, db, "ann", "c", "t", nil)
		entry := Entry{N: 1, Record: []byte("before"), Request: []byte("{}"), Audit: []byte("write"), AuditID: NewID()}
		is(t, db.KeepRecord(ctx, first, entry), nil)
		is(t, db.KeepRecord(ctx, first, entry, Entry{N: 2, Record: []byte("with it"), Request: []byte("later")}), nil)
		var winners atomic.Int32
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				if run := first; db.ClaimRun(ctx, &run, "b") == nil {
					winners.Add(1)
				}
			})
		}
		group.Wait()
		same(t, winners.Load(), 1)
		is(t, db.KeepRecord(ctx, first, Entry{N: 1, Record: []byte("after")}), ErrLost)
		is(t, db.EndRun(ctx, first, Ending{State: Done}), ErrLost)
		request, records, err := db.Journal(ctx, first.ID)
		is(t, err, nil)
		same(t, string(request), "{}")
		same(t, records, []Entry{{N: 1, Record: []byte("before")}, {N: 2, Record: []byte("with it")}})
		same(t, len(ok(db.Audit(ctx, AuditFilter{Limit: 9}))), 1)
	})
}

func TestRunsOfALapsedHolderAreUnattended(t *testing.T) {
	each(t, func(t *testing.T, db *DB) {
		ctx := t.Context()
		is(t, db.RenewLease(ctx, "a", time.Hour), nil)
		start(t, db, "ann", "c", "t", nil)
		is(t, db.Sweep(ctx), nil)
		same(t, len(ok(db.Unattended(ctx, "b"))), 0)
		same(t, len(ok(db.Unattended(ctx, "a"))), 1)
		is(t, db.RenewLease(ctx, "a", 0), nil)
		same(t, len(ok(db.Unattended(ctx, "b"))), 1)
	})
}

func TestForkAndExpiry(t *testing.T) {
	each(t, func(t *testing.T, db *DB) {
		ctx := t.Context()
		done := end(t, db, start(t, db, "ann", "c", "t1", nil), Done)
		waiting := end(t, db, start(t, db, "ann", "c", "t2", nil), Suspended)
		same(t, ok(db.ForkConversation(ctx, "c", Conversation{ID: "copy", Owner: "ann"})), 1)
		_, err := db.ForkConversation(ctx, "c", Conversation{ID: "stolen", Owner: "bob"})
		is(t, err, ErrNotFound)
		same(t, ok(db.Evidence(ctx, ok(db.Turns(ctx, "copy", 0, 0))[0].ID, 1)), []byte("proof"))

		is(t, db.Expire(ctx, time.Now().Add(-time.Hour)), nil)
		same(t, ok(db.Evidence(ctx, done.ID, 1)), []byte("proof"))
		is(t, db.Expire(ctx, time.Now().Add(time.Hour)), nil)
		_, err = db.Evidence(ctx, done.ID, 1)
		is(t, err, ErrNotFound)
		same(t, ok(db.Run(ctx, done.ID)).Result, []byte("{}"))
		same(t, ok(db.Evidence(ctx, waiting.ID, 1)), []byte("proof"))
		same(t, ok(db.SuspendedBefore(ctx, time.Now().Add(time.Hour))), []Run{waiting})
	})
}

func TestSharedCounterStartsAgain(t *testing.T) {
	each(t, func(t *testing.T, db *DB) {
		for _, step := range []struct {
			window time.Duration
			want   int
		}{{0, 3}, {time.Hour, 3}, {time.Hour, 6}} {
			used, _, err := db.Spend(t.Context(), "client", 3, step.window)
			is(t, err, nil)
			same(t, used, step.want)
		}
	})
}

func TestChangesThatShareATransactionFailAlone(t *testing.T) {
	each(t, func(t *testing.T, db *DB) {
		var kept atomic.Int32
		var group sync.WaitGroup
		for range 40 {
			group.Go(func() {
				if db.AddNote(t.Context(), Note{"ann", NewID(), "x"}, 25) == nil {
					kept.Add(1)
				}
			})
		}
		group.Wait()
		same(t, kept.Load(), 25)
		same(t, len(ok(db.Notes(t.Context(), "ann"))), 25)
	})
}
