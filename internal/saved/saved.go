// Package saved holds the rules of a saved question: a program that a person has
// named and vouched for, whose input values are typed parameters. It does no I/O.
package saved

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"parley.example/parley/internal/check/program"
	"parley.example/parley/internal/plan"
	"parley.example/parley/internal/text"
)

// The limits.
const (
	// MaxPerOwner bounds how many questions one person keeps.
	MaxPerOwner = 1000
	// MaxProgram and MaxText bound a program and its question, in bytes.
	MaxProgram = 64 << 10
	MaxText    = 2 << 10
	MaxParams  = 20
	// MaxValue bounds an argument in bytes, and MaxItems the items of a list.
	MaxValue = 4 << 10
	MaxItems = 200
	// maxName bounds the name of a question or a parameter, in characters.
	maxName = 64
)

// Operator is how a reference names the owner "", who works at the command line.
const Operator = "local"

// Question is a saved question. It holds no data. Its JSON form is what is stored.
type Question struct {
	Name string `json:"name"`
	// Owner is who saved it; "" is the operator.
	Owner string `json:"owner"`
	// Ref is what the reader calls it: its name if it is their own, and else OWNER/NAME.
	Ref string `json:"ref,omitempty"`
	// Question is what the program answers with the defaults, in plain language. It may be empty.
	Question string  `json:"question,omitempty"`
	Program  string  `json:"program"`
	Params   []Param `json:"params"`
	// Fixed are the members of its input that are no parameters, since the program relies on their values elsewhere too.
	Fixed []string `json:"fixed,omitempty"`
	// Sources are the only ones that it may call.
	Sources []string `json:"sources"`
	// Uses are the operations that it calls, as they were when it was saved.
	Uses []plan.Use `json:"uses"`
	// Shapes are how their replies were made then, if it was run.
	Shapes []program.Shape `json:"shapes,omitempty"`
	// Writes reports that it is known to change something. The guard does not rely on it.
	Writes bool `json:"writes,omitempty"`
	// Approval reports that its writes needed approval when it was saved, and so always do.
	Approval bool `json:"approval,omitempty"`
	// Looked names the sources whose data its author read, and which its program may therefore quote.
	Looked []string `json:"looked,omitempty"`
	Shared bool     `json:"shared"`
	// Version changes whenever Question or Program does.
	Version string    `json:"version"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	// Proposed is the same question, planned again, until its owner accepts it. Only they see it.
	Proposed *Question `json:"proposed,omitempty"`

	// Stale says what has changed in its APIs, which keeps it from running. It is not stored.
	Stale []string `json:"stale,omitempty"`
	// Accepted is the program that this reader last agreed to, if its owner has changed it since. It is not stored.
	Accepted string `json:"accepted,omitempty"`
}

// Call asks for a saved question to be run.
type Call struct {
	// Name is the reader's own name for it, or OWNER/NAME.
	Name string
	// Args replace the defaults. Text is read as its parameter's type.
	Args map[string]any
	// Version, if set, fails the run unless the question is still that version.
	Version string
	// Unattended refuses every write, as a GET and a schedule must.
	Unattended bool
	// Watched leaves it to the caller to put the run into the history.
	Watched bool
}

// Bound is a [Call] that has found its question, and whose arguments are checked.
type Bound struct {
	*Question
	// Args has a value of the right type for every parameter, and Code is the program with them.
	Args map[string]any
	Code string
	// Borrowed reports that the question is not its runner's own.
	Borrowed   bool
	Unattended bool
}

var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{Nd}][\p{Ll}\p{Lo}\p{M}\p{Nd}_.-]*$`)
})

// fits reports whether a name matches a pattern and is short enough. A bound in a
// pattern of letters would take milliseconds to compile, at every start.
func fits(pattern *regexp.Regexp, name string) bool {
	return utf8.RuneCountInString(name) <= maxName && pattern.MatchString(name)
}

// CheckName returns a name as it is kept, in lower case.
func CheckName(name string) (string, error) {
	kept := strings.ToLower(name)
	if !fits(namePattern(), kept) {
		return "", fmt.Errorf("%q cannot name a saved question: use up to 64 letters, digits, dots, hyphens and underscores, as in open-issues", text.Line(name, 80))
	}
	return kept, nil
}

// ParseRef splits NAME or OWNER/NAME.
func ParseRef(ref string) (owner, name string, hasOwner bool) {
	at := strings.LastIndexByte(ref, '/')
	if name = strings.ToLower(ref[at+1:]); at < 0 || ref[:at] == Operator {
		return "", name, at >= 0
	}
	return ref[:at], name, true
}

// FullName is OWNER/NAME, which means the same question to everyone.
func (q *Question) FullName() string {
	if q.Owner == "" {
		return Operator + "/" + q.Name
	}
	return q.Owner + "/" + q.Name
}

// SeenBy sets Ref for a reader.
func (q *Question) SeenBy(reader string) *Question {
	if q.Ref = q.Name; q.Owner != reader {
		q.Ref, q.Proposed = q.FullName(), nil
	}
	return q
}

// Stored is q's JSON without what belongs to one reader or one moment.
func (q *Question) Stored() []byte {
	kept := *q
	kept.Ref, kept.Stale, kept.Accepted, kept.Params = "", nil, "", slices.Clone(q.Params)
	for i := range kept.Params {
		kept.Params[i].Choices, kept.Params[i].Closed = nil, false
	}
	return text.JSON(kept)
}

// ErrUnfit is in the error for a program that cannot be saved.
var ErrUnfit = errors.New("the question cannot be saved")

func unfit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnfit, fmt.Sprintf(format, args...))
}
