package eval

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

// callPosition is where the running built-in was called. Its Line is 0 if Go code called it.
func (t *thread) callPosition() syntax.Position {
	if t.CallStackDepth() < 2 {
		return syntax.Position{}
	}
	return t.CallFrame(1).Pos
}

// scriptAt returns the run's file or the module that pos is in. It is nil for any other place, such as Go code.
func (r *run) scriptAt(pos syntax.Position) (script *Script) {
	if pos.Filename() == r.script.name {
		script = r.script
	} else if pos.Line > 0 {
		script, _ = r.script.in.module(pos.Filename()).script()
	}
	return script
}

// callAt returns the call whose "(" is at pos, or nil, and the script that it is in.
func (r *run) callAt(pos syntax.Position) (script *Script, call *syntax.CallExpr) {
	if script = r.scriptAt(pos); script != nil {
		call, _ = script.nodeAt(pos).(*syntax.CallExpr)
	}
	return script, call
}

// argumentSyntax returns the expression that this call gives for param, or nil, and the script that it is in.
func (c *Call) argumentSyntax(param string) (*Script, syntax.Expr) {
	script, call := c.thread.run.callAt(c.thread.callPosition())
	if call == nil {
		return nil, nil
	}
	return script, argument(call, param, slices.Index(c.params.names[:c.params.positional], param))
}

// directArgument returns the expression for param if the case file itself made this call, and otherwise nil.
func (c *Call) directArgument(param string) (arg syntax.Expr) {
	if c.thread.callPosition().Filename() == c.thread.run.script.name {
		_, arg = c.argumentSyntax(param)
	}
	return arg
}

// InDecimal reports whether the case file writes the argument for param as a whole number in base 10.
func (c *Call) InDecimal(param string) bool {
	number, ok := unparen(c.directArgument(param)).(*syntax.Literal)
	return ok && number.Token == syntax.INT && !strings.HasPrefix(number.Raw, "0")
}

// Negates reports whether the case file writes the argument for param with "not".
func (c *Call) Negates(param string) bool {
	arg := c.directArgument(param)
	return hasNode(arg, func(x *syntax.UnaryExpr) bool { return x.Op == syntax.NOT }) ||
		hasNode(arg, func(x *syntax.BinaryExpr) bool { return x.Op == syntax.NOT_IN })
}

// FeedsLoop reports whether the result of this call goes straight into a for
// statement, or into a comprehension that is a statement.
func (c *Call) FeedsLoop() bool {
	script, call := c.thread.run.callAt(c.thread.callPosition())
	return call != nil && slices.ContainsFunc(script.pathTo(call), func(n syntax.Node) bool {
		if loop, ok := n.(*syntax.ForStmt); ok {
			return iteratesOver(loop.X, call)
		}
		stmt, ok := n.(*syntax.ExprStmt)
		return ok && is[*syntax.Comprehension](unparen(stmt.X)) && iteratesOver(stmt.X, call)
	})
}

// iteratesOver reports whether x is empty whenever the result of call is.
func iteratesOver(x syntax.Expr, call *syntax.CallExpr) bool {
	switch x := unparen(x).(type) {
	case *syntax.SliceExpr:
		return iteratesOver(x.X, call)
	case *syntax.Comprehension:
		return slices.ContainsFunc(x.Clauses, func(clause syntax.Node) bool {
			loop, ok := clause.(*syntax.ForClause)
			return ok && iteratesOver(loop.X, call)
		})
	case *syntax.CallExpr:
		wrappers := []string{"enumerate", "list", "reversed", "set", "sorted", "tuple", "zip"}
		return x == call || slices.Contains(wrappers, calleeName(x)) &&
			slices.ContainsFunc(x.Args, func(arg syntax.Expr) bool { return iteratesOver(arg, call) })
	}
	return false
}
