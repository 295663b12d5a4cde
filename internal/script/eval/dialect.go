package eval

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
)

// checkDialect refuses valid Starlark that would pass without checking what its author meant.
func (s *Script) checkDialect(file *syntax.File) (refusal *event.Failure) {
	s.collectNames(file)
	s.queries = map[event.Position]*syntax.CallExpr{}
	syntax.Walk(file, func(n syntax.Node) bool {
		if refusal != nil {
			return false
		}
		for _, block := range blocksOf(n) {
			refusal = cmp.Or(refusal, s.checkReachable(block))
		}
		switch n := n.(type) {
		case *syntax.ExprStmt:
			refusal = s.checkStatement(n.X)
		case *syntax.CallExpr:
			refusal = cmp.Or(s.checkFormat(n), s.checkCondition(n))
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
	return refusal
}

// collectNames fills in s.redefined and s.imported.
func (s *Script) collectNames(file *syntax.File) {
	s.redefined, s.imported = map[string]bool{}, map[string]bool{}
	for _, b := range topLevelBindings(file.Stmts) {
		load, isLoad := b.by.(*syntax.LoadStmt)
		name := b.name.Name
		if (isLoad || bindsFunction(b.by)) && (s.in.predeclared.Has(name) || starlark.Universe.Has(name)) {
			s.redefined[name] = true
		}
		if isLoad {
			s.imported[load.From[slices.Index(load.To, b.name)].Name] = true
		}
	}
}

// builtin returns the declaration of the built-in that call calls by name, or nil.
func (s *Script) builtin(call *syntax.CallExpr) *declaration {
	if name := calleeName(call); !s.redefined[name] {
		return s.in.builtins[name]
	}
	return nil
}

// query returns the name of the function that call calls if its result must be used, as that of exists()
// must, with advice for a caller that drops it. Otherwise it returns "".
func (s *Script) query(call *syntax.CallExpr) (name, advice string) {
	if d := s.builtin(call); d != nil && d.Unused != "" {
		return d.Name, d.Unused
	}
	var predicates []string
	switch fn := call.Fn.(type) {
	case *syntax.Ident:
		if !s.redefined[fn.Name] {
			name, predicates = fn.Name, []string{"all", "any", "bool", "hasattr"}
		}
	case *syntax.DotExpr:
		name, predicates = fn.Name.Name, []string{
			"startswith", "endswith", "isalnum", "isalpha", "isdigit", "islower", "isspace", "istitle", "isupper",
			"issubset", "issuperset",
		}
	}
	if !slices.Contains(predicates, name) {
		return "", ""
	}
	return name, "wrap it in assert_true()"
}

// isCondition reports whether x is a comparison or a negation, or ends in one after and or or.
func isCondition(x syntax.Expr) bool {
	switch x := unparen(x).(type) {
	case *syntax.UnaryExpr:
		return x.Op == syntax.NOT
	case *syntax.BinaryExpr:
		switch x.Op {
		case syntax.AND, syntax.OR:
			return isCondition(x.Y)
		case syntax.EQL, syntax.NEQ, syntax.LT, syntax.LE, syntax.GT, syntax.GE, syntax.IN, syntax.NOT_IN:
			return true
		}
	}
	return false
}

// checkCondition refuses an argument for a Condition parameter whose syntax makes it always true.
func (s *Script) checkCondition(call *syntax.CallExpr) *event.Failure {
	d := s.builtin(call)
	if d == nil || d.Condition == "" {
		return nil
	}
	const wrapInAll = "wrap it in all()"
	arg := d.argument(call, d.Condition)
	switch x := unparen(arg).(type) {
	case *syntax.TupleExpr:
		if len(x.List) > 0 {
			return s.refuseNode(arg, "a tuple is always true, so the check could not fail",
				"remove the inner brackets: "+d.Name+"(condition, msg)")
		}
	case *syntax.ListExpr:
		if slices.ContainsFunc(x.List, isCondition) {
			return s.refuseNode(arg, "a list of conditions is true even if they are false", wrapInAll)
		}
	case *syntax.Comprehension:
		if what, _ := s.mustUse(x.Body); what != "" {
			return s.refuseNode(arg, "a list of conditions is true even if they are false", wrapInAll)
		}
	case *syntax.BinaryExpr:
		if text, _ := literalText(x.Y); x.Op == syntax.OR && text != "" {
			return s.refuseNode(x.Y, "this text is always true, so the check could not fail",
				`for a choice, write value in ["a", "b"]; a message goes after a comma`)
		}
	case *syntax.Literal:
		if x.Token == syntax.STRING && isCondition(argument(call, "", 1)) {
			return s.refuseNode(arg, "this text is always true, so the check could not fail", "put the condition first")
		}
	}
	return nil
}

func (s *Script) noteQuery(function syntax.Position, result syntax.Expr) {
	if call, ok := unparen(result).(*syntax.CallExpr); ok {
		if name, _ := s.query(call); name != "" {
			s.queries[position(function)] = call
		}
	}
}

// checkStatement refuses an expression statement that computes a value and drops it, such as a bare comparison.
func (s *Script) checkStatement(x syntax.Expr) *event.Failure {
	switch x := unparen(x).(type) {
	case *syntax.Comprehension:
		return s.checkStatement(x.Body)
	case *syntax.DictEntry:
		if isCondition(x.Value) {
			return s.checkStatement(x.Value)
		}
	case *syntax.TupleExpr, *syntax.ListExpr:
		for _, item := range listItems(x) {
			if refusal := s.checkStatement(item); refusal != nil {
				return refusal
			}
		}
	case *syntax.CondExpr:
		return cmp.Or(s.checkStatement(x.True), s.checkStatement(x.False))
	case *syntax.BinaryExpr:
		switch x.Op {
		case syntax.AND, syntax.OR:
			return s.checkStatement(x.Y) // the left side decides whether the right runs
		case syntax.EQL:
			return s.refuseNode(x, droppedComparison, "use assert_eq(got, want)")
		case syntax.NEQ:
			return s.refuseNode(x, droppedComparison,
				"use assert_ne(got, other); assert_eq(got, want) checks the opposite")
		case syntax.IN:
			return s.refuseNode(x, droppedComparison,
				"use assert_contains(whole, part); assert_eq(got, want) checks all of it")
		case syntax.LT, syntax.LE, syntax.GT, syntax.GE, syntax.NOT_IN:
			return s.refuseNode(x, droppedComparison, "wrap it in assert_true(), or use assert_eq(got, want)")
		}
	case *syntax.UnaryExpr:
		if x.Op == syntax.NOT {
			return s.refuseNode(x, "this condition checks nothing: its result is dropped", "wrap it in assert_true()")
		}
	case *syntax.Ident, *syntax.DotExpr, *syntax.IndexExpr, *syntax.LambdaExpr:
		if !isName(x, "None") {
			return s.refuseNode(x, "this does nothing on its own",
				"add () to call a function, or pass a value to a check such as assert_true()")
		}
	case *syntax.CallExpr:
		if name, advice := s.query(x); name != "" {
			return s.refuseNode(x, "the result of "+name+"() is dropped, so nothing is checked", advice)
		}
	}
	return nil
}

const droppedComparison = "this comparison checks nothing: its result is dropped"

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

// checkFormat refuses .format on a literal that looks like a pattern or is passed as one. Other literals
// may have doubled braces, which are the way to format JSON or awk.
func (s *Script) checkFormat(call *syntax.CallExpr) *event.Failure {
	const message = ".format would turn this pattern's {{ and }} into single braces"
	const hint = `write {{name}} in the pattern and pass vars = {"name": value}, or use %`
	if dot, text := formatted(call); dot != nil && looksLikePattern(text) {
		return s.refuseNode(dot.Name, message, hint)
	}
	if d := s.builtin(call); d != nil && d.Pattern != "" {
		for inner := range nodesIn[*syntax.CallExpr](d.argument(call, d.Pattern)) {
			if dot, _ := formatted(inner); dot != nil {
				return s.refuseNode(dot.Name, message, hint)
			}
		}
	}
	return nil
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
