package guard

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/backend/paging"
	"parley.example/parley/internal/text"
)

const (
	// mostKept bounds the bodies that one source keeps, and largestKept each of them, in bytes.
	mostKept, largestKept = 8 << 20, 1 << 20
	// shortestTag tells a hash of a body from a version number, which may stay as computed fields change.
	shortestTag = 20
)

// bodyHeaders describe a body, and so hold for as long as it is unchanged.
var bodyHeaders = []string{"Content-Type", "Content-Length", "Content-Encoding", "Content-Language", "Content-Disposition", "Last-Modified", "Accept-Ranges"}

// passingHeaders say nothing of the data.
var passingHeaders = []string{"Date", "Server", "Etag", "Cache-Control", "Expires", "Age", "Vary", "Allow", "Connection", "Keep-Alive", "Set-Cookie"}

// A revalidator keeps, in memory, replies that have an ETag, and asks the server
// whether one still holds in place of fetching it again. It never answers unasked.
type revalidator struct {
	mu   sync.Mutex
	kept map[string]*keptReply
	size int
}

type keptReply struct {
	header http.Header
	body   []byte
}

// send makes a signed request with next.
func (v *revalidator) send(req *http.Request, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	if !mayRevalidate(req) {
		return next(req)
	}
	// The headers hold the credential, so that nobody gets what another was sent.
	key := func() string { return text.Digest(req.URL.String(), req.Header) }
	if kept := v.get(key); kept != nil && kept.hidesNoPage(req) {
		asking := req.Clone(req.Context())
		asking.Header.Set("If-None-Match", kept.header.Get("ETag"))
		resp, err := next(asking)
		if err != nil || resp.StatusCode != http.StatusNotModified {
			return v.watch(key, resp), err
		}
		resp.Body.Close()
		if kept.confirmedBy(resp.Header) {
			return kept.restore(resp), nil
		}
		// Asking would only ever cost a second request.
		v.put(key(), &keptReply{})
	}
	resp, err := next(req)
	return v.watch(key, resp), err
}

func mayRevalidate(req *http.Request) bool {
	conditional := slices.ContainsFunc(slices.Collect(maps.Keys(req.Header)), func(name string) bool {
		return strings.HasPrefix(name, "If-") || name == "Range"
	})
	return req.Method == http.MethodGet && req.ContentLength == 0 && backend.OpFrom(req.Context()) != nil && !isWrite(req) && !conditional
}

// confirmedBy reports whether a 304 repeats the headers that may change while a body
// does not, such as a total or a link to the next page. The old ones are never used.
func (k *keptReply) confirmedBy(header http.Header) bool {
	for name := range k.header {
		if header[name] == nil && !slices.Contains(bodyHeaders, name) && !slices.Contains(passingHeaders, name) {
			return false
		}
	}
	return true
}

// restore turns a 304 into the reply that it stands for.
func (k *keptReply) restore(resp *http.Response) *http.Response {
	for _, name := range bodyHeaders {
		if resp.Header.Del(name); k.header[name] != nil {
			resp.Header[name] = k.header[name]
		}
	}
	resp.StatusCode, resp.Status = http.StatusOK, "200 OK"
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(k.body)), int64(len(k.body))
	return resp
}

// watch has resp kept once its body has been read, if it may be.
func (v *revalidator) watch(key func() string, resp *http.Response) *http.Response {
	if resp == nil || resp.StatusCode != http.StatusOK || resp.ContentLength > largestKept {
		return resp
	}
	if len(resp.Header.Get("ETag")) < shortestTag || strings.Contains(resp.Header.Get("Cache-Control"), "no-store") {
		return resp
	}
	header, name := resp.Header.Clone(), key()
	resp.Body = &copying{ReadCloser: resp.Body, whole: func(body []byte) { v.put(name, &keptReply{header: header, body: body}) }}
	return resp
}

// hidesNoPage reports false for what may be a full page with no link. One more row
// would change only a header that it does not have, and a 304 need not tell of that.
func (k *keptReply) hidesNoPage(req *http.Request) bool {
	return k.header.Get("Link") != "" || gjson.ValidBytes(k.body) && !mayBeFullPage(req, gjson.ParseBytes(k.body))
}

// mayBeFullPage reports whether a value is, or holds outside any row, a list that may fill a page.
func mayBeFullPage(req *http.Request, value gjson.Result) bool {
	if value.IsObject() {
		return slices.ContainsFunc(value.Get("@values").Array(), func(member gjson.Result) bool { return mayBeFullPage(req, member) })
	}
	rows := value.Get("#")
	if !value.IsArray() || rows.Int() == 0 {
		return false
	}
	// A size may come from a link, under a name that the description lacks.
	asked := slices.Concat(slices.Collect(maps.Values(req.URL.Query()))...)
	sent := &backend.Request{Op: backend.OpFrom(req.Context()), Method: req.Method, URL: req.URL.String(), Header: req.Header}
	return slices.Contains(asked, rows.Raw) || paging.MayFillPage(sent, int(rows.Int()))
}

// get returns nil unless the server is to be asked.
func (v *revalidator) get(key func() string) *keptReply {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.kept) == 0 {
		return nil
	}
	if kept := v.kept[key()]; kept != nil && kept.header != nil {
		return kept
	}
	return nil
}

// put keeps a reply in place of any others that leave no room for it. One with no header bars its key.
func (v *revalidator) put(key string, reply *keptReply) {
	const overhead = 1 << 10
	v.mu.Lock()
	defer v.mu.Unlock()
	if old := v.kept[key]; old != nil {
		if old.header == nil {
			return
		}
		v.size -= len(old.body) + overhead
		delete(v.kept, key)
	}
	v.size += len(reply.body) + overhead
	for other, old := range v.kept {
		if v.size <= mostKept {
			break
		}
		v.size -= len(old.body) + overhead
		delete(v.kept, other)
	}
	if v.kept == nil {
		v.kept = map[string]*keptReply{}
	}
	v.kept[key] = reply
}

// copying gives whole a copy of a body that is read to its end, and is no larger than largestKept.
type copying struct {
	io.ReadCloser
	read  []byte
	whole func([]byte)
}

func (c *copying) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if c.whole == nil || len(c.read)+n > largestKept {
		c.read, c.whole = nil, nil
		return n, err
	}
	if c.read = append(c.read, p[:n]...); err == io.EOF {
		c.whole(c.read)
		c.whole = nil
	}
	return n, err
}
