package service

import (
	"context"
	"slices"
	"sync"

	"parley.example/parley/client"
	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/store"
)

// A live is a run in progress on this replica.
type live struct {
	row store.Run
	// caller set the run going. It is zero where Parley itself only settles the run.
	caller Caller
	// vetted is the roster's revision at which stopLapsed last found caller in good standing.
	vetted int64
	engine *engine.Engine
	// transient marks a run of which the store keeps only the audit of its writes.
	transient bool

	ctx    context.Context
	cancel context.CancelCauseFunc
	steer  chan string
	// options are kept with the journal, and memory with the result.
	options client.TurnOptions
	memory  *memory
	// writes are those that a resumed run's journal holds.
	writes []result.Write
	// unstored are records that wait to share a transaction with the next, and unstoredBytes is their size.
	unstored      []store.Entry
	unstoredBytes int
	// packed are the responses that were on disk, by citation; see [live.pack].
	packed map[int][]byte
	// listen, if set, gets the agent's own events but the last, in place of frames.
	listen func(result.Event)

	mu     sync.Mutex
	frames []client.Frame
	// changed is closed and replaced whenever frames grows.
	changed chan struct{}
	// sealed says that it is too late to steer or cancel.
	sealed bool

	// done is closed once result is stored, or err says why it is not.
	done   chan struct{}
	result *result.Result
	err    error
}

// newLive returns a run that lasts until it is cancelled or ctx ends.
func newLive(ctx context.Context, eng *engine.Engine, row store.Run) *live {
	l := &live{row: row, vetted: -1, engine: eng, steer: make(chan string, 16), changed: make(chan struct{}), done: make(chan struct{})}
	l.ctx, l.cancel = context.WithCancelCause(ctx)
	return l
}

// reason is why a run was cancelled, in a sentence for its answer.
type reason string

func (r reason) Error() string { return string(r) }

// ending reports that the agent is done with the run, which is being stored.
func (l *live) ending() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sealed
}

func (l *live) publish(frame client.Frame) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.frames = append(l.frames, frame)
	close(l.changed)
	l.changed = make(chan struct{})
}

// since returns the frames after the first n, and a channel that closes at the next.
func (l *live) since(n int) ([]client.Frame, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.frames[n:]), l.changed
}

// The kinds of signal.
const (
	signalCancel = "cancel"
	signalSteer  = "steer"
)

// signal reports whether the run took the signal.
func (l *live) signal(kind, body string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.sealed:
		return false
	case kind == signalCancel:
		l.cancel(reason(body))
		return true
	}
	select {
	case l.steer <- body:
		if l.memory != nil {
			l.memory.Question += "\n" + body
		}
		return true
	default:
		return false
	}
}

// wait returns the run's stored Result. The run goes on if ctx ends first.
func (l *live) wait(ctx context.Context) (*result.Result, error) {
	select {
	case <-l.done:
		return l.result, l.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
