package client

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// SavedQuestion is a named program that runs with no model.
type SavedQuestion struct {
	Name      string       `json:"name"`
	Owner     string       `json:"owner" doc:"Who saved it; empty for the operator."`
	OwnerName string       `json:"ownerName,omitempty" doc:"For show, if it is another person's."`
	Ref       string       `json:"ref" doc:"What you call it in a request: its name if it is your own, and else OWNER/NAME."`
	Question  string       `json:"question,omitempty" doc:"What it answers with its defaults."`
	Program   string       `json:"program,omitempty" doc:"Absent from a list."`
	Params    []SavedParam `json:"params"`
	Fixed     []string     `json:"fixed,omitempty" doc:"Members of its input that are no parameters, since the program relies on their values elsewhere too."`
	Sources   []string     `json:"sources"`
	Writes    bool         `json:"writes,omitempty" doc:"It changes data, so it runs only by POST."`
	Approval  bool         `json:"approval,omitempty" doc:"Its writes always need approval."`
	Looked    []string     `json:"looked,omitempty" doc:"The sources whose data its program may quote. Sharing it then needs reviewed."`
	Shared    bool         `json:"shared"`
	Version   string       `json:"version" doc:"Changes whenever the program or the question does."`
	Created   time.Time    `json:"created"`
	Updated   time.Time    `json:"updated"`
	Stale     []string     `json:"stale,omitempty" doc:"What has changed in its API. It fails until it is planned again."`
	Changed   bool         `json:"changed,omitempty" doc:"Its owner has changed the program since you ran it. It runs once you accept that."`
	Accepted  string       `json:"accepted,omitempty" doc:"If changed: the program that you ran before."`
}

// SavedParam is a parameter of a saved question.
type SavedParam struct {
	Name    string   `json:"name"`
	Type    string   `json:"type" enum:"text,number,boolean,date,time"`
	List    bool     `json:"list,omitempty" doc:"It takes a list of that type."`
	Default any      `json:"default"`
	Choices []string `json:"choices,omitempty" doc:"Values that it is known to take. Absent from a list."`
	Closed  bool     `json:"closed,omitempty" doc:"It takes only the choices."`
}

// SavedOrigin names the saved question that a [Result] came from.
type SavedOrigin struct {
	// Ref is what the runner calls it: Name if it is their own, and else OWNER/NAME.
	Ref     string `json:"ref"`
	Name    string `json:"name"`
	Owner   string `json:"owner"`
	Version string `json:"version"`
	// Args are the values of all its parameters, defaults included.
	Args map[string]any `json:"args"`
	// Replan reports that it no longer fits its API or the data, and should be planned again.
	Replan bool `json:"replan,omitempty"`
	// Doubted reports that a field which it reads is not as it was when it was saved. The assumptions say how that was taken.
	Doubted bool `json:"doubted,omitempty"`
}

// SavedQuestions is a list of them.
type SavedQuestions struct {
	Questions []SavedQuestion `json:"questions"`
}

// SavedQuestions lists your saved questions, and those that others share with you.
func (c *Client) SavedQuestions(ctx context.Context) (*SavedQuestions, error) {
	return get[SavedQuestions](ctx, c, "questions", None{})
}

// SavedRef names a saved question.
type SavedRef struct {
	Name string `json:"name" minLength:"1" maxLength:"300" doc:"NAME, or OWNER/NAME."`
}

// SavedReply holds a saved question.
type SavedReply struct {
	Question SavedQuestion `json:"question"`
	Result   *Result       `json:"result,omitempty" doc:"The run that it was saved from."`
}

// SavedQuestion returns one, with its program and the choices for its parameters.
func (c *Client) SavedQuestion(ctx context.Context, in SavedRef) (*SavedReply, error) {
	return get[SavedReply](ctx, c, "questions/show", in)
}

// Saving is what to save: a question to plan, a program, or an earlier run.
type Saving struct {
	Name     string      `json:"name" minLength:"1" maxLength:"64"`
	Question string      `json:"question,omitempty" maxLength:"2048" doc:"Planned, unless it comes with a program or a run, which it then describes."`
	Program  string      `json:"program,omitempty" maxLength:"65536"`
	RunID    string      `json:"runId,omitempty" maxLength:"200" doc:"One of your runs, whose program is saved."`
	Replace  bool        `json:"replace,omitempty" doc:"Take the place of your question of that name."`
	Reviewed bool        `json:"reviewed,omitempty" doc:"As for sharing, when it replaces a shared question."`
	Options  TurnOptions `json:"options,omitzero"`
}

// Save keeps a question under a name. It sends no write.
func (c *Client) Save(ctx context.Context, in Saving) (*SavedReply, error) {
	return post[SavedReply](ctx, c, "questions", in)
}

