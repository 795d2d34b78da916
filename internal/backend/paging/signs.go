package paging

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

type answer int

const (
	unknown answer = iota
	yes
	no
)

// signs are what a page says of the list that it is part of.
type signs struct {
	// more is the server's own word on whether rows follow.
	more answer
	// ended reports that the place for a next page is there, and empty.
	ended bool
	// lacking reports that the server admits to leaving rows out.
	lacking bool
	// partsFailed reports that some shards or the like gave no answer.
	partsFailed bool

	link       string
	headerLink bool
	// linkArray holds the link, if an array does, and linkBody is the body that goes with it.
	linkArray member
	linkBody  gjson.Result
	token     member
	// weakToken marks a token that does not promise another page.
	weakToken bool

	// total is the number of rows in the list, or -1. A plain total is named as one.
	total      int
	plainTotal bool
	// These serve [page.sureTotal]. Named is the total before a filtered one took its place.
	sure, sureUnlessSum bool
	named               int
	// rough is a total that is only an estimate or, with atLeast, a lower bound.
	rough   int
	atLeast bool
	// pages and size are the number of pages and their size, or 0.
	pages, size int
	// position is the page's own number or offset.
	position member

	// pointers, flags and tallies are the members that go stale when pages are joined.
	pointers, flags, tallies []member
}

func (p *page) readSigns(found controls) {
	p.signs = signs{total: -1}
	p.readHeaders()
	asked, isAsked := found.size.number(p.req)
	for _, m := range p.members {
		if isAsked && m.name == found.size.name && m.Raw == strconv.Itoa(asked) {
			// A "count" may only echo the size that was asked for.
			p.size = asked
		} else if p.describesList(m) {
			p.read(m)
		}
	}
	p.readFilteredTotal()
	p.readNamesake(found)
	p.readAdmissions()
	if p.status == http.StatusPartialContent && p.total < 0 && p.more == unknown {
		p.more = yes
	}
	p.readRoughness()
	p.readStated(found.stated)
	if found.lead != nil {
		found.lead.mark(p)
	}
	// A total that the page itself exceeds, or that more rows will, counts something else.
	if p.total < len(p.rows) || p.total == len(p.rows) && p.pages > 1 {
		p.forgetTotal()
	}
}

func (p *page) readHeaders() {
	p.readLinkHeader(p.header)
	span := p.header.Get("Content-Range")
	if _, total, ok := strings.Cut(span, "/"); ok && !strings.HasPrefix(span, "bytes") {
		p.readTotal(member{name: "totalcount", Result: gjson.Parse(total)})
	}
	for _, name := range slices.Sorted(maps.Keys(p.header)) {
		if object := gjson.Parse(p.header.Get(name)); strings.Contains(fold(name), "pagina") && object.IsObject() {
			for key, inner := range object.ForEach {
				p.read(member{name: fold(key.Str), Result: inner})
			}
		} else if m := p.headerMember(name); m.name != "link" {
			p.read(m)
		}
	}
}

// headerMember returns a header as if it were a member of the envelope.
func (p *page) headerMember(name string) member {
	values := p.header.Values(name)
	if len(values) == 0 {
		return member{}
	}
	value := values[0]
	if value != "true" && value != "false" {
		value = string(gjson.AppendJSONString(nil, value))
	}
	return member{name: headerName(name), Result: gjson.Parse(value)}
}

// readNamesake finds a token that is named after the input that takes it, failing the usual names.
func (p *page) readNamesake(found controls) {
	for _, m := range p.members {
		takes := func(c *control) bool { return strings.Contains(m.name, c.name) }
		if p.token.Exists() || p.link != "" || !slices.ContainsFunc(found.cursors, takes) {
			continue
		}
		if backParam.has(m.name) || startField.has(m.name) || syncField.has(m.name) {
			continue
		}
		if m.Type == gjson.String {
			p.readPointer(m, true)
		}
		// With no counter, the cursor's own place in the reply is the only word on more.
		p.ended = p.ended || found.counter == nil && !m.IsBool() && m.String() == ""
	}
}

// describesList reports whether m is beside the rows, or in a group of facts that is.
func (p *page) describesList(m member) bool {
	for i, key := range m.path[:len(m.path)-1] {
		onWay := i < len(p.array.path) && slices.Equal(m.path[:i+1], p.array.path[:i+1])
		if !onWay && !metaField.has(fold(key)) && !nextField.has(fold(key)) {
			return false
		}
	}
	return !p.isRows(m)
}

