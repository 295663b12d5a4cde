package interp

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
)

// pointInside underlines a span of a string literal's value where it is spelt.
func (s *Script) pointInside(f *event.Failure, literal *syntax.Literal, span Span) bool {
	text, _ := literalText(literal)
	start := 0
	for range span.Line {
		i := strings.IndexByte(text[start:], '\n')
		if i < 0 {
			return false
		}
		start += i + 1
	}
	line, _, _ := strings.Cut(text[start:], "\n")
	if span.Length == 0 {
		span.Length = len(strings.TrimSpace(line))
		span.Offset = strings.Index(line, strings.TrimSpace(line))
	}
	from, to := spelling(literal, start+span.Offset), spelling(literal, start+span.Offset+span.Length)
	if to.Line != from.Line {
		to.Col = int32(utf8.RuneCountInString(s.line(int(from.Line))) + 1)
	}
	s.point(f, int(from.Line), int(from.Col), max(int(to.Col-from.Col), 1))
	return true
}

// spelling returns the position in the source of a byte of a literal's value.
func spelling(literal *syntax.Literal, offset int) syntax.Position {
	source := literal.Raw
	opening := strings.IndexAny(source, `"'`)
	raw := strings.Contains(source[:opening], "r")
	if quote := source[opening : opening+1]; len(source) >= opening+6 && strings.HasPrefix(source[opening:], quote+quote+quote) {
		opening += 2
	}
	at := opening + 1
	for at < len(source) {
		spelt, meant := 1, 1
		if source[at] == '\\' && !raw {
			spelt, meant = escapeSizes(source[at:])
		}
		if offset -= meant; offset < 0 {
			break
		}
		at += spelt
	}
	pos, passed := literal.TokenPos, source[:min(at, len(source))]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		pos.Line += int32(strings.Count(passed, "\n"))
		pos.Col, passed = 1, passed[last+1:]
	}
	pos.Col += int32(utf8.RuneCountInString(passed))
	return pos
}

// escapeSizes returns the length of the valid escape that starts source, and of what it means.
func escapeSizes(source string) (spelt, meant int) {
	switch c := source[1]; {
	case c == '\n':
		return 2, 0
	case c == 'x':
		return 4, 1
	case c == 'u' || c == 'U':
		r, _, tail, _ := strconv.UnquoteChar(source, '"')
		return len(source) - len(tail), utf8.RuneLen(r)
	case '0' <= c && c <= '7':
		digits := source[1:min(4, len(source))]
		return 1 + len(digits) - len(strings.TrimLeft(digits, "01234567")), 1
	}
	return 2, 1
}
