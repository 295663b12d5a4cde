package record

import (
	"slices"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// topLevelCheck returns the line of a check that the file's top level makes, itself or in a function that it uses,
// or 0. script is the file compiled. Fixtures and waits are not counted, as they are set-up.
func (f file) topLevelCheck(script *eval.Script) (line int) {
	tree := f.parse()
	if tree == nil {
		return 0
	}
	uncalled := map[string]*syntax.DefStmt{}
	checks := script.Checks(func(string) bool { return true })
	var visit func(syntax.Node) bool
	visit = func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.DefStmt:
			uncalled[n.Name.Name] = n
			return false
		case *syntax.Ident:
			if def := uncalled[n.Name]; def != nil {
				delete(uncalled, n.Name)
				for _, stmt := range def.Body {
					syntax.Walk(stmt, visit)
				}
			}
		case *syntax.AssignStmt:
			_, definesFunction := n.RHS.(*syntax.LambdaExpr)
			return !definesFunction
		case *syntax.CallExpr:
			isHere := func(p event.Position) bool { return p.Line == int(n.Lparen.Line) && p.Col == int(n.Lparen.Col) }
			if slices.Contains([]string{"fixture", "wait_for", "wait_screen", "wait_until"}, calledName(n)) {
				return false
			} else if line == 0 && slices.ContainsFunc(checks, isHere) {
				line = int(n.Lparen.Line)
			}
		}
		return line == 0
	}
	syntax.Walk(tree, visit)
	return line
}

// calledName returns the name of the function or method in a call, or "".
func calledName(call *syntax.CallExpr) string {
	switch fn := call.Fn.(type) {
	case *syntax.Ident:
		return fn.Name
	case *syntax.DotExpr:
		return fn.Name.Name
	}
	return ""
}
