// Package program judges what a program was seen to do with its data, to catch
// one that ran cleanly and is still wrong.
//
// A contradiction is proved by the data. A doubt is a result that a wrong guess
// would give too. Either costs a model call, so each check speaks only where
// the evidence leaves it no way to settle the matter itself.
package program

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/check/syntax"
	"parley.example/parley/internal/sandbox"
)

// Call is one call that the program made, with its Response or its Err.
type Call struct {
	ID int
	catalog.Ref
	Args     map[string]any
	Limit    int
	Count    bool
	Response *backend.Response
	Err      *backend.Error
}

// Earlier is what is known of an earlier result that the program was lent.
type Earlier struct {
	// Limited reports that it holds only the first rows of a list, and Stale
	// that the conversation has since written to its source.
	Limited bool `json:"limited,omitempty"`
	Stale   bool `json:"stale,omitempty"`
	// Assumptions are the doubts that it stood on, which whatever is made of it inherits.
	Assumptions []string `json:"assumptions,omitempty"`
}

// Run is a program that returned an answer, data or both, or that was rehearsed.
type Run struct {
	// Said is the question, then earlier questions and notes.
	Said   []string
	Script *syntax.Script
	Calls  []Call
	// Cleared is how many of the Calls were judged already, before the first write was sent.
	Cleared int
	Answer  string
	Data    json.RawMessage
	// Rehearsal reports that the program's writes were held back. Data is then their arguments.
	Rehearsal bool
	Trace     sandbox.Trace
	Globals   map[string]json.RawMessage
	Earlier   []Earlier
	Now       time.Time
	// ByPerson reports that a person wrote the program. What may be their own choice is then at most a doubt.
	ByPerson bool
	// Saved is set if it runs as a saved question.
	Saved *Saved
	// Looked is the data that the author asked to see, and so may copy from.
	Looked string
	// Knew reports whether the program's author had seen a value. If it is nil, they had seen none.
	Knew func(value string) bool
	// Read makes a read that the program did not, and returns it with its
	// Response or its Err, or with neither if it may not be made. It may be nil.
	Read func(Call) Call
}

// Kind is a way in which a program can be wrong.
type Kind string

// The kinds of finding.
const (
	NoCall        Kind = "no_call"
	Literal       Kind = "literal"
	NotAValue     Kind = "not_a_value"
	UnknownField  Kind = "unknown_field"
	WrongType     Kind = "wrong_type"
	IgnoredFilter Kind = "ignored_filter"
	IgnoredSort   Kind = "ignored_sort"
	Spelling      Kind = "spelling"
	Unmatched     Kind = "unmatched"
	NoJoin        Kind = "no_join"
	Parent        Kind = "parent"
	CutList       Kind = "cut_list"
	FirstRows     Kind = "first_rows"
	Stale         Kind = "stale"
	ChangedShape  Kind = "changed_shape"
)

// Finding is a contradiction or a doubt.
type Finding struct {
	Kind  Kind
	Doubt bool
	// Partial marks a doubt about missing evidence, and Noticed one that the program's author knows of.
	Partial, Noticed bool
	// Fault says what is wrong and Remedy, for a model, what to do. They hold no response values.
	Fault, Remedy string
	// Values are those of Field that bear on it, from Source if that is set.
	// Near reports that one of them may have been meant.
	Values        []string
	Field, Source string
	Near          bool
	// Shareable is for the caller to set, if a model may read Values.
	Shareable bool
	// Corrected, if set, is the program, corrected: run this instead.
	Corrected string
}

// Sentence is the finding with its values.
func (f Finding) Sentence() string {
	switch {
	case len(f.Values) == 0:
		return f.Fault
	case f.Near:
		return f.Fault + " Values near it: " + quoteAll(f.Values) + "."
	}
	return f.Fault + " Values there: " + quoteAll(f.Values) + "."
}

func contradiction(kind Kind, remedy, fault string, args ...any) Finding {
	return Finding{Kind: kind, Remedy: remedy, Fault: fmt.Sprintf(fault, args...)}
}

func doubt(kind Kind, remedy, fault string, args ...any) Finding {
	return contradiction(kind, remedy, fault, args...).doubtIf(true)
}

func (f Finding) doubtIf(unproved bool) Finding {
	f.Doubt = f.Doubt || unproved
	return f
}

// Report is what the checks found. Doubts and Notes are looked for only if there is no contradiction.
type Report struct {
	Contradictions, Doubts []Finding
	// Notes are sentences to append to the answer.
	Notes []string
}

const (
	// maxFindings bounds what a model is asked to fix at once.
	maxFindings = 8
	// maxReads bounds the reads that settle one program's doubts.
	maxReads = 4
)

// judge holds what the checks of one run work out once.
type judge struct {
	Run
	reads   int
	columns []*column
	tested  []test
	// result is the answer, the data and every argument.
	result string
	// zeros are notes on the categories that were asked for, and that no row has.
	zeros []string
	// names are the words of the answer that read as names.
	names []string
	// matched holds the values that the program spells out and found, and literals all of its own, folded.
	matched  map[any]bool
	literals map[string]bool
}

// Check holds a run, which needs a Script, against every check.
func Check(run Run) Report {
	j := newJudge(run)
	findings := slices.Concat(j.changedShapes(), j.unknownFields(), j.wrongTypes(), j.matches(), j.ignoredFilters(), j.literalsShown())
	findings = append(findings, j.lostArgument(findings)...)
	if !run.Rehearsal {
		findings = slices.Concat(j.noCall(), j.claimedWrite(), findings, j.notValues(), j.roundedIntegers())
	}
	if !slices.ContainsFunc(findings, func(f Finding) bool { return !f.Doubt }) {
		// These may make reads of their own.
		findings = slices.Concat(findings, j.lists(), j.earlierResults(), j.emptyReplies())
	}
	var report Report
	for _, f := range findings {
		list := &report.Contradictions
		if f.Doubt {
			list = &report.Doubts
		}
		// One that makes the answer partial is never left out.
		if (len(*list) < maxFindings || f.Partial) && !slices.ContainsFunc(*list, func(kept Finding) bool { return kept.Fault == f.Fault }) {
			*list = append(*list, f)
		}
	}
	if len(report.Contradictions) > 0 {
		report.Doubts = nil
	} else if run.Answer != "" && !run.ByPerson && !run.Rehearsal {
		report.Notes = slices.Concat(j.ties(), j.keywords(), j.zeros[:min(len(j.zeros), 1)])
	}
	return report
}

// mayBeMeant reports whether a comparison that the data speaks against may be its author's
// choice. A saved question runs unread, so one of its comparisons that matches nothing is not.
func (j *judge) mayBeMeant(o sandbox.Observation) bool {
	return j.ByPerson && (o.Hit || j.Saved == nil)
}

// read makes one of the checks' own reads.
func (j *judge) read(ref catalog.Ref, args map[string]any, limit int) Call {
	call := Call{Ref: ref, Args: args, Limit: limit}
	if j.reads++; j.Read == nil || j.reads > maxReads {
		return call
	}
	return j.Read(call)
}