// read takes what one member says of the list.
func (p *page) read(m member) {
	n, isCount := count(m.Result)
	switch {
	case m.IsBool(), moreField.has(m.name) && !nextField.has(m.name) && (isCount || m.Str == "true" || m.Str == "false"):
		p.readFlag(m)
	case m.IsArray() && (m.name == "links" || m.name == "link"):
		p.readLinkArray(m)
	case p.readIfPointer(m, isCount):
	case isCount:
		p.readNumber(m, n)
	case strings.HasSuffix(m.Str, "+") && (totalField.has(m.name) || vagueTotal.has(m.name)):
		p.rough, _ = strconv.Atoi(strings.Trim(strings.ReplaceAll(m.Str, ",", ""), "+"))
		p.atLeast = true
	}
}

// readIfPointer reports whether m is named as a way to the next page, and takes it.
func (p *page) readIfPointer(m member, isCount bool) bool {
	name, isText := m.name, m.Type == gjson.String
	switch {
	case nextField.has(m.parent()):
		if targetField.has(name) || tokenField.has(name) || queryControl(name).role.moves() {
			p.readPointer(m, false)
		}
	case m.IsObject() && (name == "next" || name == "nextpage" || name == "nextlink" || name == "cursor" || name == "continue"):
		// Its members say where.
	case nextField.has(name), name == "more" && isText:
		p.readPointer(m, false)
	case tokenField.has(name), name == "offset" && isText && !isCount, name == "token" && isText && metaField.has(m.parent()):
		p.readPointer(m, true)
	default:
		return false
	}
	return true
}

func (p *page) readNumber(m member, n int) {
	switch name, parent := m.name, m.parent(); {
	case leftField.has(name) && m.path != nil:
		if n > 0 {
			p.more = yes
		}
	case pagesField.has(name) || parent == "pages" && (name == "total" || name == "count"):
		p.pages = n
	case sizeParam.has(name) || limitParam.has(name):
		p.size = n
	case pageParam.has(name) || offsetParam.has(name):
		p.position = m
	case name == "value" && parent == "total":
		p.readTotal(member{m.path, "totalcount", m.Result})
	default:
		p.readTotal(m)
	}
}

func count(value gjson.Result) (int, bool) {
	if value.Type != gjson.Number && value.Type != gjson.String {
		return 0, false
	}
	n, err := strconv.Atoi(value.String())
	return n, err == nil && n >= 0
}

func (p *page) readFlag(m member) {
	on := m.Bool()
	switch {
	case lackingField.has(m.name):
		p.lacking = p.lacking || on
		return
	case lastField.has(m.name):
		on = !on
	case !moreField.has(m.name):
		if about, _ := p.described(m); !on || !aboutMore.has(about) {
			return
		}
	}
	p.flags = append(p.flags, m)
	if on {
		p.more = yes
	} else if p.more == unknown && (m.name != "truncated" || p.link == "") {
		p.more = no
	}
}

// readPointer takes a link or a token that leads to the next page.
func (p *page) readPointer(m member, weak bool) {
	value := m.String()
	if m.Type == gjson.Null || value == "" || !weak && (value == "0" || value == "-1") || value == "{}" || value == "[]" {
		p.ended = p.ended || !weak || m.name == "after" || m.name == "endcursor"
		return
	}
	p.pointers = append(p.pointers, m)
	opaque := strings.Contains(m.name, "token") || strings.Contains(m.name, "cursor") || strings.Contains(m.name, "key") || strings.Contains(m.name, "marker")
	switch {
	case m.Type == gjson.String && (strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://") ||
		strings.Contains(value, "?") && strings.Contains(value, "=") || !opaque && !weak && strings.HasPrefix(value, "/")):
		p.link = cmp.Or(p.link, value)
	case !p.token.Exists() || p.token.IsObject() && len(m.path) > len(p.token.path) || p.weakToken && (!weak || m.name == "after" || m.name == "endcursor"):
		p.token, p.weakToken = m, weak
	}
}

// points reports whether the page itself says that another follows.
func (p *page) points() bool {
	return p.more == yes || p.more != no && (p.link != "" || p.token.Exists() && !p.weakToken)
}
