package record

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

// change returns the calls of cd() and setenv() that do what s does, or nil if it is another kind of command.
func (t *translator) change(s *syntax.Stmt) []*statement {
	if !isBare(s) {
		return nil
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.DeclClause:
		if cmd.Variant.Value == "export" {
			return t.assignments(cmd.Args)
		}
	case *syntax.CallExpr:
		switch {
		case len(cmd.Args) == 0:
			return t.assignments(cmd.Assigns)
		case len(cmd.Assigns) > 0:
		case cmd.Args[0].Lit() == "cd":
			return t.cd(without("--", cmd.Args[1:]))
		case cmd.Args[0].Lit() == "unset":
			return unset(without("-v", cmd.Args[1:]))
		}
	}
	return nil
}

func without(option string, args []*syntax.Word) []*syntax.Word {
	if len(args) > 0 && args[0].Lit() == option {
		return args[1:]
	}
	return args
}

func isScalar(a *syntax.Assign) bool {
	return a.Name != nil && a.Index == nil && a.Array == nil && !a.Append
}

func (t *translator) assignments(assigns []*syntax.Assign) (statements []*statement) {
	for _, a := range assigns {
		if !isScalar(a) {
			return nil
		}
		if statements == nil {
			statements = []*statement{}
		}
		if a.Naked { // every variable is exported already
			continue
		}
		value, ok := t.expression(a.Value)
		if !ok {
			value, t.inner = innerCall+".stdout", inShell(t.source(a)+`; printf %s "$`+a.Name.Value+`"`)
		}
		statements = append(statements, t.call("setenv", quote(a.Name.Value)+", "+value))
	}
	return statements
}

// innerCall stands for the call of t.inner in an expression. No literal holds it.
const innerCall = "\x00"

// innerOutput is the value of $(...).
const innerOutput = innerCall + `.stdout.rstrip("\n")`

// call returns the statement that calls function. If args hold a command, the statement is that command's.
func (t *translator) call(function, args string) *statement {
	before, after, found := strings.Cut(args, innerCall)
	if !found {
		return &statement{function: function, args: args}
	}
	s := t.inner
	s.before, s.after, s.stdout.optional = function+"("+before, after+")", true
	return s
}

func unset(names []*syntax.Word) (statements []*statement) {
	for _, name := range names {
		if !syntax.ValidName(name.Lit()) {
			return nil
		}
		statements = append(statements, &statement{function: "setenv", args: quote(name.Lit()) + ", None"})
	}
	return statements
}

// previousDirectory is the argument for "cd -", until the prompt puts the directory in its place.
const previousDirectory = "-"

func (t *translator) cd(args []*syntax.Word) []*statement {
	if len(args) > 1 {
		return nil
	}
	if len(args) == 0 {
		return []*statement{t.call("cd", `"~"`)}
	}
	dir, ok := t.constant(args[0])
	switch {
	case dir == "-":
		dir = previousDirectory
	case ok && dir != "" && strings.ContainsAny(dir[:1], "~${"): // cd() would expand it
		dir = quote("./" + dir)
	default:
		if dir, ok = t.expression(args[0]); !ok || expands(args[0]) {
			dir, t.inner = innerOutput, inShell("cd "+t.source(args[0])+"; pwd")
		}
	}
	return []*statement{t.call("cd", dir)}
}

// constant returns the value of a word in which nothing expands. A nil word is empty.
func (t *translator) constant(word *syntax.Word) (string, bool) {
	if word == nil {
		return "", true
	}
	if strings.Contains(t.source(word), ":~") {
		return "", false
	}
	return unquote(t.source(word))
}

// unquote returns the value of the text of one word in which nothing expands.
func unquote(text string) (string, bool) {
	words, err := cmdline.Split("x " + text)
	if err != nil || len(words) != 2 {
		return "", false
	}
	return words[1], true
}

// expression returns Starlark for a word that is made of text, plain variables and at most one $(...),
// whose command it leaves in t.inner.
func (t *translator) expression(word *syntax.Word) (string, bool) {
	if text, ok := t.constant(word); ok {
		return quote(text), true
	}
	t.inner = nil
	var terms []string
	parts := word.Parts
	if lit, ok := parts[0].(*syntax.Lit); ok && (word.Lit() == "~" || strings.HasPrefix(lit.Value, "~/")) {
		terms, parts = []string{`getenv("HOME")`}, slices.Clone(parts)
		parts[0] = &syntax.Lit{Value: lit.Value[1:]}
	}
	rest, ok := t.terms(parts, "")
	terms = append(terms, rest...)
	return strings.Join(terms, " + "), ok && terms != nil
}

// terms returns an expression for each of the parts, which stand within the given quotes.
func (t *translator) terms(parts []syntax.WordPart, quotes string) (terms []string, ok bool) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			if p.Value == "" {
				continue
			}
			text, ok := unquote(quotes + p.Value + quotes)
			if !ok || quotes == "" && strings.Contains(p.Value, ":~") {
				return nil, false
			}
			terms = append(terms, quote(text))
		case *syntax.SglQuoted:
			if p.Dollar {
				return nil, false
			}
			terms = append(terms, quote(p.Value))
		case *syntax.DblQuoted:
			inner, ok := t.terms(p.Parts, `"`)
			if !ok {
				return nil, false
			}
			terms = append(terms, inner...)
		case *syntax.ParamExp:
			name := strings.Trim(t.source(p), "${}")
			if !syntax.ValidName(name) || inList("RANDOM PPID OLDPWD IFS", name) { // only a shell has these
				return nil, false
			}
			terms = append(terms, variable(name))
		case *syntax.CmdSubst:
			if t.inner != nil || len(p.Stmts) != 1 || p.Backquotes || strings.Contains(t.source(p), "\n") {
				return nil, false
			}
			terms, t.inner = append(terms, innerOutput), t.command(p.Stmts[0], t.source(p.Stmts[0]))
		default:
			return nil, false
		}
	}
	return terms, true
}

func variable(name string) string {
	switch {
	case name == "PWD":
		return "abspath()"
	case inList("WORK HOME TMPDIR ROOT BIN PATH", name):
		return "getenv(" + quote(name) + ")"
	}
	return "getenv(" + quote(name) + `, "")`
}
