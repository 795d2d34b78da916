package interpreter

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
)

// halt, as a panic, leaves a program at once: JavaScript cannot catch it. The
// engine is then in no state to go on, and must be reset.
type halt int

const (
	overMemory halt = iota + 1
	// again: the program must start again, since it needs fields that were left out, or met its first long decimal.
	again
)

// catch, when deferred, stops a halt.
func catch(halted *halt) {
	switch cause := recover().(type) {
	case nil:
	case halt:
		*halted = cause
	default:
		must(fmt.Errorf("the engine failed: %v", cause))
	}
}

// heavy is the size past which a child is not kept: Go and the allocator are
// slow to hand memory back.
const heavy = 32 << 20

// runner takes one program at a time through its steps.
type runner struct {
	*machine
	confine func(bytes int64) error
	// history is the program's start and the replies so far.
	history []message
	given   given
	needs   *needs
	// rows gives those that were left out of the reply to a call.
	rows func(Wanted) iter.Seq[[]byte]
	// unwatched is set once the program runs as it was written, with no probes.
	unwatched bool
}

func (r *runner) forget() {
	if r.history != nil {
		r.history, r.unwatched, r.given, r.exact = nil, false, given{}, false
		r.reset()
	}
}

// step runs the program until it can only wait.
func (r *runner) step(next message) (Report, []byte) {
	if start := next.Start; start != nil {
		r.forget()
		if start.Zone != nil {
			r.zone = *start.Zone
		}
		r.heap.limit, r.maxOutput, r.needs = start.Memory, start.Output, newNeeds()
		must(r.confine(start.Memory))
	}
	r.history = append(r.history, next)
	unheard := r.history[len(r.history)-1:]
	if r.replies.early.areVoid(next.Reply) {
		r.reset()
		unheard = r.history
	}
	report, value, halted := r.run(unheard)
	if report.faulted && !r.unwatched {
		// Only the program as it was written can say where it failed, and in what words.
		watched := report
		r.reset()
		r.unwatched = true
		if report, value, halted = r.run(r.history); report.faulted {
			report.Trace, report.Missed = watched.Trace, watched.Missed
		}
	}
	report.Step, value = r.tidy(report.Step), r.tidy(value)
	report.OverMemory = halted == overMemory
	if int64(max(len(report.Step)+len(report.Trace), len(value))) > r.maxOutput {
		report, value = Report{OverOutput: true}, nil
	}
	report.Heavy = r.heap.peak > heavy || len(value) > heavy/4
	return report, value
}

// run is attempt, and starts the program again for as long as that is needed.
func (r *runner) run(messages []message) (report Report, value []byte, halted halt) {
	report, value, halted = r.attempt(messages)
	for halted == again || r.replies.spoilt {
		if r.replies.spoilt {
			r.needs.guesses++
			r.needs.all = r.needs.all || r.needs.guesses > maxGuesses
		}
		// The same replies in the same order lead to the same place.
		r.reset()
		report, value, halted = r.attempt(r.history)
	}
	return report, value, halted
}

// attempt delivers messages in turn, and reports the step that the last led to.
func (r *runner) attempt(messages []message) (report Report, value []byte, halted halt) {
	defer catch(&halted)
	for _, next := range messages {
		r.heap.charge(len(next.body))
		if next.Start != nil {
			r.start(next.Start, next.body)
		} else {
			r.settle(next.Reply, next.body)
		}
		if r.drain(); r.replies.spoilt {
			// It may not be waiting for the replies that follow.
			panic(again)
		}
		report.Step = []byte(r.takeText(r.call("report")))
	}
	if value = []byte(r.takeText(r.call("result"))); len(value) > 0 && r.plain != nil {
		value = r.plain
	}
	if state := r.takeText(r.call("state")); state != "" {
		report.Trace, report.Missed, report.faulted = []byte(r.takeText(r.call("trace"))), r.replies.missed(), state == "fault"
	}
	return report, value, 0
}

func (r *runner) start(start *Start, globals []byte) {
	r.replies = newReplies(start.Code, r.needs)
	// The line before the code is taken off again in js/fault.js.
	source, file := "(async function () {\n"+start.Code+"\n})", "program"
	given := *start
	if r.unwatched = r.unwatched || start.Watched == ""; r.unwatched {
		given.Probes = nil
	} else {
		source, file = start.Watched, "watched"
	}
	given.Watched, given.Zone = "", nil
	settings, err := json.Marshal(given)
	must(err)
	r.call("prepare", r.parse(string(settings)), r.build(globals, nil, nil))
	if body, ok := r.evalProgram(source, file); ok {
		r.call("start", body)
	} else {
		r.call("fail", body)
	}
}

func (r *runner) settle(reply *Reply, data []byte) {
	early := r.replies.early
	r.replies.early = earlyRows{}
	id := r.newInt(reply.ID)
	switch {
	case reply.Failed:
		r.call("reject", id, r.newText(reply.Message), r.newInt(reply.Status))
	case reply.Placeholder:
		r.call("standIn", id)
	default:
		list, err := json.Marshal(reply.List)
		must(err)
		var left *gap
		if reply.Gap != nil {
			left = &gap{at: *reply.Gap, begun: early, rest: r.rows(Wanted{ID: reply.ID, From: int(early.length)})}
		}
		r.call("resolve", id, r.build(data, r.rootOf(reply.ID), left), r.parse(string(list)))
	}
}

// rootOf returns the place of the reply to a call.
func (m *machine) rootOf(id int) *place {
	var op [2]string
	if json.Unmarshal([]byte(m.takeText(m.call("operation", m.newInt(id)))), &op) != nil {
		must(errors.New("a reply came for a call that is not waiting"))
	}
	return m.replies.root(op[0], op[1])
}
