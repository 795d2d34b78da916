package rest

import (
	"bytes"
	"testing"
)

func TestAReplyOfUnknownSizeKeepsItsBytesAsOthersAreRead(t *testing.T) {
	var sent, got [][]byte
	for i, size := range []int{1, pieceSize - 1, pieceSize, pieceSize + 1, 3 * pieceSize, 0, 7} {
		sent = append(sent, bytes.Repeat([]byte{byte(i), 'a', 'b'}, size)[:size])
		body, err := readPieces(bytes.NewReader(sent[i]))
		if got = append(got, body); err != nil {
			t.Fatal(err)
		}
	}
	for i := range sent {
		if !bytes.Equal(got[i], sent[i]) {
			t.Errorf("the reply of %d bytes changed", len(sent[i]))
		}
	}
}