// RemoveSaved removes one of your saved questions.
func (c *Client) RemoveSaved(ctx context.Context, in SavedRef) (*Deleted, error) {
	return post[Deleted](ctx, c, "questions/remove", in)
}

// Sharing says whether others may run one of your saved questions.
type Sharing struct {
	Name     string `json:"name" minLength:"1" maxLength:"300"`
	Shared   bool   `json:"shared"`
	Reviewed bool   `json:"reviewed,omitempty" doc:"You have read a program that may quote your data. Without it, such a one is refused as unreviewed."`
}

// ShareSaved shares a question with everyone who may use its sources, or stops that. An admin may stop anyone's.
func (c *Client) ShareSaved(ctx context.Context, in Sharing) (*SavedReply, error) {
	return post[SavedReply](ctx, c, "questions/share", in)
}

// Replanning names one of your saved questions, to be written again.
type Replanning struct {
	Name     string      `json:"name" minLength:"1" maxLength:"300"`
	Question string      `json:"question,omitempty" maxLength:"2048" doc:"New wording, in place of the saved one."`
	Options  TurnOptions `json:"options,omitzero"`
}

// Proposal is a saved question that was planned again. Nothing changes until you accept Proposed's version.
type Proposal struct {
	Question    SavedQuestion `json:"question"`
	Proposed    SavedQuestion `json:"proposed"`
	Before      *Result       `json:"before" doc:"What the saved program gives now."`
	Result      *Result       `json:"result" doc:"What the proposed one gives."`
	Differences []string      `json:"differences" doc:"What has changed in its API, and what those who run it would notice."`
}

// ReplanSaved has a model write a saved question again, for its APIs as they are now. It sends no write.
func (c *Client) ReplanSaved(ctx context.Context, in Replanning) (*Proposal, error) {
	return post[Proposal](ctx, c, "questions/replan", in)
}

// Acceptance names the version that you have read: of a proposal, or of another person's question.
type Acceptance struct {
	Name     string `json:"name" minLength:"1" maxLength:"300"`
	Version  string `json:"version" minLength:"1" maxLength:"100"`
	Reviewed bool   `json:"reviewed,omitempty" doc:"As for sharing, when a proposal replaces a shared question."`
}

// AcceptSaved takes a proposal, or lets you run a shared question again after its owner has changed it.
func (c *Client) AcceptSaved(ctx context.Context, in Acceptance) (*SavedReply, error) {
	return post[SavedReply](ctx, c, "questions/accept", in)
}

// SavedQuery runs a saved question by GET.
type SavedQuery struct {
	Name string `json:"name" minLength:"1" maxLength:"300" doc:"NAME, or OWNER/NAME."`
	// Args are the query's parameters. A list has a value for each item.
	Args url.Values `json:"-"`
}

// ArgPrefix may stand before a saved question's argument in a query, and must before one that is named format.
const ArgPrefix = "arg."

// address returns the path and the query, which begins with more.
func (q SavedQuery) address(more url.Values) string {
	for key, values := range q.Args {
		more[ArgPrefix+key] = values
	}
	return strings.TrimSuffix(savedPath(q.Name)+"?"+more.Encode(), "?")
}

func savedPath(ref string) string { return "saved/" + url.PathEscape(ref) }

// ReadSaved runs a saved question that only reads, outside any conversation.
func (c *Client) ReadSaved(ctx context.Context, in SavedQuery) (*Result, error) {
	return get[Result](ctx, c, in.address(url.Values{}), None{})
}

// SavedCall runs a saved question as a turn of a conversation, so that it can write and wait for approval.
type SavedCall struct {
	Name           string         `json:"name,omitempty" maxLength:"300" doc:"NAME, or OWNER/NAME. A name in the path takes its place."`
	Args           map[string]any `json:"args,omitempty" doc:"Values in place of the defaults. Text is read as its parameter's type."`
	Version        string         `json:"version,omitempty" maxLength:"100" doc:"Refuse to run any other version."`
	ConversationID string         `json:"conversationId,omitempty" maxLength:"200"`
	ThreadID       string         `json:"threadId,omitempty" maxLength:"200" pattern:"^[ -~]*$"`
	Options        TurnOptions    `json:"options,omitzero"`
}

// RunSaved runs a saved question. [Client.Resume] settles what it waits with.
func (c *Client) RunSaved(ctx context.Context, in SavedCall) (*Reply, error) {
	return post[Reply](ctx, c, savedPath(in.Name), in)
}

// SavedEvents is [Client.RunSaved], followed as [Client.Events] does.
func (c *Client) SavedEvents(ctx context.Context, in SavedCall) Frames {
	return c.frames(ctx, http.MethodPost, "questions/events", in)
}
