package gateway

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"parley.example/parley/internal/agent"
	"parley.example/parley/internal/engine"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/text"
)

const (
	outcomeHeader = "X-Parley-Outcome"
	// detailHeader carries the agent's own words where the body has api-bridge-agnt's.
	detailHeader = "X-Parley-Detail"
)

// The texts of api-bridge-agnt, which its clients match.
const (
	tooLarge      = "Query is too large"
	noOperation   = "i'm sorry but I was not able to find the service you are asking for"
	notUnderstood = "i'm sorry but I was not able to understand your query"
	internalError = "I'm sorry, but I wasn't able to process your request, it's an internal error"
)

// A phrase is the reply to a question that no operation fits.
type phrase struct {
	status int
	text   string
}

var (
	noMatch   = phrase{http.StatusNotFound, "No matching operation found"}
	noService = phrase{http.StatusNotFound, "No service available to answer the request"}
)

// run carries out req, and answers with its result.
func (q *query) run(derived *engine.Engine, req agent.Request, unmatched phrase) {
	defer q.runs.Add(-1)
	if q.runs.Add(1) > int64(q.MaxRuns) {
		if req.Tell == nil {
			q.w.Header().Set("Retry-After", "1")
			q.fail(http.StatusTooManyRequests, result.Failed, "Too many questions are in progress: try again shortly.")
			return
		}
		// The call has been made, and must not be tried again.
		req.NoModel = true
	}
	who := q.signedIn
	who.ID = cmp.Or(q.caller, req.User)
	meter := q.meter()
	res := q.Service.RunTransient(meter.Over(q.r.Context()), derived, who, req)
	q.Log.InfoContext(q.r.Context(), "gateway question", "api", q.api.id, "outcome", res.Outcome, "planner", res.Planner,
		"writes", len(res.Writes), "caller", q.caller, "ms", res.ElapsedMS)
	if req.Tell == nil && q.refusedByLimit(meter.Refusal(), res) {
		return
	}
	if req.Verbatim && res.Raw != nil {
		q.sendRaw(res)
		return
	}
	status, body := verdict(res, unmatched)
	q.send(status, body, res)
}

// verdict returns the status and the prose for a result.
func verdict(res *result.Result, unmatched phrase) (status int, body string) {
	failure, worked := 0, false
	for _, c := range res.Citations {
		if worked = worked || c.Status/100 == 2; c.Status >= http.StatusBadRequest {
			failure = c.Status
		}
	}
	if res.Connect != nil {
		return http.StatusForbidden, res.Answer
	}
	switch res.Outcome {
	case result.Answered, result.Empty:
		return http.StatusOK, res.Answer
	case result.NeedsInput:
		return http.StatusUnprocessableEntity, res.Answer
	case result.Refused, result.NeedsApproval:
		return http.StatusForbidden, res.Answer
	case result.CannotAnswer:
		return unmatched.status, unmatched.text
	}
	failedWrite := slices.ContainsFunc(res.Writes, func(w result.Write) bool { return w.State != result.Sent || w.Status >= http.StatusBadRequest })
	switch {
	case res.Outcome == result.Partial && worked && !failedWrite:
		return http.StatusOK, res.Answer
	case res.Outcome == result.NotFound || res.Checks.Sufficiency == result.Fail && failure != 0:
		return cmp.Or(failure, http.StatusNotFound), res.Answer
	case res.Checks.Sufficiency == result.Fail:
		return http.StatusBadGateway, res.Answer
	case len(res.Citations)+len(res.Writes) > 0:
		return http.StatusInternalServerError, res.Answer
	case res.Usage.ModelCalls > 0:
		return http.StatusInternalServerError, notUnderstood
	}
	return http.StatusInternalServerError, internalError + "\n" + res.Answer
}

// fail answers a question that was not run.
func (q *query) fail(status int, outcome result.Outcome, format string, args ...any) {
	res := agent.Failure(fmt.Errorf(format, args...))
	res.Outcome, res.Answer = outcome, q.Engine.Redact(fmt.Sprintf(format, args...))
	q.send(status, res.Answer, res)
}

func (q *query) send(status int, body string, res *result.Result) {
	q.w.Header().Set(outcomeHeader, string(res.Outcome))
	q.w.Header().Set("Cache-Control", "no-store")
	if prefersJSON(q.r.Header) {
		sendJSON(q.w, status, res)
		return
	}
	if !strings.Contains(body, res.Answer) {
		q.w.Header().Set(detailHeader, text.Printable(text.Line(res.Answer, 500)))
	}
	for _, assumption := range res.Unstated() {
		body += "\n" + assumption
	}
	plain(q.w, status, text.Printable(body))
}

// sendRaw answers as the upstream did.
func (q *query) sendRaw(res *result.Result) {
	header := q.w.Header()
	hopByHop := "Connection,Keep-Alive,Proxy-Authenticate,Trailer,Transfer-Encoding,Upgrade,Content-Length," + strings.Join(res.Raw.Header["Connection"], ",")
	upstream := http.Header(res.Raw.Header).Clone()
	for name := range strings.SplitSeq(hopByHop, ",") {
		upstream.Del(strings.TrimSpace(name))
	}
	q.passOn(q.w, q.r, upstream)
	for name, values := range upstream {
		header[name] = append(header[name], values...)
	}
	header.Set(outcomeHeader, string(res.Outcome))
	status := res.Raw.Status
	if status < http.StatusOK {
		// An MCP server's reply has no status.
		status, _ = verdict(res, noMatch)
	}
	q.w.WriteHeader(status)
	_, _ = q.w.Write(res.Raw.Body) // The client has gone.
}

// prefersJSON reports whether Accept puts JSON above prose. Many libraries list both, and expect prose.
func prefersJSON(header http.Header) bool {
	quality := map[string]float64{}
	for item := range strings.SplitSeq(strings.Join(header.Values("Accept"), ","), ",") {
		media, params, _ := mime.ParseMediaType(item)
		if quality[media] = 1; params["q"] != "" {
			quality[media], _ = strconv.ParseFloat(params["q"], 64)
		}
	}
	return quality["application/json"] > quality["text/plain"]
}

func plain(w http.ResponseWriter, status int, body string) { http.Error(w, body, status) }

func sendJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(append(text.JSON(body), '\n')) // The client has gone.
}
