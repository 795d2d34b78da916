// Package backend is the seam between programs and the things they call: an
// operation and its arguments in, a response out.
package backend

import (
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"slices"

	"parley.example/parley/internal/backend/spool"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/result"
)

// Backend carries out the operations of one source. It is safe for concurrent
// use. One that holds connections also implements [io.Closer].
type Backend interface {
	// Prepare checks args, whose numbers are [json.Number], and writes the
	// request. It does no I/O and gives the same request every time, so that
	// what a person approves is what is sent. Its errors are [*Error]s of kind
	// BadArguments, Refused or, if no server is known, Unavailable.
	Prepare(op *catalog.Op, args map[string]any) (*Request, error)
	// Send makes the request, and for a read follows its pages and retries.
	// A write is sent at most once. Its errors are [*Error]s or ctx's.
	Send(ctx context.Context, req *Request, opts Options) (*Response, error)
}

// Request is a call that is ready to send. It holds no credential: the guard's
// transport adds those on the way out.
type Request struct {
	Op *catalog.Op
	// Args are the arguments as checked, in their schemas' types.
	Args map[string]any
	// Generated are the values made for dynamic presets, keyed as Args are. Given
	// as arguments, they make the same request again.
	Generated map[string]string
	// Back ends that are not HTTP fill these with the nearest readable thing.
	Method string
	URL    string
	Header http.Header
	Body   []byte
}

// Options shape one Send.
type Options struct {
	// Limit asks for only the first so many rows; 0 means all.
	Limit int
	// Count asks for the number of rows in place of the rows.
	Count bool
	// Verbatim makes exactly one request, and keeps the reply in Response.Raw.
	Verbatim bool
	// Cap is the most rows that the operation has been seen to give, where that
	// looks like a limit of the server's; 0 if none is known.
	Cap int
	// Budget is shared by the calls of one run. Nil means no bound.
	Budget *Budget
	// Disk, if set, lets a long list come back in Response.Stored.
	Disk *spool.Disk
	// Feed, if set, is offered that list's rows as they reach the disk.
	Feed *spool.Feed
	// Progress, if set, hears of each page. Total is -1 while unknown.
	Progress func(pages, rows, total int)
}

// Response is a successful call, with all its pages joined.
type Response struct {
	// Data is valid JSON in the shape of one page, or the number that Count
	// asked for. Numbers keep every digit.
	Data json.RawMessage `json:"data"`
	// Stored takes the place of Data for a list that went to Options.Disk. Whoever
	// offers a disk reads the response through JSON, Head or Parts.
	Stored *spool.List `json:"-"`
	Status int         `json:"status"`
	Pages  int         `json:"pages"`
	// List reports that the reply is a list of rows. RowsAt is then the path
	// of keys from a page to its array: empty if the page is the array.
	List   bool     `json:"list,omitempty"`
	RowsAt []string `json:"rows_at,omitempty"`
	// Rows is the number of rows in Data or counted; 1 for a single record.
	Rows int `json:"rows"`
	// Sample holds, for Count, the rows that were read on the way, as a JSON
	// array, so that filters can be held against them.
	Sample json.RawMessage `json:"sample,omitempty"`
	// Cut reports that the caller's own choice (Limit, or a paging argument)
	// left rows unread. That is no gap, but Data is not the whole list.
	Cut bool `json:"cut,omitempty"`
	// Gaps say, each in a sentence for a person, what evidence is missing and why.
	Gaps []string `json:"gaps,omitempty"`
	// Capped says, in a sentence for a person, why the list may be short: its rows
	// number exactly a cap, stated or observed, and there is no way to page. Unlike
	// a gap it may be no loss, and a narrower call can get under the cap.
	Capped string `json:"capped,omitempty"`
	// Raw is set for Verbatim, and for a reply that is not text.
	Raw *result.Raw `json:"raw,omitempty"`
}

// JSON returns the data, whole. A stored list is read into memory for it.
func (r *Response) JSON() json.RawMessage {
	if r.Stored != nil {
		return r.Stored.Bytes()
	}
	return r.Data
}

// Head returns the data, but of a stored list only the first thousand or so rows.
func (r *Response) Head() json.RawMessage {
	if r.Stored != nil {
		return r.Stored.Head()
	}
	return r.Data
}

// Parts yields the data as one JSON value or, for a stored list, as several of the same
// shape, each with some of the rows. A part is valid only until the next is asked for.
func (r *Response) Parts() iter.Seq[[]byte] {
	if r.Stored != nil {
		return r.Stored.Parts()
	}
	return slices.Values([][]byte{r.Data})
}

// Contains reports whether the data has some text, which lies within one row or beside the rows.
func (r *Response) Contains(text []byte) bool {
	for part := range r.Parts() {
		if bytes.Contains(part, text) {
			return true
		}
	}
	return false
}

// MayBeShort reports whether rows may be missing that the caller did not choose to leave out.
func (r *Response) MayBeShort() bool { return len(r.Gaps) > 0 || r.Capped != "" }

type opKey struct{}

// WithOp marks the HTTP requests made under ctx as calls of op, so that the
// guard can place credentials as op's description says.
func WithOp(ctx context.Context, op *catalog.Op) context.Context {
	return context.WithValue(ctx, opKey{}, op)
}

// OpFrom returns the operation that [WithOp] set, or nil.
func OpFrom(ctx context.Context) *catalog.Op {
	op, _ := ctx.Value(opKey{}).(*catalog.Op)
	return op
}
