// Package plan turns a question into a program: from a recipe, from a model, or
// directly from the description.
package plan

import (
	"context"
	"encoding/json"
	"time"

	"parley.example/parley/internal/attachment"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/search/sections"
)

// Planner offers programs for a question.
type Planner interface {
	// Plan returns a program, or nil if the question is not one for this planner.
	Plan(ctx context.Context, q *Question) (*Plan, error)
}

// Question is what was asked, with all that a planner may know about it.
type Question struct {
	Text string
	// History is the conversation so far, oldest first.
	History []Turn
	// Notes are the caller's standing notes and preferences.
	Notes []string
	// Facts are what people have said of the Sources.
	Facts []Fact
	// Again reports that the person has turned down an earlier answer to it, and Wrong why, if they said.
	Again bool
	Wrong string
	// Files are attachments, which the program reads as files[name].
	Files map[string]json.RawMessage
	// Tables, if set, remembers their rows.
	Tables *attachment.Tables
	// Now is the start of the run, in the caller's time zone.
	Now     time.Time
	Sources []*catalog.Source
	// Saved is the part of the prompt that offers saved questions, if any fit.
	Saved string
	// Only, if set, is the one operation that the program may call.
	Only *catalog.Ref
	// OneCall asks for a program that makes a single call.
	OneCall bool
}

// Turn is an earlier question of a conversation. A model sees its question,
// its program and the profile of its data; only a program sees the data.
type Turn struct {
	Question string          `json:"question"`
	Program  string          `json:"program,omitempty"`
	Data     json.RawMessage `json:"data,omitempty"`
	// Citations are where Data came from.
	Citations []result.Citation `json:"citations,omitempty"`
	// Partial reports that evidence was missing from Data.
	Partial bool `json:"partial,omitempty"`
	// Assumptions are the doubts that Data stood on.
	Assumptions []string `json:"assumptions,omitempty"`
	// Wrote names the sources that the turn sent writes to.
	Wrote []string `json:"wrote,omitempty"`
	// Draft is the code that was written for Question, if any.
	Draft *result.Draft `json:"draft,omitempty"`
	// ModelRead names the sources whose own words may have shaped Program.
	ModelRead []string `json:"model_read,omitempty"`
}

// Stated returns what people have said of the sources and of an earlier answer.
func (q *Question) Stated() (said []string) {
	if q.Wrong != "" {
		said = append(said, q.Wrong)
	}
	for _, fact := range q.Facts {
		said = append(said, fact.Text)
	}
	return said
}

// ModelRead names the sources whose words may reach a model through the conversation's programs.
func (q *Question) ModelRead() (sources []string) {
	for _, turn := range q.History[max(len(q.History)-historyTurns, 0):] {
		sources = append(sources, turn.ModelRead...)
	}
	return sources
}

// Plan is a program and where it came from.
type Plan struct {
	// Planner is "recipe", "model" or "direct".
	Planner string
	Code    string
	// Subject, if set, says in a few words what the program's data is.
	Subject string
	// Reuse is set for a recipe's program.
	Reuse *Reuse
	// Sections are the parts of documentation that the program's author was shown.
	Sections []sections.Section
	// Next, if set, returns another program in place of one that failed.
	Next func(ctx context.Context, fault Fault) (*Plan, error)
	// Look, if set, shows the program's author what it asked to see, and returns its next program.
	Look func(ctx context.Context, look Look) (*Plan, error)
}

// FilledIn is the last line of a program in which placeholders were replaced by
// their values. A model is never shown such a program.
const FilledIn = "// Private values are filled in here; the model saw only placeholders."

// Look is what a program asked its author to be shown.
type Look struct {
	// Shown is the value, masked and fenced as data. Remarks say what it lacks.
	Shown   string
	Remarks []string
	Calls   []Called
}

// Fault is what a model is told about a program that failed.
type Fault struct {
	// Problems hold only such response values as the model may see.
	Problems []string
	// Said is an API's own message about a request that it would not take.
	Said string
	// Calls are the operations that the program used, and Asked those that it asked to see.
	Calls []Called
	Asked []catalog.Ref
}

// Called is an operation, and its response if it gave one. Only the response's
// profile is shown.
type Called struct {
	catalog.Ref
	Response json.RawMessage
}
