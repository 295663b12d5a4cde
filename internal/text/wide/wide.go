// Package wide recognizes UTF-16, in which a search for UTF-8 text finds nothing.
package wide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

const (
	// sample is how many bytes decide about a text without a byte order mark.
	sample = 1024
	// minLetters is how many characters a text without a line end needs. Fewer may be a list
	// of one-letter names, as find -print0 gives.
	minLetters = 8
)

// Encoding returns the name by which iconv knows the encoding of text, if that is
// UTF-16 or marked UTF-32, and otherwise "".
func Encoding(text string) string {
	if !strings.Contains(text[:min(len(text), sample)], "\x00") {
		return ""
	}
	switch {
	case strings.HasPrefix(text, "\xff\xfe\x00\x00"), strings.HasPrefix(text, "\x00\x00\xfe\xff"):
		return "UTF-32"
	case strings.HasPrefix(text, "\xff\xfe"), strings.HasPrefix(text, "\xfe\xff"):
		return "UTF-16"
	case isAlphabetic(text, 0):
		return "UTF-16LE"
	case isAlphabetic(text, 1):
		return "UTF-16BE"
	}
	return ""
}

// isAlphabetic reports whether text starts like UTF-16 in an alphabet from Latin to Arabic. low is the offset of the
// low byte in each unit.
func isAlphabetic(text string, low int) bool {
	const arabic = 0x06
	units, letters, newline := min(len(text), sample)/2, 0, false
	for i := range units {
		lo, hi := text[2*i+low], text[2*i+1-low]
		if hi == 0 && (lo >= ' ' || lo == '\t' || lo == '\n' || lo == '\r') || 0 < hi && hi <= arabic {
			letters++
		}
		newline = newline || hi == 0 && lo == '\n'
	}
	return 4*letters >= 3*units && (letters >= minLetters || newline && letters > 1)
}

// Refuse returns an error that names the Encoding of text, if it has one. It returns nil if a pattern holds a NUL or
// \x00, since that pattern is meant for the raw bytes.
func Refuse(text string, patterns ...string) error {
	encoding := Encoding(text)
	hasNUL := func(p string) bool { return strings.Contains(p, "\x00") || strings.Contains(p, `\x00`) }
	if encoding == "" || slices.ContainsFunc(patterns, hasNUL) {
		return nil
	}
	return fmt.Errorf("the text to check is %s, in which no UTF-8 text can be found; "+
		"convert it first, as with iconv -f %[1]s -t UTF-8", encoding)
}

var asciiRun = lazy.Regexp(`(?:[\t\r -~]\x00){4,}`)

// Narrow returns text with each run of ASCII in UTF-16 as plain ASCII. Lines keep their numbers.
func Narrow(text string) string {
	if !hasRun(text) {
		return text
	}
	return asciiRun().ReplaceAllStringFunc(text, func(run string) string { return strings.ReplaceAll(run, "\x00", "") })
}

// hasRun is a quick filter for asciiRun, which most texts with NUL bytes fail.
func hasRun(text string) bool {
	for {
		_, rest, found := strings.Cut(text, "\x00")
		if !found || len(rest) < 2 {
			return false
		}
		if rest[0] != 0 && rest[1] == 0 {
			return true
		}
		text = rest
	}
}
