package backend

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/remedy"
	"parley.example/parley/internal/text"
)

// maxErrorReport is the size past which a reply is data, whatever else it says.
const maxErrorReport = 64 << 10

// ErrorIn returns the failure that a reply reports although its status is a
// success, as {"ok": false, "error": "not_in_channel"} does, or else nil.
//
// Such a reply has a sign of failure at its top, and holds nothing that was asked
// for. A failed job has the sign too, but also an id or fields that op describes.
func ErrorIn(op *catalog.Op, data []byte) *Error {
	if len(data) > maxErrorReport || !gjson.Parse(text.View(data)).IsObject() {
		return nil
	}
	top := gjson.ParseBytes(data)
	e := readEnvelope(op, op.Detail().Response, top)
	if !e.reportsFailure() {
		return nil
	}
	failure := ErrorForCode(strings.Join(e.codes, " "))
	if failure == nil {
		failure = &Error{Kind: Rejected, Status: http.StatusUnprocessableEntity, Message: "The server answered with an error in place of the data."}
	}
	if op.Effect != catalog.Read {
		failure.Message = "The write did not work: the server answered with an error."
	}
	failure.Said = Said(top.Raw)
	return failure
}

// ErrorForCode knows the customary codes for a missing credential and for a rate
// limit, such as "invalid_auth" and "THROTTLED". It returns nil for any other.
func ErrorForCode(code string) *Error {
	code = fold(code)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(code, word) })
	}
	switch {
	case has("ratelimit", "throttled", "toomanyrequests"):
		return &Error{Kind: Unavailable, Status: http.StatusTooManyRequests, Message: "The server's rate limit was reached; ask again later."}
	case has("unauth", "invalidauth", "notauth", "forbidden", "denied", "scope"):
		return &Error{Kind: Denied, Status: http.StatusForbidden, Message: "The server wants a credential that allows this; give one, as " + remedy.WithHeader + "."}
	}
	return nil
}

// envelope is what the members at the top of a reply add up to.
type envelope struct {
	op     *catalog.Op
	schema *catalog.Schema
	// isRPC reports JSON-RPC, where the id is the request's.
	isRPC bool

	// The signs of failure: "ok": false, "status": "error", and an error or its code.
	notOK, badStatus, hasError bool
	// numbered reports an "error" that is a number, which is a code only beside a reason.
	numbered bool
	// coded reports an error with a structure, such as a code, which a record's own seldom has.
	coded bool
	// flagIsInput reports that the request may itself have set the flag.
	flagIsInput bool
	// saysOK outweighs an error beside it, which is then a remark.
	saysOK bool
	// explained reports that the reply gives a reason.
	explained bool
	codes     []string

	// What the reply holds: a record's id or rows, fields that op describes, and others.
	hasID, hasRows, hasDescribed, hasOther bool
	// undescribed reports a member of any kind that op does not describe.
	undescribed bool
}

// readEnvelope adds up the members of an object, or of the one "response" that wraps it.
func readEnvelope(op *catalog.Op, schema *catalog.Schema, top gjson.Result) *envelope {
	e := &envelope{op: op, schema: schema, isRPC: top.Get("jsonrpc").Exists()}
	for key, value := range top.ForEach {
		if value.IsObject() && strings.HasSuffix(fold(key.Str), "response") && !top.Get("@keys.1").Exists() {
			field, _ := schema.Field(key.Str)
			return readEnvelope(op, field.Schema, value)
		}
		e.add(key.Str, value)
	}
	// In JSend, the data of a "fail" is its reasons.
	if top.Get("status").Str == "fail" && top.Get("data").IsObject() {
		e.explained, e.coded = true, true
	}
	return e
}

// A role is what a member at the top of a reply is customarily for.
type role int

const (
	content role = iota
	flag
	status
	errorText
	errorCode
	code
	reason
	// remark is about the exchange, and not about any record.
	remark
)

func roleOf(name string) role {
	switch fold(name) {
	case "ok", "success", "successful", "succeeded", "issuccess":
		return flag
	case "status", "stat", "result":
		return status
	case "error", "errors", "err", "usererrors", "errormessage", "errormessages", "errormsg", "fault", "haserror", "iserror":
		return errorText
	case "errcode", "errorcode", "errno", "retcode":
		return errorCode
	case "code", "statuscode":
		return code
	case "message", "messages", "msg", "errmsg", "retmsg", "reason", "detail", "details", "errordescription", "errortype":
		return reason
	case "requestid", "traceid", "errorid", "logid", "correlationid", "timestamp", "time", "warning", "warnings", "meta", "responsemetadata",
		"documentationurl", "moreinfo", "jsonrpc", "apiversion", "typename", "clientmutationid":
		return remark
	}
	return content
}

