package match

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Package regexp reads every invalid byte as U+FFFD. Where a literal has to
// tell them apart, the byte b is read as the surrogate invalidBase+b, which no
// valid text holds.
const invalidBase = 0xDC00

func decodeRune(text string) (rune, int) {
	r, size := utf8.DecodeRuneInString(text)
	if r == utf8.RuneError && size == 1 {
		r = invalidBase + rune(text[0])
	}
	return r, size
}

// A byteReader gives a regular expression the runes of decodeRune.
type byteReader struct{ rest string }

func (b *byteReader) ReadRune() (rune, int, error) {
	if b.rest == "" {
		return 0, 0, io.EOF
	}
	r, size := decodeRune(b.rest)
	b.rest = b.rest[size:]
	return r, size, nil
}

// quote returns an expression for text, and whether it needs a byteReader.
func quote(text string) (source string, rawBytes bool) {
	source = regexp.QuoteMeta(text)
	if !strings.ContainsRune(source, utf8.RuneError) {
		return source, false
	}
	var out strings.Builder
	for source != "" {
		r, size := decodeRune(source)
		if utf8.ValidRune(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\x{%X}`, r)
		}
		source = source[size:]
	}
	return out.String(), true
}

func literalFragment(text string) *fragment {
	source, rawBytes := quote(text)
	f := newFragment("(?:" + source + ")")
	f.rawBytes = rawBytes
	return f
}
