package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/backend/spool"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/check/program"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/plan"
	"parley.example/parley/internal/preview"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/search/sections"
	"parley.example/parley/internal/text"
)

// journalVersion is the format of the records that a journal keeps.
const journalVersion = 1

// A journal is one program and its calls: all that is needed to replay it.
// Replies reach a program in the order of its calls, so no other order is kept.
type journal struct {
	head
	// entries are the calls by ID; nil where one has not been made.
	entries []*entry
	// unconfirmed are a recipe's new values.
	unconfirmed []string
	// reuse is set for a recipe's program, and checked once a program's answer has passed the checks.
	reuse   *plan.Reuse
	checked *program.Run
	// sections are the documentation that the program's author was shown.
	sections []sections.Section
	// reportOnly forbids writes, for a replay that only finds out what happened.
	reportOnly bool
	// repairable reports that the planner can offer another program.
	repairable bool
	// corrections counts the times that a check has corrected the program.
	corrections int
	budget      *backend.Budget

	keepMu   sync.Mutex
	headKept bool
}

// head is the journal's first record.
type head struct {
	Version  int    `json:"version"`
	Question string `json:"question,omitempty"`
	// Said is the question, then earlier questions and notes.
	Said    []string `json:"said,omitempty"`
	Planner string   `json:"planner,omitempty"`
	Subject string   `json:"subject,omitempty"`
	// Saved is set if the program is a saved question's.
	Saved *origin `json:"saved,omitempty"`
	// Swayed reports that the planner had another person's saved question in view.
	Swayed bool `json:"swayed,omitempty"`
	// Code is the program, unless it is the single Call.
	Code     string                     `json:"code,omitempty"`
	Call     *sandbox.Call              `json:"call,omitempty"`
	ByPerson bool                       `json:"by_person,omitempty"`
	Now      time.Time                  `json:"now"`
	Zone     string                     `json:"zone"`
	Seed     uint64                     `json:"seed"`
	Globals  map[string]json.RawMessage `json:"globals,omitempty"`
	// Inherited are the citations of the earlier results that the program reads,
	// and InheritedGap reports that one of those was partial.
	Inherited    []result.Citation `json:"inherited,omitempty"`
	InheritedGap bool              `json:"inherited_gap,omitempty"`
	// Earlier says how far each earlier result can be trusted.
	Earlier []program.Earlier `json:"earlier,omitempty"`
	// Assumptions are the doubts that stand.
	Assumptions []assumption `json:"assumptions,omitempty"`
	// Read names the sources whose data the program or its author had from the start.
	Read      []string     `json:"read,omitempty"`
	ModelRead bool         `json:"model_read,omitempty"`
	Grant     *guard.Grant `json:"grant,omitempty"`
	Verbatim  bool         `json:"verbatim,omitempty"`
	NoModel   bool         `json:"no_model,omitempty"`
	Usage     result.Usage `json:"usage"`
	ModelSaw  []string     `json:"model_saw,omitempty"`
	Looks     []string     `json:"looks,omitempty"`
	Custody   custody      `json:"custody,omitzero"`
	// Given is the request's.
	Given []string `json:"given,omitempty"`
	// Rehearsed reports that the program has been through once without writing.
	Rehearsed bool `json:"rehearsed,omitempty"`
	// Cleared only grows, since entries refer to it by position.
	Cleared []*clearance `json:"cleared,omitempty"`
	Pending []*clearance `json:"pending,omitempty"`
	planning
}

// A clearance is permission to send one request, once.
type clearance struct {
	// Key is the call as the program makes it.
	Key    string        `json:"key"`
	Action result.Action `json:"action"`
	Write  bool          `json:"write,omitempty"`
	// Edited are arguments that a person put in place of the program's.
	Edited json.RawMessage `json:"edited,omitempty"`
	// Generated are the values that were made for the request as it was shown.
	Generated map[string]string `json:"generated,omitempty"`
	// Replaced are the program's values that are not in Edited.
	Replaced []string `json:"replaced,omitempty"`
	// Calls is set with Action.Allows, to the number of calls that those requests serve.
	Calls int `json:"calls,omitempty"`
	preview.Finding
	used, replan bool
}

// An entry is a call that was made.
type entry struct {
	Key    string        `json:"key"`
	Limit  int           `json:"limit,omitempty"`
	Count  bool          `json:"count,omitempty"`
	Action result.Action `json:"action"`
	// Cleared is one more than the position of the clearance that it used.
	Cleared int `json:"cleared,omitempty"`
	// Repeat marks a lookup that got the reply of an earlier one.
	Repeat bool `json:"repeat,omitempty"`
	// State is set for a write.
	State    result.WriteState `json:"state,omitempty"`
	Response *backend.Response `json:"response,omitempty"`
	Err      *backend.Error    `json:"error,omitempty"`

	id   int
	ref  catalog.Ref
	done chan struct{} // closed once Response or Err is set
	kept bool
	// feed is set for a read that is sent, and has its rows if they go to disk.
	feed *spool.Feed
	// total is the number of rows that a list said it has.
	total int
	// abandoned marks a read that was still in flight when its pass ended.
	abandoned bool
}

