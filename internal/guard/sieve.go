package guard

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// gram is how many bytes a sieve looks at in one place; no secret is shorter.
const gram = shortestSecret

// A sieve finds whether a text holds any of many forms, in one pass that skips most of it:
// wherever a form stands, it covers one of the places that are looked at.
type sieve struct {
	forms [][]byte
	// step is how far apart those places are.
	step int
	// grams is a set of hashes, of each run of so many bytes in the forms.
	grams [1 << 16 / 8]byte
}

// sieveFrom is the length of text from which a sieve is worth making.
const sieveFrom = 16 << 10

func containsAny(b []byte, forms []string) bool {
	short := func(form string) bool { return len(form) < gram }
	if len(b) < sieveFrom || slices.ContainsFunc(forms, short) {
		return slices.ContainsFunc(forms, func(form string) bool { return bytes.Contains(b, []byte(form)) })
	}
	s := &sieve{step: len(b)}
	for _, form := range forms {
		s.add([]byte(form))
	}
	return s.finds(b)
}

func gramHash(b []byte) uint32 { return binary.LittleEndian.Uint32(b) * 0x9E3779B1 >> 16 }

func (s *sieve) add(form []byte) {
	s.forms, s.step = append(s.forms, form), min(s.step, len(form)-gram+1)
	for i := 0; i+gram <= len(form); i++ {
		hash := gramHash(form[i:])
		s.grams[hash/8] |= 1 << (hash % 8)
	}
}

func (s *sieve) finds(b []byte) bool {
	for i := 0; i+gram <= len(b); i += s.step {
		if hash := gramHash(b[i:]); s.grams[hash/8]&(1<<(hash%8)) != 0 && s.standsAt(b, i) {
			return true
		}
	}
	return false
}

// standsAt reports whether some form covers b[i], having begun since the last place that was looked at.
func (s *sieve) standsAt(b []byte, i int) bool {
	for start := max(0, i-s.step+1); start <= i; start++ {
		for _, form := range s.forms {
			if b[start] == form[0] && bytes.HasPrefix(b[start:], form) {
				return true
			}
		}
	}
	return false
}

// unescaped returns JSON text with the escapes in its strings undone.
func unescaped(b []byte) []byte {
	out := make([]byte, 0, len(b))
	for {
		i := 0
		// In most scripts but Latin, one escape follows another.
		if len(b) == 0 || b[0] != '\\' {
			i = bytes.IndexByte(b, '\\')
		}
		if i < 0 || i == len(b)-1 {
			return append(out, b...)
		}
		char, size := escapeAt(b[i:])
		if utf16.IsSurrogate(char) {
			low, more := escapeAt(b[i+size:])
			if char = utf16.DecodeRune(char, low); char != utf8.RuneError {
				size += more
			}
		}
		out, b = utf8.AppendRune(append(out, b[:i]...), char), b[i+size:]
	}
}

// escapeAt reads the escape that b begins with. Its size is 0 if there is none.
func escapeAt(b []byte) (char rune, size int) {
	if len(b) < 2 || b[0] != '\\' {
		return 0, 0
	}
	if b[1] == 'u' && len(b) >= len(`\u0000`) {
		var code [2]byte
		if _, err := hex.Decode(code[:], b[2:6]); err == nil {
			char = rune(binary.BigEndian.Uint16(code[:]))
		}
		return char, len(`\u0000`)
	}
	if i := bytes.IndexByte([]byte("bfnrt"), b[1]); i >= 0 {
		return rune("\b\f\n\r\t"[i]), 2
	}
	return rune(b[1]), 2
}

// hasOptionalEscape reports whether JSON text may spell a character in a way that no form of a secret does.
func hasOptionalEscape(b []byte) bool {
	for {
		i := bytes.IndexByte(b, '\\')
		if i < 0 || i == len(b)-1 {
			return false
		}
		if b = b[i+1:]; b[0] == 'u' || b[0] == '/' {
			return true
		}
	}
}
