package outline

import (
	"encoding/binary"
	"math/bits"
)

func has(data []byte, i int, c byte) bool { return uint(i) < uint(len(data)) && data[i] == c } //nolint:gosec // One comparison for both bounds.

func skipSpace(data []byte, i int) int {
	for i < len(data) && data[i] <= ' ' && (data[i] == ' ' || data[i] == '\n' || data[i] == '\t' || data[i] == '\r') {
		i++
	}
	return i
}

func wordEnd(data []byte, i int, word string) int {
	if end := i + len(word); end <= len(data) && string(data[i:end]) == word {
		return end
	}
	return invalid
}

// stringEnd reads the string whose opening quote is at i.
func stringEnd(data []byte, i int) int {
	for i++; ; {
		for ; i+16 <= len(data); i += 16 {
			block := data[i : i+16]
			if found := special(block); found != 0 {
				i += bits.TrailingZeros64(found) / 8
				break
			}
			if found := special(block[8:]); found != 0 {
				i += 8 + bits.TrailingZeros64(found)/8
				break
			}
		}
		if i >= len(data) {
			return invalid
		}
		switch c := data[i]; {
		case c == '"':
			return i + 1
		case c < ' ':
			return invalid
		case c != '\\':
			i++
		default:
			if i = escapeEnd(data, i); i == invalid {
				return invalid
			}
		}
	}
}

// special looks at eight bytes. Its lowest bit is in the first that is a quote, a backslash or a control character.
func special(b []byte) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	word := binary.LittleEndian.Uint64(b)
	// Flipping one bit puts the quote just above the control characters, and the space above it.
	return (((word ^ ones*2) - ones*'!') | ((word ^ ones*'\\') - ones)) &^ word & highs
}

func escapeEnd(data []byte, i int) int {
	if i+1 >= len(data) {
		return invalid
	}
	switch data[i+1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return i + 2
	case 'u':
		if i+6 <= len(data) && isHex[data[i+2]] && isHex[data[i+3]] && isHex[data[i+4]] && isHex[data[i+5]] {
			return i + 6
		}
	}
	return invalid
}

// isHex is a table, since no processor can foresee whether a digit or a letter comes next.
var isHex = func() (is [256]bool) {
	for _, c := range "0123456789abcdefABCDEF" {
		is[c] = true
	}
	return is
}()

func numberEnd(data []byte, i int) int {
	if has(data, i, '-') {
		i++
	}
	if has(data, i, '0') {
		i++
	} else {
		i = digitsEnd(data, i)
	}
	if has(data, i, '.') {
		i = digitsEnd(data, i+1)
	}
	if has(data, i, 'e') || has(data, i, 'E') {
		if i++; has(data, i, '+') || has(data, i, '-') {
			i++
		}
		i = digitsEnd(data, i)
	}
	return i
}

// digitsEnd reads one digit or more.
func digitsEnd(data []byte, start int) int {
	i := start
	for i < len(data) && data[i]-'0' <= 9 {
		i++
	}
	if i == start {
		return invalid
	}
	return i
}
