// Package agent is the loop: it routes a question, plans a program, runs it
// behind the guard and checks what it returns.
package agent

import (
	"context"
	"encoding/json"
	"time"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/llm"
	"parley.example/parley/internal/plan"
	"parley.example/parley/internal/plan/prompt"
	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/sandbox"
	"parley.example/parley/internal/saved"
	"parley.example/parley/internal/search/rank"
	"parley.example/parley/internal/source"
)

// Agent holds what runs share. It is safe for concurrent use.
type Agent struct {
	// Asker is who the runs are for, and Sources are those that they may use.
	Asker   guard.Asker
	Sources []*source.Source
	// Present, if set, returns the asker and a source's terms as they are now.
	Present  func(ctx context.Context, source string, asker guard.Asker, terms guard.Terms) (guard.Asker, guard.Terms)
	Index    *rank.Index
	Ranking  rank.Options
	Outline  func([]*catalog.Source) *prompt.Outline
	Models   llm.Models
	Pool     *sandbox.Pool
	Redactor *guard.Redactor
	Memory   Memory
	// Fitting, if set, returns the saved questions that may answer what a user asks, likest first.
	Fitting  func(ctx context.Context, user, asked string) []*saved.Question
	Settings Settings
}

// Settings are the operator's bounds and choices for every run.
type Settings struct {
	Sandbox     sandbox.Limits
	MaxRequests int
	// MaxAllowed is how many requests a person may allow a run that needs more.
	MaxAllowed int
	MaxRows    int
	// MaxTokens caps a question's spending on models; 0 means no cap.
	MaxTokens int
	// Today, if set, is the date that every run takes for the present.
	Today time.Time
	// DataNotes has the writer remark on suspect data.
	DataNotes bool
	// JudgeProse has the writer's claims that hold no values judged, even if no judge is named.
	JudgeProse bool
}

// Memory is what runs learn. It only ever saves work, so its methods report no
// errors: a run goes on without it.
type Memory interface {
	Book(ctx context.Context, user string) *plan.Book
	KeepRecipe(ctx context.Context, user string, recipe *plan.Recipe)
	RetireRecipes(ctx context.Context, user string, recipes []*plan.Recipe)
	// Facts returns what reaches a user's prompts about these sources, and about no other.
	Facts(ctx context.Context, user string, sources []*catalog.Source) []plan.Fact
	// Profile returns what op was seen to give, or nil. Learn adds to that.
	Profile(ctx context.Context, scope Scope, op *catalog.Op) *profile.Profile
	Learn(ctx context.Context, scope Scope, op *catalog.Op, seen *profile.Profile)
}

// Request is one run. It holds a Question, a Program, an Op, a Resume or a Saved.
type Request struct {
	// Question is asked in plain language. With Op, a model fills in only that
	// operation. With Program, it is what the program was written to answer.
	Question string
	// Draft, if set, is a language: the Result then has code in it that reaches
	// Question, for a person to run, and nothing is called.
	Draft string
	// Program is run as it is, with no planning.
	Program string
	// Op is called with Args, a JSON object, and its response is the data.
	Op   string
	Args json.RawMessage
	// Limit asks Op for only the first so many rows.
	Limit int
	// Resume goes on with a run that was suspended or lost its process.
	Resume *Resume
	// Saved runs a saved question, with no model. The engine finds it, and sets Bound.
	Saved *saved.Call
	Bound *saved.Bound

	// Sources, if set, are the only ones that the run sees.
	Sources []string
	// User owns the recipes that the run uses and keeps; "" is the operator.
	User string
	// Fresh plans anew, and retires the recipes that match. With Forget, no recipe is kept or retired.
	Fresh  bool
	Forget bool
	// Wrong says why the last answer to Question was wrong. It is Fresh, and tells the model the reason.
	Wrong string
	// Profile, if set, names the model that plans, in place of GENERATOR_MODEL.
	Profile string
	// History is the conversation so far, oldest first.
	History []plan.Turn
	// Notes are standing notes and preferences, such as "my repo is acme/rocket".
	Notes []string
	// Files are attachments as JSON values, which a program reads as files[name].
	Files map[string]json.RawMessage
	// Now is the time of the question, in the asker's time zone. The zero value
	// means the present, in the local zone.
	Now time.Time
	// NoModel answers as if no model were set up.
	NoModel bool
	// Judge has a model judge the answer, even if JUDGE_MODEL names none.
	Judge bool
	// ByModel reports that a model wrote Program, so that every check applies to it.
	ByModel bool
	// Given names the sources whose data was given, before this run, to a model that made this request.
	Given []string

	// Credentials, by source, are used in place of the source's own.
	Credentials map[string]guard.Credentials
	// ReadOnly refuses every write, whatever the sources allow.
	ReadOnly bool
	// DryRun makes the reads, and ends with Result.Plan in place of the first write. It needs no access.
	DryRun bool

	// Approve is asked before any request that needs a person's approval. If it
	// is nil, such a run ends as needs_approval, and can be resumed from what Keep kept.
	// The event before each call has the plan. It is asked again if a record changes meanwhile.
	Approve func(ctx context.Context, actions []result.Action) (Decision, error)
	// Keep, if set, must store a record durably before it returns, in place of
	// any with the same Seq. It is called before and after each write and at a
	// suspension, never by two goroutines at once. If it fails, no further write is sent.
	Keep func(ctx context.Context, record Record) error
	// AuditOnly says that Keep wants only the writes, since the run will not be resumed. It gets no reads.
	AuditOnly bool
	// Steer delivers corrections to the question. Each one starts the planning
	// again, unless a write has been sent.
	Steer <-chan string

	Gateway
}

// Gateway is the part of a [Request] that only the gateway sets.
type Gateway struct {
	// Tell is a reply to put into words, in place of a question. No call is made.
	Tell *Exchange
	// Grant allows a few writes to sources that are otherwise read-only.
	Grant *guard.Grant
	// Verbatim asks for a single request, whose reply is Result.Raw.
	Verbatim bool
	// Relay holds the headers and values of a proxied request.
	Relay *Relay
}

// Verdict is a person's answer to a request for approval.
type Verdict string

// The verdicts.
const (
	Approve Verdict = "approve"
	Edit    Verdict = "edit"
	Reject  Verdict = "reject"
)

// Decision settles the actions that wait for approval, all together.
type Decision struct {
	Verdict Verdict
	// Args gives, for Edit, the arguments of each action in order, as JSON
	// objects. An empty one leaves its action as it was.
	Args []json.RawMessage
	// LeaveOut gives, for Approve and Edit, the positions of actions that are not to be sent, from 0.
	LeaveOut []int
	// Reason is shown with a rejection.
	Reason string
}

// Record is a part of a run's journal. It holds no credential.
type Record struct {
	Seq  int
	Data []byte
	// Write is set if the record is about a write, for an audit log.
	Write *result.Write
	// More says that another record follows at once. This one need not be durable until that one is.
	More bool
}

// Resume is a run's records, and what to do with it.
type Resume struct {
	Records []Record
	// Decision settles what is pending. If it is nil, the run sends no write,
	// and only reports what became of it.
	Decision *Decision
}
