package cram

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The suffixes of expected lines.
const (
	noEOL      = " (no-eol)"
	escSuffix  = " (esc)"
	globSuffix = " (glob)"
	reSuffix   = " (re)"
)

// outputLines splits output after each LF, CRLF and lone CR. It drops the LFs, and marks a line that has none.
func outputLines(output string) (lines []string) {
	for output != "" {
		end := strings.IndexAny(output, "\r\n") + 1
		if end == 0 {
			end = len(output)
		} else if strings.HasPrefix(output[end-1:], "\r\n") {
			end++
		}
		text, complete := strings.CutSuffix(output[:end], "\n")
		if !complete {
			text += noEOL
		}
		lines, output = append(lines, text), output[end:]
	}
	return lines
}

func isPlain(r rune) bool { return ' ' <= r && r <= '~' }

// render returns a line of output as cram writes it.
func render(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !isPlain(r) }) {
		return escape(text)
	}
	return text
}

// isPrintable reports whether prysk writes text as it is.
func isPrintable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

// escape spells text as an (esc) line.
func escape(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		switch i := strings.IndexByte("\\\t\r", c); {
		case i >= 0:
			b.Write([]byte{'\\', `\tr`[i]})
		case isPlain(rune(c)):
			b.WriteByte(c)
		default:
			fmt.Fprintf(&b, `\x%02x`, c)
		}
	}
	return b.String() + escSuffix
}

// unescape decodes an (esc) line by the rules of Python's bytes. Any other line, or a malformed one, stays as it is.
func unescape(written string) string {
	text, ok := strings.CutSuffix(written, escSuffix)
	if !ok {
		return written
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		if b.WriteString(before); !found {
			return b.String()
		}
		if rest == "" {
			return written
		}
		digits := rest[:min(3, len(rest))]
		digits = digits[:len(digits)-len(strings.TrimLeft(digits, "01234567"))]
		switch i := strings.IndexByte(`\'"abfnrtv`, rest[0]); {
		case i >= 0:
			b.WriteByte("\\'\"\a\b\f\n\r\t\v"[i])
			text = rest[1:]
		case digits != "":
			n, _ := strconv.ParseUint(digits, 8, 16) // three octal digits fit
			b.WriteByte(byte(n))
			text = rest[len(digits):]
		case rest[0] == 'x':
			decoded, err := hex.DecodeString(rest[1:min(3, len(rest))])
			if err != nil || len(decoded) == 0 {
				return written
			}
			b.Write(decoded)
			text = rest[3:]
		default:
			b.WriteByte('\\')
			text = rest
		}
	}
}
