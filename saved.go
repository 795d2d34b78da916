package parley

import (
	"context"
	"time"

	"parley.example/parley/internal/agent"
	"parley.example/parley/internal/convert"
	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/saved"
)

// The errors about saved questions that callers branch on, with [errors.Is].
var (
	// ErrChanged means that a saved question is not the version that was named.
	ErrChanged = engine.ErrChanged
	// ErrUnreviewed means that a program may quote its owner's data, and was to be shared without Reviewed.
	ErrUnreviewed = engine.ErrUnreviewed
)

// SavedQuestion is a named program that runs with no model.
type SavedQuestion struct {
	Name string `json:"name"`
	// Owner is who saved it; "" is the operator.
	Owner string `json:"owner"`
	// Ref is what its reader calls it: Name if it is their own, and else OWNER/NAME.
	Ref string `json:"ref,omitempty"`
	// Question is what Program answers with its defaults. It may be empty.
	Question string       `json:"question,omitempty"`
	Program  string       `json:"program"`
	Params   []SavedParam `json:"params"`
	// Fixed are the members of its input that are no parameters, since the program relies on their values elsewhere too.
	Fixed []string `json:"fixed,omitempty"`
	// Sources are the only ones that it may call.
	Sources []string `json:"sources"`
	// Writes reports that it changes something, and Approval that a person must always approve that.
	Writes   bool `json:"writes,omitempty"`
	Approval bool `json:"approval,omitempty"`
	// Looked names the sources whose data its program may quote.
	Looked []string `json:"looked,omitempty"`
	Shared bool     `json:"shared"`
	// Version changes whenever Question or Program does.
	Version string    `json:"version"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// Stale says what has changed in its APIs, which keeps it from running.
	Stale []string `json:"stale,omitempty"`
	// Accepted is the program that its reader ran before, if its owner has changed it since.
	Accepted string `json:"accepted,omitempty"`
}

// SavedParam is a parameter of a saved question.
type SavedParam struct {
	Name string `json:"name"`
	// Type is "text", "number", "boolean", "date" or "time". If List is set, it takes a list of those.
	Type    string `json:"type"`
	List    bool   `json:"list,omitempty"`
	Default any    `json:"default"`
	// Choices are values that it is known to take. If Closed, the API allows no other.
	Choices []string `json:"choices,omitempty"`
	Closed  bool     `json:"closed,omitempty"`
}

// Saving asks for a question to be saved. It has a Question to plan, or a Program, or
// the Result of an earlier run. With either of those, Question says what it answers.
type Saving struct {
	// User owns it; "" is the operator.
	User     string
	Name     string
	Question string
	Program  string
	Result   *Result
	// Replace lets it take the place of the user's question of that name.
	Replace bool
	// Untried takes Program without running it.
	Untried bool
	// Reviewed is [Sharing.Reviewed], for taking the place of a shared question.
	Reviewed bool
}

// Save keeps a question under a name. It sends no write. What could not be run again is [ErrInvalid].
func (a *Agent) Save(ctx context.Context, s Saving) (*SavedQuestion, error) {
	q, _, err := a.engine.Save(ctx, agent.Request{User: s.User}, convert.To[engine.Saving](s))
	return convert.To[*SavedQuestion](q), err
}

// RunSaved runs a saved question as the operator, with args in place of its defaults. Request.Saved offers more.
func (a *Agent) RunSaved(ctx context.Context, name string, args map[string]any) *Result {
	return convert.To[*Result](a.engine.Do(ctx, agent.Request{Saved: &saved.Call{Name: name, Args: args}}))
}

// SavedQuestions returns a user's saved questions, and those that others share.
func (a *Agent) SavedQuestions(ctx context.Context, user string) ([]*SavedQuestion, error) {
	questions, err := a.engine.SavedQuestions(ctx, agent.Request{User: user})
	return convert.To[[]*SavedQuestion](questions), err
}

// SavedQuestion returns the one that a user means by NAME or OWNER/NAME, with the choices for its parameters.
func (a *Agent) SavedQuestion(ctx context.Context, user, name string) (*SavedQuestion, error) {
	q, err := a.engine.SavedQuestion(ctx, agent.Request{User: user}, name)
	return convert.To[*SavedQuestion](q), err
}

// RemoveSaved removes one of a user's saved questions.
func (a *Agent) RemoveSaved(ctx context.Context, user, name string) error {
	return a.engine.RemoveSaved(ctx, user, name)
}

// Sharing says whether other users can see and run a saved question.
type Sharing struct {
	Name   string
	Shared bool
	// Reviewed says that its owner has read a program that may quote their data, and shares it all the same.
	Reviewed bool
}

// ShareSaved shares one of a user's saved questions, or stops sharing it.
func (a *Agent) ShareSaved(ctx context.Context, user string, sharing Sharing) error {
	_, err := a.engine.ShareSaved(ctx, user, engine.Sharing(sharing))
	return err
}

// Proposal is a saved question that was planned again. Nothing changes until [Agent.AcceptSaved].
type Proposal struct {
	// Question is as it stands, and Proposed would take its place.
	Question *SavedQuestion `json:"question"`
	Proposed *SavedQuestion `json:"proposed"`
	// Before and Result are what the two give now.
	Before *Result `json:"before"`
	Result *Result `json:"result"`
	// Differences say what has changed in its API, and what those who run it would notice.
	Differences []string `json:"differences"`
}

// ReplanSaved has the model write one of a user's saved questions again. It sends no write.
func (a *Agent) ReplanSaved(ctx context.Context, user, name string) (*Proposal, error) {
	p, err := a.engine.Replan(ctx, agent.Request{User: user}, engine.Saving{Name: name})
	return convert.To[*Proposal](p), err
}

// Acceptance names the version that a person has read: of a proposal, or of another user's question.
type Acceptance struct {
	Name, Version string
	// Reviewed is [Sharing.Reviewed], for a proposal in place of a shared question.
	Reviewed bool
}

// AcceptSaved takes a proposal, or lets a user run a shared question again after its owner has changed it.
func (a *Agent) AcceptSaved(ctx context.Context, user string, acceptance Acceptance) error {
	_, err := a.engine.AcceptSaved(ctx, user, engine.Acceptance(acceptance))
	return err
}

// SavedCall asks for a saved question to be run.
type SavedCall struct {
	// Name is the name of one of the user's own, or OWNER/NAME.
	Name string
	// Args replace the defaults. Text is read as its parameter's type.
	Args map[string]any
	// Version, if set, fails the run unless the question is still that version.
	Version string
	// Unattended refuses every write.
	Unattended bool
}

// SavedOrigin names the saved question that a [Result] came from.
type SavedOrigin struct {
	// Ref is what the runner calls it: Name if it is their own, and else OWNER/NAME.
	Ref string `json:"ref"`
	// Name is what its owner calls it.
	Name string `json:"name"`
	// Owner is who saved it; "" is the operator.
	Owner string `json:"owner"`
	// Version changes whenever its question or its program does.
	Version string `json:"version"`
	// Args are the values of all its parameters, defaults included.
	Args map[string]any `json:"args"`
	// Replan reports that it no longer fits its API or the data, and should be planned again.
	Replan bool `json:"replan,omitempty"`
	// Doubted reports that a field which it reads is not as it was when it was saved. The assumptions say how that was taken.
	Doubted bool `json:"doubted,omitempty"`
}
