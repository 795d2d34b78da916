package rest

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"

	"parley.example/parley/internal/backend"
	"parley.example/parley/internal/result"
)

const (
	// maxReply bounds one reply, once it is decompressed.
	maxReply = 128 << 20
	// maxErrorReply bounds what is read of a reply that reports a failure.
	maxErrorReply = 1 << 20
)

// read takes in a reply's body, and charges it to the budget as it arrives.
func (c *Client) read(resp *http.Response, x *Exchange) ([]byte, error) {
	if resp.ContentLength == 0 || resp.Request.Method == http.MethodHead {
		return nil, nil
	}
	body, size, err := decompressed(resp)
	switch {
	case err != nil:
		return nil, err
	case resp.StatusCode >= http.StatusMultipleChoices:
		return io.ReadAll(io.LimitReader(body, maxErrorReply))
	case resp.ContentLength > c.maxReply:
		return nil, c.tooLarge(resp.StatusCode)
	}
	if size < 0 && x.stream != nil {
		body = x.stream.watch(body, resp.Header)
	}
	return c.readAll(body, size, resp.StatusCode, x.Budget)
}

// decompressed also gives the body's size, or -1. net/http undoes only the gzip that it asked for itself.
func decompressed(resp *http.Response) (body io.Reader, size int64, err error) {
	switch strings.ToLower(resp.Header.Get("Content-Encoding")) {
	case "gzip", "x-gzip":
		body, err = gzip.NewReader(resp.Body)
	case "deflate":
		body, err = zlib.NewReader(resp.Body)
	case "br", "zstd":
		err = unreadable(resp.StatusCode, "is compressed in a way that Parley cannot undo; send no Accept-Encoding header")
	default:
		return resp.Body, resp.ContentLength, nil
	}
	resp.Header.Del("Content-Encoding")
	return body, -1, err
}

// readAll reads a body of that size, or of any if it is -1. Beside an error it gives what had come.
func (c *Client) readAll(body io.Reader, size int64, status int, budget *backend.Budget) (whole []byte, err error) {
	meter := &backend.Meter{Reader: io.LimitReader(body, c.maxReply+1), Budget: budget}
	if size < 0 {
		whole, err = readPieces(meter)
	} else if err = meter.Expect(size); err == nil {
		buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = buffer.ReadFrom(meter)
		whole = buffer.Bytes()
	}
	if int64(len(whole)) > c.maxReply {
		whole, err = nil, c.tooLarge(status)
	}
	if over, ok := errors.AsType[*backend.Error](err); ok {
		over.Status = status
	}
	if err != nil {
		meter.Refund()
	}
	return whole, err
}

const pieceSize = 64 << 10

// sparePieces hold the parts of a reply of unknown size, until all of it has come.
var sparePieces = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, pieceSize+bytes.MinRead)) }}

// readPieces is [io.ReadAll], but makes room only once, and does not copy together what a limit has refused.
func readPieces(r io.Reader) ([]byte, error) {
	var pieces [][]byte
	for {
		piece := sparePieces.Get().(*bytes.Buffer)
		defer sparePieces.Put(piece) //nolint:gocritic // Each is in use until the end.
		piece.Reset()
		n, err := piece.ReadFrom(io.LimitReader(r, pieceSize))
		if _, refused := errors.AsType[*backend.Error](err); refused {
			return nil, err
		}
		if pieces = append(pieces, piece.Bytes()); err != nil || n < pieceSize {
			return bytes.Join(pieces, nil), err
		}
	}
}

func (c *Client) tooLarge(status int) error {
	return &backend.Error{Kind: backend.OverLimit, Status: status, Message: fmt.Sprintf(
		"The reply is larger than the limit of %d MB; ask for less at a time.", c.maxReply>>20)}
}

// unpack returns the text inside a gzip file, as the reply that would have held
// it. Any other reply, an archive of files included, is returned as it is.
func (c *Client) unpack(req *backend.Request, raw *result.Raw, budget *backend.Budget) (*result.Raw, error) {
	if !bytes.HasPrefix(raw.Body, []byte("\x1f\x8b\x08")) {
		return raw, nil
	}
	broken := unreadable(raw.Status, "is a gzip file that is cut off or garbled; try again later")
	file, err := gzip.NewReader(bytes.NewReader(raw.Body))
	if err != nil {
		return nil, broken
	}
	start, _ := io.ReadAll(io.LimitReader(file, 512)) // A fault comes again below.
	if !strings.HasPrefix(http.DetectContentType(start), "text/") {
		return raw, nil
	}
	body, err := c.readAll(io.MultiReader(bytes.NewReader(start), file), -1, raw.Status, budget)
	if _, over := errors.AsType[*backend.Error](err); over {
		return nil, err
	} else if err != nil {
		return nil, broken
	}
	header := http.Header(raw.Header).Clone()
	_, disposition, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	if media := mediaOf(header); media == "" || strings.Contains(media, "zip") || strings.HasSuffix(media, "octet-stream") {
		header.Set("Content-Type", typeOfFile(start, file.Name, disposition["filename"], req.URL))
	}
	return &result.Raw{Status: raw.Status, Header: header, Body: body}, nil
}

// typeOfFile gives a text's media type from the first of its names that tells, or else from how it starts.
func typeOfFile(start []byte, names ...string) string {
	types := map[string]string{
		".json": "application/json", ".jsonl": "application/jsonl", ".ndjson": "application/jsonl",
		".csv": "text/csv", ".tsv": "text/tab-separated-values", ".xml": "application/xml",
	}
	for _, name := range names {
		if address, err := url.Parse(name); err == nil {
			name = address.Path
		}
		if media := types[path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))]; media != "" {
			return media
		}
	}
	if _, err := readJSONLines(start[:bytes.IndexByte(start, '\n')+1]); err == nil && bytes.IndexAny(start, "{[") == 0 {
		return "application/json"
	}
	return "text/plain"
}

func mediaOf(header http.Header) string {
	media, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return media
}
