package interpreter

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"os"
)

// The child must start before main, because main may be someone else's.
func init() {
	if len(os.Args) != 2 || os.Args[1] != Arg {
		return
	}
	// During init this goroutine is tied to one thread, which makes waking it slow.
	go serve()
	select {}
}

// message is a request with its body.
type message struct {
	Request
	body []byte
}

// Report is the child's answer to a start or a reply. The message's body is the
// program's value, once it is done.
type Report struct {
	// WantsRows, if set, is all that the report says: the step goes on once that reply's rows have come. It stands first.
	WantsRows *Wanted `json:",omitempty"`
	// Step is the JSON that report() in js/run.js gives.
	Step json.RawMessage `json:",omitempty"`
	// Trace is what trace() in js/watch.js gives. It and Missed are set once the program has ended.
	Trace   json.RawMessage `json:",omitempty"`
	Missed  []Miss          `json:",omitempty"`
	faulted bool
	// OverMemory and OverOutput say which limit ended the program.
	OverMemory, OverOutput bool `json:",omitempty"`
	// Heavy reports that the process has grown, and is better not kept.
	Heavy bool `json:",omitempty"`
}

// serve answers the parent until it goes away.
func serve() {
	parent := &line{in: bufio.NewReaderSize(os.Stdin, 64<<10)}
	run := &runner{machine: newMachine(), confine: newConfiner(), rows: parent.rows}
	_, err := os.Stdout.WriteString(Greeting)
	must(err)
	for {
		next := parent.receive()
		if next.Request == (Request{}) {
			run.forget()
			continue
		}
		parent.watch()
		if next.Early != nil {
			run.buildEarly(next.Early, next.body)
		} else {
			report, value := run.step(next)
			must(Write(os.Stdout, report, value))
			if len(value) > 0 {
				run.forget()
			}
		}
		parent.unwatch()
	}
}

// receive waits for the next message, and ends the child if the parent has gone.
func (l *line) receive() message {
	head, body, err := readInto(&l.buffer, l.in, math.MaxInt)
	if err != nil {
		os.Exit(0)
	}
	next := message{body: body}
	must(json.Unmarshal(head, &next.Request))
	if next.Early == nil {
		// Its body is kept, in case the program must start again.
		l.buffer = nil
	}
	return next
}

// must ends the child. The parent reports what it wrote.
func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
