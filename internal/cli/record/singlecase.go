package record

import (
	"slices"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// topLevelCheck returns the line of a check that the file's top level makes, itself or in a function that it calls,
// or 0. script is the file compiled. A wait is not counted, as set-up waits for its servers.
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
		case *syntax.LambdaExpr:
			return false
		case *syntax.CallExpr:
			name := calledName(n)
			isHere := func(p event.Position) bool { return p.Line == int(n.Lparen.Line) && p.Col == int(n.Lparen.Col) }
			isWait := name == "wait_for" || name == "wait_screen" || name == "wait_until"
			if def := uncalled[name]; def != nil {
				delete(uncalled, name)
				for _, stmt := range def.Body {
					syntax.Walk(stmt, visit)
				}
			} else if line == 0 && !isWait && slices.ContainsFunc(checks, isHere) {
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