func (e *envelope) add(name string, value gjson.Result) {
	if isBlank(value) || e.isRPC && name == "id" {
		return
	}
	_, described := e.schema.Field(name)
	e.undescribed = e.undescribed || !described
	switch role := roleOf(name); {
	case (role == flag || fold(name) == "response") && isTruthValue(value):
		e.notOK, e.saysOK = e.notOK || !value.Bool(), e.saysOK || value.Bool()
		e.flagIsInput = e.flagIsInput || takesField(e.op, name)
	case fold(name) == "error" && value.Type == gjson.Number:
		e.numbered = value.Int() != 0 && value.Int()/100 != 2
	case role == status && value.Type != gjson.JSON:
		e.addStatus(value)
	case role == errorText:
		e.addError(value)
	case role == errorCode:
		e.hasError = e.hasError || value.Int() != 0 && value.Int()/100 != 2
		e.codes = append(e.codes, value.Str, http.StatusText(int(value.Int())))
	case role == code:
		e.addStatus(value)
	case role == reason:
		e.explained, e.badStatus = true, e.badStatus || isFailureWord(value.Str)
	case role != remark:
		e.addContent(name, value, described)
	}
}

func isTruthValue(value gjson.Result) bool {
	return value.IsBool() || strings.EqualFold(value.Str, "true") || strings.EqualFold(value.Str, "false")
}

func isFailureWord(word string) bool {
	return slices.Contains([]string{"error", "fail", "failed", "failure", "notok", "nok"}, fold(word))
}

func (e *envelope) addStatus(value gjson.Result) {
	word := fold(value.Str)
	failed := isFailureWord(word) || value.Num >= http.StatusBadRequest
	e.badStatus = e.badStatus || failed
	e.saysOK = e.saysOK || word == "ok" || word == "success"
	e.codes = append(e.codes, value.Str, http.StatusText(int(value.Num)))
}

func (e *envelope) addError(value gjson.Result) {
	// A number here is a count of errors, or a rate of them.
	if value.Type == gjson.False || value.Type == gjson.Number {
		return
	}
	e.hasError, e.explained = true, true
	e.coded = e.coded || value.Get("code").Exists()
	// A code is one word. Sentences are not searched.
	if code := cmp.Or(value.Str, value.Get("code").Str, value.Get("0.code").Str); !strings.Contains(code, " ") {
		e.codes = append(e.codes, code)
	}
}

func (e *envelope) addContent(name string, value gjson.Result, described bool) {
	isID := slices.Contains([]string{"id", "uuid", "uid", "name"}, fold(name))
	// A write's refusal may echo the ids that it was given.
	isID = isID || e.op.Effect == catalog.Read && (strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "Id"))
	switch {
	case isID || value.IsObject() && value.Get("id").Exists():
		e.hasID = true
	case value.IsArray() && value.Get("0").IsObject():
		e.hasRows = true
	case value.Type == gjson.Number && value.Num == 0 && e.op.List:
		// A total of none is no content.
	case described:
		e.hasDescribed = true
	default:
		e.hasOther = true
	}
}

func (e *envelope) reportsFailure() bool {
	writes := e.op.Effect != catalog.Read
	erred := (e.hasError || e.numbered && e.explained) && !e.saysOK
	signed := e.notOK || erred || e.badStatus && (e.explained || e.op.List || writes)
	switch {
	case !signed || e.hasRows:
		return false
	case e.hasID:
		// A refusal may name the request or its target, but holds no record that is described.
		return writes && e.notOK && !e.flagIsInput && !e.hasDescribed && (e.explained || !e.hasOther)
	case writes:
		return e.notOK || !e.hasDescribed && (!e.hasOther || e.schema != nil || e.badStatus || e.coded)
	case e.hasDescribed || e.isWhatWasAskedFor():
		return false
	}
	// With nothing described, any other field may be the record's own.
	return !e.hasOther || e.schema != nil || e.notOK && e.explained || e.coded
}

// isWhatWasAskedFor reports that the signs themselves are the data, as they are
// for a health check, the state of a job or a list of errors.
func (e *envelope) isWhatWasAskedFor() bool {
	if e.schema == nil {
		return !e.notOK && roleOf(path.Base(e.op.Path)) == errorText
	}
	promisesMore, wraps := false, e.op.List
	for field := range e.schema.AllFields() {
		promisesMore = promisesMore || roleOf(field.Name) == content
		wraps = wraps || field.Name == "data" || field.Name == "result"
	}
	if e.undescribed {
		return false
	}
	emptyWrapping := wraps && e.notOK
	return !promisesMore && !emptyWrapping || e.badStatus && !wraps
}

func isBlank(value gjson.Result) bool {
	switch value.Type {
	case gjson.String:
		return value.Str == ""
	case gjson.JSON:
		return strings.Trim(value.Raw, "[]{} \t\r\n") == ""
	}
	return value.Type == gjson.Null
}

// fold gives one spelling to error_code, errorCode and "Error Code".
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
