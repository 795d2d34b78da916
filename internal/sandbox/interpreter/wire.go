// Package interpreter is the sandbox's child process: QuickJS, and the loop that
// takes programs and replies from the parent.
//
// Importing it makes a binary able to be that child. It imports nothing else of
// Parley's, so that Go starts it before most other packages.
package interpreter

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
)

// Arg makes a binary a child, when it is its only argument.
const Arg = "--parley-sandbox-child"

// Greeting is the line by which a child says that it is ready.
const Greeting = "parley sandbox ready\n"

// Request is a message to the child: a program to start, a reply to the program that is
// waiting, or the first rows of one. An empty request says to forget that program. A
// program that has given its value is forgotten unasked.
type Request struct {
	Start *Start `json:",omitempty"`
	Reply *Reply `json:",omitempty"`
	Early *Early `json:",omitempty"`
}

// Early brings more rows of the reply that is to come next. The message's body is an array of them.
// It gets no report.
type Early struct {
	ID int
	// RowsAt is the path of keys to them.
	RowsAt []string
}

// Start begins a program. The message's body is a JSON object of its globals.
type Start struct {
	Code string
	// Watched, if set, is Code with Probes in it, and runs in its place.
	Watched string          `json:",omitempty"`
	Probes  json.RawMessage `json:",omitempty"`
	// Earlier says of each result in the global of that name whether it is cut.
	Earlier []bool
	Sources []string
	// Now is in milliseconds since 1970.
	Now  int64
	Seed uint32
	// Zone is nil if it is the same as the last program's.
	Zone *Zone `json:",omitempty"`
	// Memory and Output, the most that one step may hand back, are in bytes.
	Memory, Output int64
	Calls          int
}

// Zone is a time zone, spelt out so that the child needs no database.
type Zone struct {
	Name string
	// Offsets[i], in seconds east, holds before Ends[i]; the last holds ever after.
	Ends    []int64
	Offsets []int
}

// Reply settles a call. Unless it failed or is a placeholder, the message's
// body is the response.
type Reply struct {
	ID                  int
	Failed, Placeholder bool
	Message             string
	Status              int
	List                *List `json:",omitempty"`
	// Gap, if set, is where in the body an empty array stands for rows that the child must ask for.
	// They then come as messages whose bodies are arrays, up to one with no body.
	Gap *int `json:",omitempty"`
	// KeepEarly reports that the rows which came early are the first of those.
	KeepEarly bool `json:",omitempty"`
}

// Wanted names the rows that the child asks for: those of the reply to a call, from an index on.
type Wanted struct{ ID, From int }

// List says where a response has its rows.
type List struct {
	// RowsAt is the path of keys to them.
	RowsAt []string
	// Cut reports that there may be more.
	Cut bool
}

// ErrTooLarge reports a message that is over the reader's limit.
var ErrTooLarge = errors.New("the message is too large")

// Write sends one message: two lengths, head as JSON, and body.
func Write(w io.Writer, head any, body []byte) error {
	text, err := json.Marshal(head)
	if err != nil {
		return err
	}
	frame := binary.LittleEndian.AppendUint64(nil, uint64(len(text)))
	frame = append(binary.LittleEndian.AppendUint64(frame, uint64(len(body))), text...)
	// A small message goes in one write; a large body is not worth copying.
	if len(body) < 32<<10 {
		frame, body = append(frame, body...), nil
	}
	if _, err = w.Write(frame); err == nil && len(body) > 0 {
		_, err = w.Write(body)
	}
	return err
}

// Read receives a message whose head and body are each at most limit bytes.
func Read(r io.Reader, limit int64) (head, body []byte, err error) {
	return readInto(new([]byte), r, limit)
}

// readInto is Read with a buffer, which it enlarges as needed.
func readInto(buffer *[]byte, r io.Reader, limit int64) (head, body []byte, err error) {
	var lengths [16]byte
	if _, err := io.ReadFull(r, lengths[:]); err != nil {
		return nil, nil, err
	}
	headSize, bodySize := binary.LittleEndian.Uint64(lengths[:]), binary.LittleEndian.Uint64(lengths[8:])
	if max(headSize, bodySize) > uint64(limit) {
		return nil, nil, ErrTooLarge
	}
	if uint64(len(*buffer)) < headSize+bodySize {
		*buffer = make([]byte, headSize+bodySize)
	}
	frame := (*buffer)[:headSize+bodySize]
	_, err = io.ReadFull(r, frame)
	return frame[:headSize], frame[headSize:], err
}
