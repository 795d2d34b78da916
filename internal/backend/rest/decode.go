package rest

import (
	"bytes"
	"encoding/json"
	"mime"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/backend/paging"
	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/result"
	"parley.example/parley/internal/text"
	"parley.example/parley/internal/text/outline"
)

// decode turns a successful reply into JSON. One that is not what the
// description promised is an error, since a program would misread it.
func decode(req *backend.Request, raw *result.Raw) (*paging.Reply, error) {
	d := &decoding{req: req, raw: raw, detail: req.Op.Detail()}
	if schema := d.detail.Response; schema != nil {
		d.structured = schema.Type == catalog.Object || schema.Type == catalog.Array
	}
	d.promised = d.structured && isRead(req)
	d.otherTypes = slices.ContainsFunc(d.detail.Produces, func(media string) bool { return !isJSON(media) })
	if d.notReady() {
		failure := unreadable(raw.Status, "says that the result is still being worked out (HTTP 202); try again shortly")
		failure.Wait = retryAfter(raw)
		return nil, failure
	}
	data, err := d.data()
	if err != nil {
		return nil, err
	} else if data == nil {
		return binary(raw), nil
	}
	reply := &paging.Reply{Status: raw.Status, Header: raw.Header, Data: withHeaders(data, d.detail, raw.Status, raw.Header)}
	if len(d.detail.Headers) == 0 && len(reply.Data) == len(data) {
		reply.Outline = d.outline
	}
	return reply, nil
}

// decoding is one reply, and what the description says of it.
type decoding struct {
	req    *backend.Request
	raw    *result.Raw
	detail *catalog.Detail
	// structured reports that an object or an array is described, and promised that a read is to give one.
	structured, promised bool
	// otherTypes reports that the reply may be something other than JSON.
	otherTypes bool
	// outline is set once the reply is found to be JSON as it stands.
	outline *outline.Outline
}

// notReady reports a read's 202 that means "ask again". One that holds what was
// described is the result, and one to a POST names a job that asking again would start anew.
func (d *decoding) notReady() bool {
	if d.raw.Status != http.StatusAccepted || !isRead(d.req) {
		return false
	}
	body := gjson.ParseBytes(d.raw.Body)
	for name := range body.Map() {
		if _, described := d.detail.Response.Field(name); described && !d.req.Op.List {
			return false
		}
	}
	return !body.Get("0").Exists() && (d.req.Method == http.MethodGet || d.req.Op.List)
}

// data is nil for a reply that is not text.
func (d *decoding) data() ([]byte, error) {
	status := d.raw.Status
	media, params, _ := mime.ParseMediaType(http.Header(d.raw.Header).Get("Content-Type"))
	if status == http.StatusSeeOther || len(bytes.TrimSpace(d.raw.Body)) == 0 {
		return d.nothing(media)
	}
	body, isText := toUTF8(d.raw.Body, media, params["charset"])
	switch {
	case !isText && !d.promised:
		return nil, nil
	case !isText:
		return nil, unreadable(status, "is not text, where the description promises data; check the server's address")
	case d.isStrayPage(media, bytes.TrimSpace(body)):
		return nil, unreadable(status, "is an HTML page, not data. It may be a sign-in page: check the credential and the server's address")
	}
	data, err := d.parse(media, params["charset"], body)
	wantsJSON := d.promised || isJSON(media) && isRead(d.req) && !d.otherTypes
	switch {
	case err != nil && isRead(d.req):
		failure := unreadable(status, "is not valid in the format that it claims; try again later")
		failure.Said = backend.Said(err.Error())
		return nil, failure
	case data == nil && wantsJSON:
		return nil, unreadable(status, "is not valid JSON: it was cut off, or is something else. Check the server's address, or try again later")
	case data == nil || err != nil:
		// A write was done, and must not be reported as failed.
		data = text.JSON(string(body))
	case d.promised && d.req.Op.List && !d.otherTypes && bytes.IndexAny(data, "[{n") != 0:
		failure := unreadable(status, "is a single value, where the description promises a list; try again later")
		failure.Said = backend.Said(string(data))
		return nil, failure
	}
	return data, nil
}

