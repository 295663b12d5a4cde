// Package literal rewrites the Starlark literal of an expectation, keeping the
// spelling of all that need not change.
package literal

import (
	"context"
	"errors"
	"strings"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/match"
)

const indentStep = "    "

// A Site is a string literal, or a list of them, in a script's source.
type Site struct {
	Source     string
	Start, End int
}

// A Rewritten is a literal's new source.
type Rewritten struct {
	Text string
	match.Updated
}

// Rewrite returns the literal that makes an exact check of actual pass. The result is parsed and checked against
// actual, and an error says why none passed.
func Rewrite(ctx context.Context, site Site, scope match.Scope, actual string, strict bool) (Rewritten, error) {
	old := site.Source[site.Start:site.End]
	want, ok := valueOf(old)
	if !ok {
		return Rewritten{}, errors.New("it is not a literal")
	}
	if want.IsList && strict && actual != "" && !strings.HasSuffix(actual, "\n") {
		// Each line of a list ends in a newline, so only a text can expect this.
		if hasComment(old) {
			return Rewritten{}, errors.New("a strict list cannot expect output without a final newline")
		}
		old = syntax.Quote(strings.Join(append(want.Lines, ""), "\n"), false)
		want, _ = valueOf(old)
	}
	indent := indentAt(site.Source, site.Start)
	d := editor{newline: site.newline(), indent: indent, strict: strict, old: old, want: want}
	updated, err := scope.Update(ctx, actual, want, strict, &d)
	if err != nil {
		return Rewritten{}, err
	}
	return Rewritten{d.source, updated}, nil
}

// An editor is the match.Editor of a Starlark literal. It spells in the style of the literal's place in its file.
type editor struct {
	newline     string
	indent      string // of the line on which the literal starts
	strict      bool
	old, source string            // the literal before and after
	want        match.Expectation // the value of old
}

func (d *editor) Revise(r match.Revision, careful bool) (match.Expectation, bool) {
	switch {
	case len(r.Edits) == 0 && !d.strict:
		d.source = d.old
	case d.want.IsList:
		d.source = d.list(r.Edits)
	default:
		d.source = d.text(r, careful)
	}
	return valueOf(d.source)
}

// indentAt returns the indentation of the line that holds the offset at.
func indentAt(source string, at int) string {
	return indentOf(source[strings.LastIndexAny(source[:at], "\r\n")+1 : at])
}

// newline is the line end of the literal's own line, or of the one before.
func (s Site) newline() string {
	at := strings.IndexByte(s.Source[s.Start:], '\n')
	if at >= 0 {
		at += s.Start
	} else {
		at = strings.LastIndexByte(s.Source, '\n')
	}
	if at > 0 && s.Source[at-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

func (d *editor) deeper() string {
	if strings.HasPrefix(d.indent, "\t") {
		return d.indent + "\t"
	}
	return d.indent + indentStep
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// parse returns nil unless the whole of source is one expression.
func parse(source string) syntax.Expr {
	x, err := (&syntax.FileOptions{}).ParseExpr("", source, 0)
	if err != nil {
		return nil
	}
	return x
}

func hasComment(list string) bool {
	end := 0
	for _, item := range itemsOf(list) {
		if strings.Contains(list[end:item.start], "#") {
			return true
		}
		end = item.end
	}
	return strings.Contains(list[end:], "#")
}

// valueOf returns what source means, if it is a string literal or a list of them.
func valueOf(source string) (match.Expectation, bool) { return expectationOf(parse(source)) }

func expectationOf(x syntax.Expr) (match.Expectation, bool) {
	list, isList := x.(*syntax.ListExpr)
	if !isList {
		text, ok := TextOf(x)
		return match.Expectation{Text: text}, ok
	}
	want := match.Expectation{IsList: true}
	for _, item := range list.List {
		text, ok := TextOf(item)
		if !ok {
			return want, false
		}
		want.Lines = append(want.Lines, text)
	}
	return want, true
}

// Text returns what source means, if it is a string literal.
func Text(source string) (string, bool) { return TextOf(parse(source)) }

// TextOf returns the value of x, if it is a string literal.
func TextOf(x syntax.Expr) (string, bool) {
	if literal, ok := x.(*syntax.Literal); ok {
		text, ok := literal.Value.(string)
		return text, ok
	}
	return "", false
}

// Is reports whether x is a string literal or a list of them.
func Is(x syntax.Expr) bool {
	_, ok := expectationOf(x)
	return ok
}
