package eval

import (
	"slices"

	"go.starlark.net/syntax"
)

// FeedsLoop reports whether the result of this call goes straight into a for
// statement, or into a comprehension that is a statement.
func (c *Call) FeedsLoop() bool {
	if c.thread.CallStackDepth() < 2 {
		return false
	}
	pos, script := c.thread.CallFrame(1).Pos, c.thread.run.script
	if pos.Line == 0 { // a built-in made the call
		return false
	}
	if pos.Filename() != script.name {
		script, _ = script.in.module(pos.Filename()).script() // it is running, so it compiled
	}
	return script != nil && script.index().looped[script.nodeAt(pos)]
}

// noteLoop adds to looped the expressions that leave n with nothing to do if they are empty.
func noteLoop(n syntax.Node, looped map[syntax.Node]bool) {
	switch n := n.(type) {
	case *syntax.ForStmt:
		noteLoopSource(n.X, looped)
	case *syntax.ExprStmt:
		if loop, ok := unparen(n.X).(*syntax.Comprehension); ok {
			noteLoopSource(loop, looped)
		}
	}
}

func noteLoopSource(x syntax.Expr, looped map[syntax.Node]bool) {
	switch x := unparen(x).(type) {
	case *syntax.SliceExpr:
		noteLoopSource(x.X, looped)
	case *syntax.Comprehension:
		for _, clause := range x.Clauses {
			if loop, ok := clause.(*syntax.ForClause); ok {
				noteLoopSource(loop.X, looped)
			}
		}
	case *syntax.CallExpr:
		looped[x] = true
		if slices.Contains([]string{"enumerate", "list", "reversed", "set", "sorted", "tuple", "zip"}, calleeName(x)) {
			for _, arg := range x.Args {
				noteLoopSource(arg, looped)
			}
		}
	}
}
