package eval

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

const (
	noAssert     = "Starlark has no assert statement"
	assertAdvice = "use assert_eq(got, want), assert_true(condition) or check_lines()"
)

// pythonisms lists Python syntax that Starlark's parser refuses with an unhelpful message.
var pythonisms = []struct{ pattern, message, hint string }{
	{`(?:^|[:;])\s*(assert)\b`, noAssert, assertAdvice},
	{`^\s*(import|from)\s`, "Starlark has no import",
		`use load("_helpers.star", "name"); json, math and re need no loading`},
	{`^\s*(try|except|finally)\b`, "Starlark has no exceptions", "use assert_fails(fn, pattern) or defer(fn)"},
	{`^\s*(raise)\b`, "Starlark has no exceptions", "use fail(message)"},
	{`^\s*(with)\s`, "Starlark has no with statement", "use defer(fn) to clean up"},
	{`^\s*(class)\s`, "Starlark has no classes", "use struct() and functions"},
	{`^[^"'#]*\b(f)["']`, "Starlark has no f-strings", `use "%s" % value, or +`},
	{`^[^"'#]*\s(is)\s`, "Starlark has no is operator", "use == or !="},
}

func (s *Script) syntaxFailure(err syntax.Error) *event.Failure {
	if escape, ok := strings.CutPrefix(err.Msg, "invalid escape sequence "); ok {
		return s.refuse(s.findFrom(err.Pos, escape), utf8.RuneCountInString(escape),
			escape+" is not an escape in a plain string", `put r before the quote (r"...") or double the backslash`)
	}
	if strings.HasPrefix(err.Msg, "non-ASCII hex escape") {
		return s.refuse(err.Pos, 1, err.Msg,
			`for a raw byte, put b before the quote; in a pattern, put r: r'{{"\xff"}}'`)
	}
	pos := err.Pos
	line := s.line(int(pos.Line))
	for _, h := range pythonisms {
		if at := regexp.MustCompile(h.pattern).FindStringSubmatchIndex(line); at != nil {
			pos.Col = int32(utf8.RuneCountInString(line[:at[2]]) + 1)
			return s.refuse(pos, at[3]-at[2], h.message, h.hint)
		}
	}
	if strings.HasPrefix(err.Msg, "got ") {
		pos = s.backToToken(pos, err.Msg)
	}
	return s.refuse(pos, 1, "syntax error: "+err.Msg, "")
}

// backToToken moves pos, which the parser leaves after an unexpected token,
// back into it: to the end of the line above, if that token was a line end.
func (s *Script) backToToken(pos syntax.Position, message string) syntax.Position {
	if pos.Col > 1 {
		pos.Col--
		return pos
	}
	if strings.HasPrefix(message, "got newline") || strings.HasPrefix(message, "got end of file") {
		for pos.Line > 1 {
			if pos.Line--; strings.TrimSpace(s.line(int(pos.Line))) != "" {
				break
			}
		}
		pos.Col = int32(utf8.RuneCountInString(s.line(int(pos.Line))) + 1)
	}
	return pos
}

// findFrom returns the first place of an escape at or after pos, or else pos.
func (s *Script) findFrom(pos syntax.Position, escape string) syntax.Position {
	for n := int(pos.Line); n <= len(s.lines()); n++ {
		line := strings.ReplaceAll(s.line(n), `\\`, "__")
		for at := range line {
			if !strings.HasPrefix(line[at:], escape) {
				continue
			}
			if col := int32(utf8.RuneCountInString(line[:at]) + 1); n > int(pos.Line) || col >= pos.Col {
				return syntax.MakePosition(&s.name, int32(n), col)
			}
		}
	}
	return pos
}

func (s *Script) resolveFailure(err resolve.Error) *event.Failure {
	rest, undefined := strings.CutPrefix(err.Msg, "undefined: ")
	if !undefined {
		return s.refuse(err.Pos, 1, err.Msg, "")
	}
	name, nearby, _ := strings.Cut(rest, " (did you mean ")
	if name == "assert" {
		return s.refuse(err.Pos, len(name), noAssert, assertAdvice)
	}
	if module := s.in.moduleDefining(name); module != "" {
		return s.refuse(err.Pos, len(name), name+" is not defined", fmt.Sprintf("add load(%q, %q)", module, name))
	}
	// Starlark suggests only the script's own names.
	candidates := slices.DeleteFunc(slices.Concat(s.in.predeclared.Keys(), starlark.Universe.Keys()), isGuard)
	candidates = append(candidates, strings.TrimSuffix(nearby, "?)"))
	return s.refuse(err.Pos, utf8.RuneCountInString(name), name+" is not defined"+suggest.Hint(name, candidates), "")
}

// moduleDefining returns a public module of the built-in library that has the function name, or "".
func (in *Interpreter) moduleDefining(name string) string {
	library := in.options.Libraries["stdlib"]
	files, _ := fs.Glob(library, "[a-z]*.star") // the pattern is valid
	for _, file := range files {
		source, err := fs.ReadFile(library, file)
		if err == nil && name[0] != '_' && strings.Contains(string(source), "\ndef "+name+"(") {
			return "@stdlib//" + file
		}
	}
	return ""
}