// nothing is the data of a reply that has no body.
func (d *decoding) nothing(media string) ([]byte, error) {
	expected := d.raw.Status == http.StatusOK && d.req.Method != http.MethodHead
	switch {
	case expected && (media == catalog.EventStream || catalog.IsJSONLines(media)):
		return []byte("[]"), nil
	case expected && d.promised && !d.otherTypes:
		return nil, unreadable(d.raw.Status, "is empty, where the description promises data; try again later")
	}
	return []byte("null"), nil
}

func (d *decoding) isStrayPage(media string, body []byte) bool {
	if isHTML(body) && (d.structured || !d.otherTypes && (media == "text/html" || isJSON(media))) {
		return true
	}
	return media == "text/html" && d.promised && !json.Valid(body)
}

// parse gives nil for text in no format that it knows.
func (d *decoding) parse(media, charset string, body []byte) ([]byte, error) {
	start := bytes.TrimSpace(body)
	opens := bytes.IndexAny(start, "{[") == 0
	mayBeJSON := isJSON(media) || d.structured || !d.otherTypes && opens
	switch {
	case media == catalog.EventStream:
		return readEvents(body)
	case catalog.IsJSONLines(media):
		return readJSONLines(start)
	case mayBeJSON && d.readsAsJSON(start):
		return start, nil
	case isXML(media):
		return readXML(body, charset != "" || !bytes.Equal(body, d.raw.Body), d.detail.Response)
	case strings.HasSuffix(media, "csv") || media == "text/tab-separated-values":
		return readCSV(body, media, d.detail.Response)
	case mayBeJSON && opens:
		// Servers send JSON Lines under every type of JSON.
		rows, _ := readJSONLines(start)
		return rows, nil
	}
	return nil, nil
}

func (d *decoding) readsAsJSON(body []byte) bool {
	d.outline = outline.Of(body)
	return d.outline != nil
}

// binary describes a reply that is not text, and keeps it whole.
func binary(raw *result.Raw) *paging.Reply {
	header := http.Header(raw.Header)
	about := map[string]any{"content_type": header.Get("Content-Type"), "bytes": len(raw.Body)}
	if _, params, _ := mime.ParseMediaType(header.Get("Content-Disposition")); params["filename"] != "" {
		about["filename"] = params["filename"]
	}
	return &paging.Reply{Status: raw.Status, Header: header, Data: text.JSON(about), Binary: raw}
}

// toUTF8 decodes a body by its byte-order mark or its charset, and reports whether it is text.
func toUTF8(body []byte, media, charset string) ([]byte, bool) {
	family, _, _ := strings.Cut(media, "/")
	if slices.Contains([]string{"image", "audio", "video", "font"}, family) || media == "application/pdf" {
		return nil, false
	}
	if family != "text" && !isJSON(media) && !isXML(media) && charset == "" && (!utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0) {
		return nil, false
	}
	from, err := htmlindex.Get(charset)
	switch {
	case err != nil && isXML(media):
		// The document may name its own encoding.
		from = encoding.Nop
	case err != nil || from == unicode.UTF8:
		if utf8.Valid(body) {
			return bytes.TrimPrefix(body, []byte("\uFEFF")), true
		}
		from = unicode.UTF8
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(from.NewDecoder()), body)
	return decoded, err == nil
}

func isHTML(body []byte) bool {
	start := bytes.TrimSpace(body[:min(len(body), 512)])
	if !bytes.HasPrefix(start, []byte("<")) {
		return false
	}
	start = bytes.ToLower(start)
	return slices.ContainsFunc([]string{"<!doctype html", "<html", "<head>", "<body", "<form", "<script"}, func(tag string) bool {
		return bytes.Contains(start, []byte(tag)) && !bytes.HasPrefix(start, []byte("<?xml"))
	})
}

func isXML(media string) bool {
	media, _, _ = strings.Cut(media, ";")
	return strings.HasSuffix(media, "/xml") || strings.HasSuffix(media, "+xml")
}
