package paging

import (
	"cmp"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/catalog"
)

// The places in a body where a control may be.
const (
	inJSON catalog.Location = "json"
	inForm catalog.Location = "form"
)

// control is an input that moves through a list or sizes its pages.
type control struct {
	in catalog.Location
	// key is its name on the wire; in a JSON body, its gjson path.
	key string
	// name is its folded name, and about its description in lower case.
	name, about string
	// told is its description as written.
	told   string
	schema *catalog.Schema
	// first is the number of the first page or row, where that was stated or seen.
	first    *int
	required bool
	// given reports that the caller set it.
	given bool
	role  role
	// rank says how clearly its name gives it that role.
	rank int
}

type role int

const (
	noRole role = iota
	sizes
	countsPages
	countsRows
	takesCursor
	goesBack
)

func queryControl(key string) *control {
	c := &control{in: catalog.InQuery, key: key, name: fold(key), schema: &catalog.Schema{}}
	c.role, _ = c.classify()
	return c
}

// get returns the control's value in req, or "".
func (c *control) get(req *backend.Request) string {
	switch c.in {
	case catalog.InHeader:
		return req.Header.Get(c.key)
	case inJSON:
		return gjson.GetBytes(req.Body, c.key).String()
	case inForm:
		values, _ := url.ParseQuery(string(req.Body))
		return values.Get(c.key)
	}
	for key, value := range decodedPairs(req.URL) {
		if key == c.key {
			return value
		}
	}
	return ""
}

// number returns the control's value in req, if it has one and that is a number.
func (c *control) number(req *backend.Request) (int, bool) {
	if c == nil {
		return 0, false
	}
	n, err := strconv.Atoi(c.get(req))
	return n, err == nil
}

func (c *control) withNumber(req *backend.Request, n int) *backend.Request {
	return c.with(req, gjson.Parse(strconv.Itoa(n)))
}

// with returns a copy of req in which the control has the value, or, for a
// value that does not exist, is left out.
func (c *control) with(req *backend.Request, value gjson.Result) *backend.Request {
	next := *req
	if next.Header = req.Header.Clone(); next.Header == nil {
		next.Header = http.Header{}
	}
	switch c.in {
	case catalog.InHeader:
		if next.Header.Del(c.key); value.Exists() {
			next.Header.Set(c.key, value.String())
		}
	case inJSON:
		next.Body = c.inBody(req.Body, value)
		next.Header.Set("Content-Type", cmp.Or(req.Header.Get("Content-Type"), "application/json"))
	case inForm:
		next.Body = []byte(setPair(string(req.Body), c.key, value))
		next.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	default:
		address, query, _ := strings.Cut(req.URL, "?")
		next.URL = strings.TrimSuffix(address+"?"+setPair(query, c.key, value), "?")
	}
	return &next
}

func (c *control) inBody(body []byte, value gjson.Result) []byte {
	raw := []byte(value.Raw)
	if c.schema.Type == catalog.String && value.Type != gjson.String {
		raw, _ = json.Marshal(value.String())
	}
	if n, isNumber := count(value); isNumber && (c.schema.Type == catalog.Integer || c.schema.Type == catalog.Number) {
		raw = []byte(strconv.Itoa(n))
	}
	changed, err := sjson.SetRawBytes(slices.Clone(body), c.key, raw)
	if !value.Exists() {
		changed, err = sjson.DeleteBytes(slices.Clone(body), c.key)
	}
	if err != nil {
		// The same request again is then reported as a loop.
		return body
	}
	return changed
}

var respell = strings.NewReplacer("+", "%20", "%24", "$")

// setPair sets one key of a query, and keeps the spelling of the rest.
func setPair(query, key string, value gjson.Result) string {
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool { return pair == "" || pairKey(pair) == key })
	if value.Exists() {
		pairs = append(pairs, respell.Replace(url.QueryEscape(key)+"="+url.QueryEscape(value.String())))
	}
	return strings.Join(pairs, "&")
}

func pairKey(pair string) string {
	key, _, _ := strings.Cut(pair, "=")
	decoded, err := url.QueryUnescape(key)
	if err != nil {
		return key
	}
	return decoded
}

// decodedPairs yields the keys and values in an address's query, but for those that cannot be decoded.
func decodedPairs(address string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		_, query, _ := strings.Cut(address, "?")
		for pair := range strings.SplitSeq(query, "&") {
			key, value, _ := strings.Cut(pair, "=")
			key, keyErr := url.QueryUnescape(key)
			value, valueErr := url.QueryUnescape(value)
			if pair != "" && keyErr == nil && valueErr == nil && !yield(key, value) {
				return
			}
		}
	}
}

func queryOf(address string) url.Values {
	values := url.Values{}
	for key, value := range decodedPairs(address) {
		values.Add(key, value)
	}
	return values
}

// identity is the same for requests that differ only in how a query is spelt.
func identity(req *backend.Request) string {
	address, _, _ := strings.Cut(req.URL, "?")
	var out strings.Builder
	out.WriteString(address + "?" + queryOf(req.URL).Encode() + "\n")
	_ = req.Header.Write(&out) // A Builder cannot fail.
	out.Write(req.Body)
	return out.String()
}

// start returns the value that names the first page or row, if it is described.
func (c *control) start() (int, bool) {
	switch {
	case c.first != nil:
		return *c.first, true
	case fromZero.has(c.about):
		return 0, true
	case fromOne.has(c.about):
		return 1, true
	}
	if n, ok := c.byDefault(); ok && (n == 0 || n == 1) {
		return n, true
	}
	if least := c.schema.Min; least != nil && (*least == 1 || *least == 0 && c.schema.ExclusiveMin) {
		return 1, true
	}
	// A minimum of 0 says little about pages: many servers take 0 to mean 1.
	return 0, c.role == countsRows
}

func (c *control) byDefault() (int, bool) {
	if c == nil {
		return 0, false
	}
	if stated := statedDefault().FindStringSubmatch(c.about); c.schema.Default == nil && stated != nil {
		return whole(stated[1])
	}
	return whole(c.schema.Default)
}

// most returns the largest value that the description allows, or 0.
func (c *control) most() (most int) {
	for _, member := range c.schema.Enum {
		n, _ := whole(member)
		most = max(most, n)
	}
	if bound := c.schema.Max; most == 0 && bound != nil && c.schema.Type != catalog.String {
		if most = int(min(*bound, 1e9)); c.schema.ExclusiveMax {
			most--
		}
	}
	if stated := statedMax().FindStringSubmatch(c.about); most == 0 && stated != nil {
		most, _ = strconv.Atoi(strings.ReplaceAll(stated[1], ",", ""))
		if usual, _ := c.byDefault(); most <= usual && !strings.Contains(stated[0], "max") || strings.Contains(stated[0], "default") {
			return 0
		}
	}
	return most
}

func whole(value any) (int, bool) {
	written, _ := value.(string)
	if number, ok := value.(json.Number); ok {
		written = string(number)
	}
	n, err := strconv.Atoi(written)
	return n, err == nil
}
