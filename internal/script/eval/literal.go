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
	from, to := spelling(literal, start+span.Offset), spelling(literal, start+span.Offset+span.Length)
	if to.Line != from.Line {
		to.Col = int32(utf8.RuneCountInString(s.line(int(from.Line))) + 1)
	}
	s.point(f, int(from.Line), int(from.Col), max(int(to.Col-from.Col), 1))
	return true
}

// spelling returns the position in the source of a byte of a literal's value.
func spelling(lit *syntax.Literal, offset int) syntax.Position {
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

// InOwnTest reports whether this call is written inside the def of the running
// test, or the file is one case, so that no other case is likely to make it.
func (c *Call) InOwnTest() bool {
	name := c.World().Case().Name
	def := c.thread.run.script.index().defs[name]
	if def == nil {
		return name == ""
	}
	start, end := def.Span()
	line := c.thread.CallFrame(1).Pos.Line
	return start.Line <= line && line <= end.Line
}

// Literal finds the argument for param in the case file's source as it is on
// disk, if this very call spells it out as a string or a list of strings.
func (c *Call) Literal(param string) (source string, start, end int, ok bool) {
	script := c.thread.run.script
	if c.thread.CallStackDepth() < 2 {
		return "", 0, 0, false
	}
	arg := unparen(c.directArgument(script.nodeAt(c.thread.CallFrame(1).Pos), param))
	if arg == nil || !literal.Is(arg) {
		return "", 0, 0, false
	}
	start, end = script.index().offsets.Span(arg)
	return script.raw, start, end, true
}
