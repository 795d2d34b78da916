package rest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"parley.example/parley/internal/catalog"
	"parley.example/parley/internal/remedy"
	"parley.example/parley/internal/text"
	"parley.example/parley/internal/text/outline"
)

// A stream follows a reply that may never end: server-sent events, or JSON Lines.
type stream struct {
	// limit is how many rows are wanted; 0 means all.
	limit int

	// watched reports a reply that may be a stream. Body is nil until its lines are looked at.
	watched bool
	body    *bufio.Reader
	// events is nil unless the reply is an event stream.
	events *eventReader
	// least is how many rows show the reply to be a stream. One line of JSON may be a whole document.
	least int
	// rows counts the whole rows, which take up the first whole of the taken bytes.
	rows, whole, taken int
	// line is what has been taken and not yet passed on.
	line []byte
	err  error

	// cut reports that reading stopped at the limit, and open that it did at the time-out.
	cut, open bool
}

// watch returns a body that ends once it has given the rows that are wanted.
func (s *stream) watch(body io.Reader, header http.Header) io.Reader {
	*s = stream{limit: s.limit}
	switch media := mediaOf(header); {
	case media == catalog.EventStream:
		s.events = new(eventReader)
	case catalog.IsJSONLines(media):
		s.least = 1
	case isJSON(media):
		s.least = 2
	default:
		return body
	}
	if s.watched = true; s.limit == 0 {
		// Where its rows end matters only if its time runs out.
		return body
	}
	return s.follow(body)
}

func (s *stream) follow(body io.Reader) io.Reader {
	s.body = bufio.NewReader(body)
	return s
}

// maxRow is the longest first line that is looked at. A longer one is a whole document.
const maxRow = 1 << 20

func (s *stream) Read(p []byte) (int, error) {
	for len(s.line) == 0 {
		switch {
		case s.err != nil:
			return 0, s.err
		case s.least < 0:
			return s.body.Read(p)
		}
		s.takeLine()
	}
	n := copy(p, s.line)
	s.line = s.line[n:]
	return n, nil
}

func (s *stream) takeLine() {
	most := maxReply
	if s.least == 2 && s.rows == 0 {
		most = maxRow
	}
	for s.err = bufio.ErrBufferFull; errors.Is(s.err, bufio.ErrBufferFull); {
		if len(s.line) > most {
			s.err, s.least = nil, -1
			return
		}
		var part []byte
		part, s.err = s.body.ReadSlice('\n')
		s.line = append(s.line, part...)
	}
	if s.taken += len(s.line); s.err != nil {
		return
	}
	switch row := bytes.Trim(s.line, " \t\r\n\x1e"); {
	case s.events != nil:
		s.rows += len(s.events.read(s.line))
		if s.events.data == nil {
			s.whole = s.taken
		}
	case len(row) == 0:
	case outline.Of(row) != nil:
		s.rows, s.whole = s.rows+1, s.taken
	default:
		s.least = -1
		return
	}
	if s.limit > 0 && s.rows >= max(s.limit, s.least) {
		s.cut, s.err = true, io.EOF
	}
}

// stillOpen returns the whole rows of a body whose time ran out, if it is a stream.
func (s *stream) stillOpen(body []byte) (rows []byte, ok bool) {
	if s == nil || !s.watched {
		return nil, false
	}
	if s.body == nil {
		_, _ = io.Copy(io.Discard, s.follow(bytes.NewReader(body))) // Neither can fail.
	}
	if s.least < 0 || s.rows < s.least {
		return nil, false
	}
	s.open = true
	return body[:min(s.whole, len(body))], true
}

func stillOpenGap(timeout time.Duration) string {
	return fmt.Sprintf("The stream was still open after %s, so this is only what it had sent by then. Give a limit, or "+remedy.WaitForAPI+".", timeout)
}

// eventReader reads server-sent events, as the HTML standard defines them.
type eventReader struct {
	name string
	data []string
}

// read takes whole lines, and returns a row for each event that they end.
func (r *eventReader) read(lines []byte) (rows [][]byte) {
	content := strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(string(lines), "\uFEFF"), "\r\n", "\n"), "\r", "\n")
	for line := range strings.Lines(content) {
		field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
		value = strings.TrimPrefix(value, " ")
		switch {
		case line == "\n":
			if row := r.row(); row != nil {
				rows = append(rows, row)
			}
			*r = eventReader{}
		case field == "event":
			r.name = value
		case field == "data":
			r.data = append(r.data, value)
		}
	}
	return rows
}

// row is the event's data, with the event's name if it has one of its own. It is nil for an event with no data.
func (r *eventReader) row() []byte {
	data := strings.Join(r.data, "\n")
	row := bytes.TrimSpace([]byte(data))
	// Streams of a model's words end with this mark.
	if len(row) == 0 || data == "[DONE]" {
		return nil
	}
	if !json.Valid(row) {
		row = text.JSON(data)
	}
	switch {
	case r.name == "" || r.name == "message":
		return row
	case row[0] != '{':
		row = slices.Concat([]byte(`{"data":`), row, []byte("}"))
	}
	return withMember(row, "event", text.JSON(r.name))
}

// readEvents fails for a stream that ends inside an event, unless that event's data is whole JSON.
func readEvents(body []byte) ([]byte, error) {
	var events eventReader
	rows := events.read(body)
	if last := events.row(); last != nil {
		if rest := strings.Join(events.data, "\n"); !json.Valid([]byte(rest)) && strings.IndexAny(rest, "{[") == 0 {
			return nil, errors.New("the stream ends in the middle of an event")
		}
		rows = append(rows, last)
	}
	return array(rows), nil
}

func readJSONLines(body []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.ReplaceAll(body, []byte{0x1e}, nil)))
	var rows [][]byte
	for {
		var row json.RawMessage
		if err := decoder.Decode(&row); errors.Is(err, io.EOF) {
			return array(rows), nil
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
}

func array(rows [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(rows, []byte(",")), []byte("]"))
}

// withMember adds a member to the end of a JSON object, unless it has one of that name.
func withMember(object []byte, name string, value []byte) []byte {
	if gjson.GetBytes(object, gjson.Escape(name)).Exists() {
		return object
	}
	members := bytes.TrimSpace(object[1:bytes.LastIndexByte(object, '}')])
	var comma []byte
	if len(members) > 0 {
		comma = []byte(",")
	}
	return slices.Concat([]byte("{"), members, comma, text.JSON(name), []byte(":"), value, []byte("}"))
}
