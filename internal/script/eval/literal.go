package eval

import (
	"strings"
	"unicode/utf8"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/literal"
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
	from, to := sourcePosition(literal, start+span.Offset), sourcePosition(literal, start+span.Offset+span.Length)
	if to.Line != from.Line {
		to.Col = int32(utf8.RuneCountInString(s.line(int(from.Line))) + 1)
	}
	s.point(f, int(from.Line), int(from.Col), max(int(to.Col-from.Col), 1))
	return true
}

// sourcePosition returns the position in the source of a byte of a literal's value.
func sourcePosition(lit *syntax.Literal, offset int) syntax.Position {
	source := lit.Raw
	quoting := literal.QuotingOf(source)
	at := len(quoting.Prefix) + len(quoting.Quote)
	if strings.Contains(quoting.Prefix, "r") || !strings.Contains(source, `\`) { // it spells each byte as itself
		at, offset = at+offset, 0
	}
	for at < len(source) {
		size, meaning := quoting.Next(source[at:])
		if offset -= len(meaning); offset < 0 {
			break
		}
		at += size
	}
	pos, passed := lit.TokenPos, source[:min(at, len(source))]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		pos.Line += int32(strings.Count(passed, "\n"))
		pos.Col, passed = 1, passed[last+1:]
	}
	pos.Col += int32(utf8.RuneCountInString(passed))
	return pos
}
