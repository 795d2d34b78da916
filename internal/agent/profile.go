package agent

import (
	"context"
	"encoding/json"
	"strconv"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/guard"
	"parley.example/parley/internal/profile"
	"parley.example/parley/internal/source"
	"parley.example/parley/internal/text"
)

// Scope is a source as one caller sees it. What is learnt in one scope is not known in another.
type Scope struct {
	Source *source.Source
	// Credentials, if set, are the caller's own, used in place of the source's.
	Credentials *guard.Credentials
	// Proxied reports calls that carry a proxied request's headers or values. Any of
	// those may say who is calling, so only names and formats are learnt from them.
	Proxied bool
}

// NewScope returns the scope of a caller who has these credentials of their own, by source.
func NewScope(s *source.Source, own map[string]guard.Credentials) Scope {
	scope := Scope{Source: s}
	if credentials, ok := own[s.Catalog.Name]; ok {
		scope.Credentials = &credentials
	}
	return scope
}

func (r *run) scope(name string) Scope {
	scope := NewScope(r.source(name), r.req.Credentials)
	if y := r.req.Relay; y != nil && y.Source == name {
		scope.Proxied = len(y.Header)+len(y.Query)+len(y.Path) > 0
	}
	return scope
}

// share says which of a source's values a model may see. Of a source that the run lacks, it may see none.
func (r *run) share(name string) source.Share {
	if s := r.source(name); s != nil {
		return s.Config.Share
	}
	return source.ShareNothing
}

// profile returns what an operation was seen to give this caller, or nil. It
// holds values only if the planner may see them.
func (r *run) profile(ctx context.Context, ref catalog.Ref) *profile.Profile {
	if r.source(ref.Source.Name) == nil {
		return nil
	}
	return r.Memory.Profile(ctx, r.scope(ref.Source.Name), ref.Op).Seen()
}

// learn adds a read's response to its operation's profile.
func (r *run) learn(ctx context.Context, ref catalog.Ref, request *backend.Request, limit int, response *backend.Response) {
	teaches := ref.Op.Effect == catalog.Read && (len(response.Data) > 0 || response.Stored != nil) && (response.Raw == nil || response.List)
	if teaches && (response.List || r.samplesRecord(ref.Op)) {
		r.Memory.Learn(ctx, r.scope(ref.Source.Name), ref.Op, profileOf(request, limit, response))
	}
}

// samplesRecord reports whether to learn from one more record of op's. As of a long list's rows, a sample of them is enough.
func (r *run) samplesRecord(op *catalog.Op) bool {
	const first, thenOneIn = 400, 16
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recordsRead[op]++
	return r.recordsRead[op] <= first || r.recordsRead[op]%thenOneIn == 0
}

// profileOf describes the response to a request, which was sent with a limit on its rows or with 0.
func profileOf(request *backend.Request, limit int, response *backend.Response) *profile.Profile {
	filters := filtersOf(request)
	hints := profile.HintsFor(request.Op)
	hints.Rearranged = len(filters) > 0
	data := response.Data
	if response.Stored != nil {
		data = response.Stored.Sample()
	}
	seen := profile.Of(data, hints)

	onePage := response.List && response.Pages <= 1 && len(response.Gaps) == 0
	if !onePage || response.Cut || response.Rows == limit || asksFor(request.Args, response.Rows) {
		return seen
	}
	// The children of two parents are often equally many by chance, unless they are many.
	const manyChildren = 20
	if response.Rows >= manyChildren && response.Rows%10 == 0 {
		filters = request.Args
	}
	return seen.Gave(response.Rows, profile.Witness{Args: text.Digest(filters), Rows: profile.DigestRows(data, response.RowsAt)})
}

// filtersOf returns a request's arguments, without those that name a record.
func filtersOf(request *backend.Request) map[string]any {
	filters, detail := map[string]any{}, request.Op.Detail()
	for key, value := range request.Args {
		if !profile.IsID(key) {
			filters[key] = value
		}
	}
	for _, param := range detail.Params {
		if param.In == catalog.InPath {
			delete(filters, detail.Key(param))
		}
	}
	return filters
}

// asksFor reports whether an argument is that very number, and so may be a limit by any name.
func asksFor(value any, rows int) bool {
	if args, ok := value.(map[string]any); ok {
		for _, arg := range args {
			if asksFor(arg, rows) {
				return true
			}
		}
	}
	number := strconv.Itoa(rows)
	return value == number || value == json.Number(number)
}
