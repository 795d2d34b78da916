package gateway

import (
	"fmt"
	"math"
	"net/http"
	"strconv"

	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/result"
)

// meter returns what limits the question's model calls, if its caller has no token.
func (q *query) meter() *engine.Meter {
	// This machine's own callers, and all those of a Tyk or of a proxy here, cannot be told apart.
	client := q.Guard.ClientIP(q.r)
	if q.r.RemoteAddr == "" || client.IsLoopback() {
		return new(engine.Meter)
	}
	return &engine.Meter{Admit: func() *engine.OverLimit {
		wait := q.anonymousRate.Take(q.r.Context(), client)
		if wait == 0 {
			return nil
		}
		rate := q.Env.Values().Gateway.AnonymousRate
		return &engine.OverLimit{Wait: wait,
			Reason: fmt.Sprintf("an address with no Parley token may make only %d model calls a minute. The operator can raise that with %s", rate.Value, rate.Name)}
	}}
}

// refusedByLimit answers a question that failed for want of a model call, and reports whether it has.
// One that has sent a write is not refused so, since its caller would send it again.
func (q *query) refusedByLimit(over *engine.OverLimit, res *result.Result) bool {
	if over == nil || res.Outcome != result.Failed || len(res.Writes) > 0 {
		return false
	}
	q.w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(over.Wait.Seconds()))))
	q.fail(http.StatusTooManyRequests, result.Failed, "The model was not asked, since %s.", over.Reason)
	return true
}
