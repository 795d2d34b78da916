package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"parley.example/parley/internal/check/syntax"
	"parley.example/parley/internal/sandbox/interpreter"
	"parley.example/parley/internal/text"
)

// Session is one running program. It is not safe for concurrent use.
type Session struct {
	pool *Pool
	// child is nil once the program has ended.
	child   *child
	limits  Limits
	spent   time.Duration
	waiting map[int]bool
	// rows are those that the child may ask for, by call, and given counts the rows of all replies.
	rows  map[int]*Rows
	given int
	// early counts the rows of the next reply that the child has had.
	early int
	// calls counts those that the program has made.
	calls int
	// worn reports that the child should not run another program.
	worn bool
}

// Start runs a program to its first step, waiting for a free child as long as
// ctx allows. Its errors are a [*Fault], ctx's, or a failure to start. With an
// error the session is nil; without one, the caller must close it.
//
// Beside a Fault, here and in Resume, the Step holds what the program did before it.
func (p *Pool) Start(ctx context.Context, program Program, limits Limits) (*Session, Step, error) {
	limits = Limits{
		Time:   cmp.Or(limits.Time, 10*time.Second),
		Memory: cmp.Or(limits.Memory, 512<<20),
		Calls:  max(limits.Calls, 10000),
	}
	globals, err := json.Marshal(program.Globals)
	if err != nil {
		return nil, Step{}, fmt.Errorf("the program's globals: %w", err)
	}
	c, err := p.acquire(ctx)
	if err != nil {
		return nil, Step{}, err
	}
	s := &Session{pool: p, child: c, limits: limits, waiting: map[int]bool{}}
	start := &interpreter.Start{
		Code: withExactIntegers(program.Code), Sources: program.Sources, Earlier: program.EarlierCut,
		Now: program.Now.UnixMilli(), Seed: uint32(program.Seed ^ program.Seed>>32),
		Memory: limits.Memory, Output: s.maxOutput(), Calls: limits.Calls,
	}
	// What does not parse is left for the engine to report.
	if watched, probes, err := syntax.Watch(start.Code); err == nil {
		start.Watched, start.Probes = watched, text.JSON(append([]syntax.Probe{}, probes...))
	}
	if zone := program.Now.Location(); zone != c.zone {
		c.zone, start.Zone = zone, spellOut(zone)
	}
	step, err := s.advance(ctx, interpreter.Request{Start: start}, globals)
	if err != nil {
		return nil, step, err
	}
	return s, step, nil
}

// withExactIntegers parses only a program that has enough digits in a row to need it.
func withExactIntegers(code string) string {
	for digits := range strings.FieldsFuncSeq(code, func(r rune) bool { return (r < '0' || r > '9') && r != '_' }) {
		if len(digits) < 16 {
			continue
		}
		// What does not parse is left for the engine to report.
		if parsed, err := syntax.Parse(code); err == nil {
			return parsed.ExactIntegers()
		}
		break
	}
	return code
}

// Resume settles one waiting call and runs the program to its next step. After
// an error, or a step that is Done, the session has ended.
func (s *Session) Resume(ctx context.Context, reply Reply) (Step, error) {
	if s.child == nil {
		return Step{}, ErrClosed
	}
	if !s.waiting[reply.ID] {
		s.Close()
		return Step{}, fmt.Errorf("call %d of the program is not waiting for a reply", reply.ID)
	}
	delete(s.waiting, reply.ID)
	if int64(len(reply.Data)) > s.limits.Memory {
		s.Close()
		return Step{}, s.overMemory()
	}
	settle := &interpreter.Reply{ID: reply.ID, Placeholder: reply.Placeholder, List: reply.List}
	if reply.Err != nil {
		settle.Failed, settle.Message, settle.Status = true, reply.Err.Message, reply.Err.Status
	}
	if s.given, s.early = s.given+max(reply.Length, s.early), 0; reply.Rows != nil {
		if err := s.keepRows(ctx, reply); err != nil {
			s.Close()
			return Step{}, err
		}
		settle.Gap, settle.KeepEarly = &reply.Rows.At, reply.Rows.KeepEarly
	}
	return s.advance(ctx, interpreter.Request{Reply: settle}, reply.Data)
}

