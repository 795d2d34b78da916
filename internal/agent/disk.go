package agent

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"parley.example/parley/internal/backend/spool"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/remedy"
	"parley.example/parley/internal/result"
)

// newDisk returns the place for a run's long lists, which grows with its limit on memory:
// by default a list goes there from 4 MB, and 2 GB fit. Where memory has no limit, there is none.
func (s Settings) newDisk() *spool.Disk {
	if s.Sandbox.Memory == 0 {
		return nil
	}
	return &spool.Disk{Limit: 4 * s.Sandbox.Memory, From: int(s.Sandbox.Memory / 128)}
}

// An EvidenceTaker is given the response of a citation that does not hold it, because it
// was kept on disk. Text yields that response piece by piece, each in place of the last.
type EvidenceTaker func(citation *result.Citation, text iter.Seq[[]byte])

type takerKey struct{}

// WithEvidence has the runs under ctx call take before they end. Without it, such responses are dropped.
func WithEvidence(ctx context.Context, take EvidenceTaker) context.Context {
	return context.WithValue(ctx, takerKey{}, take)
}

// diskFor returns where a journal's long lists go: nowhere, if the response itself is the answer.
func (r *run) diskFor(j *journal) *spool.Disk {
	if j.Call != nil || j.Verbatim {
		return nil
	}
	return r.disk
}

// checkKeepable fails if a journal's lists on disk are too long to keep.
// Each passes through memory several times as it is kept, and stays there once the run resumes.
func (r *run) checkKeepable(j *journal) error {
	if r.req.AuditOnly {
		return nil
	}
	size, limit := int64(0), r.Settings.Sandbox.Memory/2
	for e := range j.made() {
		if (e.kept || e.settled()) && e.Response != nil && e.Response.Stored != nil {
			size += int64(e.Response.Stored.Size())
		}
	}
	if size > limit {
		return fmt.Errorf("a run that writes or waits for approval may keep %d MB of long lists, and this one has more; narrow the question or "+remedy.MoreMemory, limit>>20)
	}
	return nil
}

// closeDisk hands the caller the evidence that is on disk, and removes it.
func (r *run) closeDisk(ctx context.Context, res *result.Result) *result.Result {
	defer r.disk.Close()
	if take, ok := ctx.Value(takerKey{}).(EvidenceTaker); ok && r.cited != nil {
		for e := range r.cited.made() {
			if e.Response == nil || e.Response.Stored == nil {
				continue
			}
			if at := slices.IndexFunc(res.Citations, func(c result.Citation) bool { return c.Request == &e.Action.Request }); at >= 0 {
				take(&res.Citations[at], masked(e.Response.Stored.Text()))
			}
		}
	}
	if err := r.disk.Err(); err != nil {
		res.Outcome, res.Answer, res.Data = result.Failed, sentence(err), nil
	}
	return res
}

func masked(pieces iter.Seq[[]byte]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for piece := range pieces {
			if !yield(guard.Masked(piece)) {
				return
			}
		}
	}
}
