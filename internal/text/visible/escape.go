// Package visible makes any bytes safe to show and short enough to read. Nothing
// that it returns holds a control character, not even a tab or a newline.
package visible

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Escape spells out, as in a Go string, the control characters, invalid bytes,
// and bidirectional and zero-width characters of s. Backslashes stay as they are.
func Escape(s string) string {
	var b strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if hidden(r, size) {
			b.WriteString(s[copied:i])
			b.WriteString(spell(s[i : i+size]))
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return s
	}
	return b.String() + s[copied:]
}

// hidden reports whether a terminal would act on a decoded rune, or show nothing for it.
func hidden(r rune, size int) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return size == 1 || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp,
		unicode.Other_Default_Ignorable_Code_Point)
}

// spell gives the escape for one character or one invalid byte.
func spell(char string) string {
	if len(char) == 1 && !strings.ContainsAny(char, "\t\n\r") {
		return fmt.Sprintf(`\x%02x`, char[0])
	}
	return strings.Trim(strconv.QuoteToASCII(char), `"`)
}

// expand is Escape, but pads tabs to the stops that a terminal would use, so
// that a program's columns survive indentation.
func expand(s string) string {
	const tabStop = 8
	cells := strings.Split(s, "\t")
	for i, cell := range cells {
		cells[i] = Escape(cell)
		if i < len(cells)-1 {
			cells[i] += strings.Repeat(" ", tabStop-uniseg.StringWidth(cells[i])%tabStop)
		}
	}
	return strings.Join(cells, "")
}