// Close abandons the program, if it has not ended. It is safe on a nil session.
func (s *Session) Close() {
	if s != nil && s.child != nil {
		s.pool.release(s.child, !s.worn)
		s.child = nil
		if s.rows != nil {
			<-s.pool.largeSeats
		}
	}
}

func (s *Session) advance(ctx context.Context, request interpreter.Request, body []byte) (step Step, err error) {
	defer func() {
		if err != nil || step.Done {
			s.Close()
		}
	}()
	if err := ctx.Err(); err != nil {
		return Step{}, err
	}
	began := time.Now()
	timed, cancel := context.WithTimeout(ctx, s.maxTime()-s.spent)
	defer cancel()
	spare := context.AfterFunc(timed, s.child.kill)
	report, value, err := s.exchange(request, body)
	killed := !spare()
	s.child.unfinished = len(value) == 0
	s.spent += time.Since(began)
	switch {
	case killed || err != nil:
	case request.Early != nil:
		return Step{}, nil
	default:
		return s.read(report, value)
	}
	s.worn = true
	switch words := s.child.lastWords(); {
	case ctx.Err() != nil:
		return Step{}, ctx.Err()
	case s.pool.closed():
		return Step{}, ErrClosed
	case killed:
		return Step{}, limit("the program ran for more than %v (PARLEY_PROGRAM_TIMEOUT)", s.maxTime())
	case errors.Is(err, interpreter.ErrTooLarge):
		return Step{}, s.overOutput()
	case strings.Contains(words, "memory") || strings.Contains(words, "VirtualAlloc"):
		// The system's limit came first, and these are the Go runtime's words for it.
		return Step{}, s.overMemory()
	default:
		return Step{}, fmt.Errorf("the sandbox process ended unexpectedly: %s", words)
	}
}

// wireStep is what report() in the engine's run.js gives.
type wireStep struct {
	Calls []struct {
		Call
		// Args is JSON inside a string, so that no digit is at risk on the way.
		Args string
	}
	Touched, Done bool
	Untouched     int
	Fault         *Fault
}

func (s *Session) read(head, value []byte) (Step, error) {
	var report interpreter.Report
	var wire wireStep
	err := json.Unmarshal(head, &report)
	if err == nil && report.Step != nil {
		err = text.DecodeJSON(report.Step, &wire)
	}
	trace := Trace{Missed: report.Missed}
	if err == nil && report.Trace != nil {
		err = text.DecodeJSON(report.Trace, &trace)
	}
	s.worn = err != nil || report.Heavy || report.Step == nil || wire.Fault != nil && wire.Fault.Class == "Limit"
	switch {
	case err != nil:
		return Step{}, fmt.Errorf("read the sandbox's report: %w", err)
	case report.OverMemory:
		return Step{}, s.overMemory()
	case report.OverOutput:
		return Step{}, s.overOutput()
	}
	step := Step{Touched: wire.Touched, Untouched: wire.Untouched, Trace: trace}
	for _, call := range wire.Calls {
		call.Call.Args = json.RawMessage(call.Args)
		step.Calls = append(step.Calls, call.Call)
		s.waiting[call.ID] = true
		s.calls++
	}
	if wire.Fault != nil {
		return step, wire.Fault
	}
	if wire.Done {
		step.Done, step.Value = true, value
	}
	return step, nil
}

// callsPerTime is the number of calls for which a program gets its limit on time once more, since each reply takes a while to hand over.
const callsPerTime = 2000

func (s *Session) maxTime() time.Duration {
	forRows := max(1, (s.given+s.early+rowsPerTime/2)/rowsPerTime)
	forCalls := min(s.calls, s.limits.Calls) / callsPerTime
	return s.limits.Time * time.Duration(forRows+forCalls)
}

// maxOutput bounds what the parent must hold, which the child's limit does not.
func (s *Session) maxOutput() int64 { return s.limits.Memory / 8 }

func (s *Session) overOutput() *Fault {
	return limit("the program's result or arguments take more than %d MB, an eighth of its memory (PARLEY_MEMORY_MB)", s.maxOutput()>>20)
}

func (s *Session) overMemory() *Fault {
	return limit("the program needed more than %d MB of memory (PARLEY_MEMORY_MB)", s.limits.Memory>>20)
}

func limit(format string, args ...any) *Fault {
	message := fmt.Sprintf(format, args...)
	return &Fault{Class: "Limit", Message: message, Hint: message, Call: -1}
}
