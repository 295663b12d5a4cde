package interp

import (
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
)

// checkDialect refuses valid Starlark that would pass without checking what its author meant.
func (s *Script) checkDialect(file *syntax.File) error {
	var refusal *event.Failure
	syntax.Walk(file, func(n syntax.Node) bool {
		if refusal != nil {
			return false
		}
		switch n := n.(type) {
		case *syntax.ExprStmt:
			refusal = s.checkStatement(n.X)
		case *syntax.CallExpr:
			refusal = s.checkFormat(n)
		case *syntax.Literal:
			refusal = s.checkBackspace(n)
		case *syntax.LambdaExpr:
			s.noteQuery(n.Lambda, n.Body)
		case *syntax.DefStmt:
			if last, ok := n.Body[len(n.Body)-1].(*syntax.ReturnStmt); ok {
				s.noteQuery(n.Def, last.Result)
			}
		}
		return true
	})
	if refusal != nil {
		return refusal
	}
	return nil
}

func (s *Script) noteQuery(function syntax.Position, result syntax.Expr) {
	call, ok := unparen(result).(*syntax.CallExpr)
	if !ok {
		return
	}
	if d := s.in.builtins[calleeName(call)]; d != nil && d.Unused != "" {
		if s.queries == nil {
			s.queries = map[event.Position]*syntax.CallExpr{}
		}
		s.queries[position(function)] = call
	}
}

// checkStatement refuses an expression whose value is the point, where it is dropped.
func (s *Script) checkStatement(x syntax.Expr) *event.Failure {
	switch x := x.(type) {
	case *syntax.ParenExpr:
		return s.checkStatement(x.X)
	case *syntax.Comprehension:
		if !x.Curly {
			return s.checkStatement(x.Body)
		}
	case *syntax.TupleExpr:
		return s.checkStatements(x.List...)
	case *syntax.ListExpr:
		return s.checkStatements(x.List...)
	case *syntax.CondExpr:
		return s.checkStatements(x.True, x.False)
	case *syntax.BinaryExpr:
		switch x.Op {
		case syntax.AND, syntax.OR:
			return s.checkStatement(x.Y) // the left side decides whether the right runs
		case syntax.EQL:
			return s.refuseNode(x, droppedComparison, "use assert_eq(got, want)")
		case syntax.NEQ:
			return s.refuseNode(x, droppedComparison, "use assert_ne(got, other); assert_eq(got, want) checks the opposite")
		case syntax.IN:
			return s.refuseNode(x, droppedComparison, "use assert_contains(whole, part); assert_eq(got, want) checks all of it")
		case syntax.LT, syntax.LE, syntax.GT, syntax.GE, syntax.NOT_IN:
			return s.refuseNode(x, droppedComparison, "wrap it in assert_true(), or use assert_eq(got, want)")
		}
	case *syntax.UnaryExpr:
		if x.Op == syntax.NOT {
			return s.refuseNode(x, "this condition checks nothing: its result is dropped", "wrap it in assert_true()")
		}
	case *syntax.Ident, *syntax.DotExpr, *syntax.IndexExpr, *syntax.LambdaExpr:
		if name, ok := x.(*syntax.Ident); !ok || name.Name != "None" {
			return s.refuseNode(x, "this does nothing on its own", "add () to call a function, or pass a value to a check such as assert_true()")
		}
	case *syntax.CallExpr:
		name := calleeName(x)
		if d := s.in.builtins[name]; d != nil && d.Unused != "" {
			return s.refuseNode(x, "the result of "+name+"() is dropped, so nothing is checked", d.Unused)
		}
		if dot, ok := x.Fn.(*syntax.DotExpr); ok && (dot.Name.Name == "startswith" || dot.Name.Name == "endswith") {
			return s.refuseNode(x, "the result of "+dot.Name.Name+"() is dropped, so nothing is checked", "wrap it in assert_true()")
		}
	}
	return nil
}

const droppedComparison = "this comparison checks nothing: its result is dropped"

func (s *Script) checkStatements(list ...syntax.Expr) *event.Failure {
	for _, x := range list {
		if refusal := s.checkStatement(x); refusal != nil {
			return refusal
		}
	}
	return nil
}

// calleeName returns "f" for f(...) and "m.f" for m.f(...), and otherwise "".
func calleeName(call *syntax.CallExpr) string {
	switch fn := call.Fn.(type) {
	case *syntax.Ident:
		return fn.Name
	case *syntax.DotExpr:
		if group, ok := fn.X.(*syntax.Ident); ok {
			return group.Name + "." + fn.Name.Name
		}
	}
	return ""
}

// checkFormat refuses .format on a literal that is a pattern, by its look or by
// where it goes. Elsewhere doubled braces are the way to format JSON or awk.
func (s *Script) checkFormat(call *syntax.CallExpr) *event.Failure {
	var found *syntax.DotExpr
	if dot, text := formatted(call); dot != nil && looksLikePattern(text) {
		found = dot
	} else if d := s.in.builtins[calleeName(call)]; d != nil && d.Pattern != "" {
		if p, err := d.params(); err == nil {
			found = formattedWithin(argument(call, d.Pattern, slices.Index(p.names, d.Pattern)))
		}
	}
	if found == nil {
		return nil
	}
	return s.refuseNode(found.Name, ".format would turn this pattern's {{ and }} into single braces",
		`write {{name}} in the pattern and pass vars = {"name": value}, or use %`)
}

// formatted returns the literal of `"...".format(...)`, if it has doubled braces that format would undo.
func formatted(call *syntax.CallExpr) (*syntax.DotExpr, string) {
	if dot, ok := call.Fn.(*syntax.DotExpr); ok && dot.Name.Name == "format" {
		if text, ok := literalText(dot.X); ok {
			if text = strings.ReplaceAll(text, "{{{{", ""); strings.Contains(text, "{{") {
				return dot, text
			}
		}
	}
	return nil, ""
}

func formattedWithin(x syntax.Expr) (found *syntax.DotExpr) {
	if x == nil {
		return nil
	}
	syntax.Walk(x, func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok && found == nil {
			found, _ = formatted(call)
		}
		return found == nil
	})
	return found
}

func looksLikePattern(text string) bool {
	return regexp.MustCompile(`(^|[^$])\{\{(\w+\}\}|\w+:[^\s{]|[\\.\[(])`).MatchString(text)
}

// checkBackspace refuses \b between a pattern's braces in a plain string, where
// it is a backspace: the pattern would never match, which mode="absent" accepts.
func (s *Script) checkBackspace(literal *syntax.Literal) *event.Failure {
	text, _ := literalText(literal)
	before, after, found := strings.Cut(text, "\b")
	if !found || strings.LastIndex(before, "{{") <= strings.LastIndex(before, "}}") || !strings.Contains(after, "}}") {
		return nil
	}
	return s.refuse(s.findFrom(literal.TokenPos, `\b`), 2, `\b is a backspace in a plain string, not a word boundary`,
		`put r before the quote (r"...") or double the backslash`)
}
