package agent

import (
	"context"
	"errors"
	"net/http"
	"time"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/backend/spool"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/result"
)

// recordPatience is how long a stopped run may take to record a write's result.
const recordPatience = 10 * time.Second

func (p *pass) sendRead(ctx context.Context, e *entry, request *backend.Request) {
	same := p.reuse(e)
	if e.Repeat {
		p.repeats++
	}
	p.journal.put(e)
	p.launchRead(ctx, e, request, same)
}

// launchRead fills in e in the background: from same, if that is set, and otherwise by sending request.
func (p *pass) launchRead(ctx context.Context, e *entry, request *backend.Request, same *entry) {
	if same == nil && !e.Count {
		e.feed = spool.NewFeed()
	}
	p.inFlight.Go(func() {
		defer close(e.done)
		if same != nil {
			<-same.done
			e.Response, e.Err, e.total = same.Response, same.Err, same.total
		} else {
			p.send(ctx, e, request)
		}
		e.abandoned = e.Err != nil && ctx.Err() != nil
	})
}

// sendWrite records that a write is leaving before it does, so that a run which
// dies now finds its result unknown and never sends it again.
func (p *pass) sendWrite(ctx context.Context, e *entry, request *backend.Request) error {
	j := p.journal
	err := p.commit(ctx)
	if err == nil {
		err = p.checkpoint(ctx, j)
	}
	if e.State = result.Unknown; err == nil {
		err = p.keep(ctx, j, e, false)
	}
	j.put(e)
	if err != nil {
		e.State, e.Err = result.Unsent, &backend.Error{Kind: backend.Unavailable, Unsent: true, Message: sentence(err)}
		close(e.done)
		return err
	}
	p.inFlight.Go(func() {
		defer close(e.done)
		switch p.send(ctx, e, request); {
		case e.Err == nil:
			e.State = result.Sent
		case e.Err.Unsent:
			e.State = result.Unsent
		case e.Err.Status != 0 && !lostOnTheWay(e.Err):
			e.State = result.Sent
		}
		recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordPatience)
		defer cancel()
		// If this fails, the next checkpoint tries again, and stops the next write.
		_ = p.keep(recording, j, e, true)
	})
	return nil
}

// lostOnTheWay reports whether a failure comes from a proxy that got no reply from the API, which may have acted all the same.
func lostOnTheWay(err *backend.Error) bool {
	status := err.Status
	if err.Raw != nil {
		// A back end may report another status than the one that came.
		status = err.Raw.Status
	}
	return status == http.StatusBadGateway || status == http.StatusGatewayTimeout
}

// send makes a call and fills in its entry.
func (p *pass) send(ctx context.Context, e *entry, request *backend.Request) {
	p.mu.Lock()
	p.calls++
	id := p.calls
	p.mu.Unlock()
	started := time.Now()
	tell := func(progress result.Progress) {
		progress.ID, progress.Source, progress.Op, progress.Args = id, e.Action.Source, e.Action.Op, e.Action.Args
		progress.ElapsedMS = time.Since(started).Milliseconds()
		p.emit(result.Event{Kind: result.EventCall, Call: &progress})
	}
	tell(result.Progress{Total: -1})

	var reading pace
	knownCap := p.profile(ctx, e.ref).Cap()
	response, err := p.transmit(ctx, e.ref, request, backend.Options{
		Limit: e.Limit, Count: e.Count, Verbatim: p.journal.Verbatim, Budget: p.journal.budget,
		Cap: knownCap, Disk: p.diskFor(p.journal), Feed: e.feed,
		Progress: func(pages, rows, total int) {
			e.total = total
			tell(result.Progress{Pages: pages, Rows: rows, Total: total})
			p.tellPace(&reading, rows, total, "row")
		},
	})
	if err == nil {
		err = hideSecrets(response, p.standIns(e.ref))
	}
	if err != nil {
		failure := backend.Error{Kind: backend.Unavailable, Message: sentence(err)}
		if known, ok := errors.AsType[*backend.Error](err); ok {
			failure = *known
		}
		failure.Message, failure.Said = p.Redactor.String(failure.Message), p.Redactor.String(failure.Said)
		failure.Raw = p.Agent.Redactor.InData().Raw(failure.Raw)
		e.Err = &failure
		tell(result.Progress{Total: -1, Done: true, Failed: true, Status: failure.Status})
		return
	}
	// A caller gets their own credential back as it came, and never the operator's.
	response.Raw = p.Agent.Redactor.InData().Raw(response.Raw)
	e.Response = response
	tell(result.Progress{Pages: response.Pages, Rows: response.Rows, Total: response.Rows, Done: true, Status: response.Status})
	if e.Count {
		return
	}
	p.learn(ctx, e.ref, request, e.Limit, response)
	if knownCap > 0 || response.Rows == 0 {
		return
	}
	// The reply that first shows a cap may itself be cut by it. Only the back end
	// can tell, so the read is made once more, with the cap known.
	if showedCap := response.Rows == p.profile(ctx, e.ref).Cap(); showedCap && !response.MayBeShort() && e.ref.Op.Effect == catalog.Read {
		e.Response = nil
		p.send(ctx, e, request)
	}
}
