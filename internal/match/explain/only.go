package explain

import (
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/text/ansi"
)

// A Difference is something that keeps a line from matching and is easy to overlook. Its text follows the words
// "differs only in".
type Difference string

// The differences, in the order in which Only tries them.
const (
	EscapeCodes   Difference = "escape codes"
	ByteOrderMark Difference = "a byte order mark"
	LineEnd       Difference = "line ends (CRLF against LF)"
	Indentation   Difference = "indentation"
	Whitespace    Difference = "whitespace"
	Case          Difference = "case"
	ExtraText     Difference = "the text round it"
)

// The differences that Lines names as well as ByteOrderMark and LineEnd.
const (
	finalNewline       Difference = "the final newline"
	finalBlankLines    Difference = "blank lines at the end"
	trailingWhitespace Difference = "trailing whitespace"
	edgeWhitespace     Difference = "whitespace at the ends of lines"
)

const bom = "\ufeff"

// Only returns the one thing that keeps line from matching, or "". matches tries the expectation on an edited line.
// ignoring reports whether the unedited line would match if Indentation or one of those after it did not count.
func Only(line string, matches func(line string) bool, ignoring func(Difference) bool) Difference {
	if plain := ansi.Strip(line); plain != line && matches(plain) {
		return EscapeCodes
	}
	if rest, ok := strings.CutPrefix(line, bom); ok && matches(rest) {
		return ByteOrderMark
	}
	if rest, ok := strings.CutSuffix(line, "\r"); ok && matches(rest) || matches(line+"\r") {
		return LineEnd
	}
	return firstOf(ignoring, Indentation, Whitespace, Case, ExtraText)
}

func firstOf(ignoring func(Difference) bool, differences ...Difference) Difference {
	if i := slices.IndexFunc(differences, ignoring); i >= 0 {
		return differences[i]
	}
	return ""
}

// Literal returns the ignoring argument of Only for an expected text that holds no pattern.
func Literal(want, got string) func(Difference) bool {
	return func(d Difference) bool {
		switch d {
		case ByteOrderMark:
			return strings.TrimPrefix(want, bom) == strings.TrimPrefix(got, bom)
		case finalNewline:
			return addsFinalNewline(want, got) || addsFinalNewline(got, want)
		case LineEnd:
			return strings.HasSuffix(want, "\n") == strings.HasSuffix(got, "\n") && equalLines(want, got, trimLineEnd)
		case finalBlankLines:
			return strings.TrimRight(want, "\r\n") == strings.TrimRight(got, "\r\n") &&
				CountLines(want) != CountLines(got)
		case trailingWhitespace:
			return equalLines(want, got, func(line string) string { return strings.TrimRight(line, " \t\r\n") })
		case Indentation:
			return equalLines(want, got, func(line string) string { return strings.TrimLeft(line, " \t") })
		case edgeWhitespace:
			return equalLines(want, got, strings.TrimSpace)
		case Whitespace:
			return slices.Equal(strings.Fields(want), strings.Fields(got))
		case Case:
			return strings.EqualFold(want, got)
		}
		return d == ExtraText && strings.Contains(got, want)
	}
}

func addsFinalNewline(short, long string) bool {
	end, ok := strings.CutPrefix(long, short)
	return ok && short != "" && !strings.HasSuffix(short, "\n") && (end == "\n" || end == "\r\n")
}

func trimLineEnd(line string) string {
	if body, ok := strings.CutSuffix(line, "\n"); ok {
		return strings.TrimSuffix(body, "\r")
	}
	return line
}

// equalLines reports whether the texts have the same lines once each has been through trim.
func equalLines(a, b string, trim func(line string) string) bool {
	for {
		n := commonHead(a, b)
		a, b = a[n:], b[n:]
		if a == "" || b == "" {
			return a == b
		}
		i, j := headLines(a, 1), headLines(b, 1)
		if trim(a[:i]) != trim(b[:j]) {
			return false
		}
		a, b = a[i:], b[j:]
	}
}