// keyOf identifies a call without keeping its arguments, which may quote a credential.
func keyOf(call sandbox.Call) string {
	return text.Digest(call.Source, call.Op, string(call.Args), call.Limit, call.Count)
}

func (r *run) newJournal(question string) *journal {
	j := &journal{budget: r.newBudget(), head: head{
		Version: journalVersion, Question: question, Said: []string{question},
		Now: r.req.Now, Zone: r.req.Now.Location().String(), Seed: rand.Uint64(), Given: r.req.Given,
		Read: slices.Clone(r.modelRead), ModelRead: len(r.modelRead) > 0 || r.looked != "", Grant: r.req.Grant, Verbatim: r.req.Verbatim, NoModel: r.req.NoModel,
	}}
	for _, turn := range r.req.History {
		j.Said = append(j.Said, turn.Question)
	}
	j.Said = append(j.Said, r.req.Notes...)
	return j
}

func (r *run) newBudget() *backend.Budget {
	return &backend.Budget{MaxRequests: r.limit(), MaxRows: r.Settings.MaxRows, MaxBytes: r.Settings.Sandbox.Memory,
		FreePages: r.pagesAreFree()}
}

func (j *journal) at(id int) *entry {
	if id < 0 || id >= len(j.entries) {
		return nil
	}
	return j.entries[id]
}

func (j *journal) put(e *entry) {
	j.keepMu.Lock()
	defer j.keepMu.Unlock()
	for len(j.entries) <= e.id {
		j.entries = append(j.entries, nil)
	}
	j.entries[e.id] = e
}

// dropAbandoned forgets the reads that were cut short, so that the next pass makes them.
func (j *journal) dropAbandoned() {
	for e := range j.made() {
		if e.abandoned {
			j.entries[e.id] = nil
		}
	}
}

// made yields the calls that were made, in order.
func (j *journal) made() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for _, e := range j.entries {
			if e != nil && !yield(e) {
				return
			}
		}
	}
}

func (e *entry) settled() bool {
	select {
	case <-e.done:
		return true
	default:
		return false
	}
}

func (e *entry) status() int {
	switch {
	case e.Response != nil:
		return e.Response.Status
	case e.Err != nil:
		return e.Err.Status
	}
	return 0
}

func (e *entry) write() *result.Write {
	if e.State == "" {
		return nil
	}
	return &result.Write{Action: e.Action, State: e.State, Status: e.status()}
}

// masked is e with no credential in its raw reply, where the caller's own may be.
func (e *entry) masked(redactor *guard.Redactor) *entry {
	kept := *e
	if e.Response != nil {
		response := *e.Response
		response.Data = response.JSON()
		response.Raw, kept.Response = redactor.Raw(response.Raw), &response
	}
	if e.Err != nil {
		failure := *e.Err
		failure.Raw, kept.Err = redactor.Raw(failure.Raw), &failure
	}
	return &kept
}

// checkpoint makes durable all that a replay needs to come this far.
func (r *run) checkpoint(ctx context.Context, j *journal) error {
	if r.req.Keep == nil || r.disk.Err() != nil {
		return r.disk.Err()
	}
	j.keepMu.Lock()
	defer j.keepMu.Unlock()
	if err := r.checkKeepable(j); err != nil {
		return err
	}
	if !j.headKept {
		j.Usage, j.Custody, j.ModelSaw = r.usage(), r.custodyNow(ctx), r.sight.sources
		j.Looks = r.looks
		if err := r.req.Keep(ctx, Record{Data: r.Redactor.Bytes(text.JSON(j.head))}); err != nil {
			return fmt.Errorf("the run's journal could not be kept: %w", err)
		}
		j.headKept = true
	}
	var due []*entry
	for e := range j.made() {
		switch {
		case e.kept || !e.settled():
		case r.req.AuditOnly && e.State == "":
			e.kept = true
		default:
			due = append(due, e)
		}
	}
	for i, e := range due {
		if err := r.keepLocked(ctx, e, i < len(due)-1); err != nil {
			return err
		}
	}
	for _, e := range due {
		e.kept = true
	}
	return nil
}

// keep makes one write's present state durable.
func (r *run) keep(ctx context.Context, j *journal, e *entry, final bool) error {
	if r.req.Keep == nil {
		return nil
	}
	j.keepMu.Lock()
	defer j.keepMu.Unlock()
	err := r.keepLocked(ctx, e, false)
	e.kept = final && err == nil
	return err
}

func (r *run) keepLocked(ctx context.Context, e *entry, more bool) error {
	if err := r.req.Keep(ctx, Record{Seq: e.id + 1, Data: text.JSON(e.masked(r.Redactor)), Write: e.write(), More: more}); err != nil {
		return fmt.Errorf("the run's journal could not be kept: %w", err)
	}
	return nil
}
