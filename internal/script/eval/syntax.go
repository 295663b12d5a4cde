package eval

import (
	"iter"
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/script/literal"
)

// argument returns the expression given for a parameter, by keyword or at
// position (negative for none), or nil.
func argument(call *syntax.CallExpr, keyword string, position int) syntax.Expr {
	if named := keywordArgument(call, keyword); named != nil {
		return named.Y
	}
	for i, arg := range call.Args {
		if keywordOf(arg) != "" || isStarred(arg) {
			break
		}
		if i == position {
			return arg
		}
	}
	return nil
}

func isStarred(arg syntax.Expr) bool {
	x, ok := arg.(*syntax.UnaryExpr)
	return ok && (x.Op == syntax.STAR || x.Op == syntax.STARSTAR)
}

func keywordArgument(call *syntax.CallExpr, keyword string) *syntax.BinaryExpr {
	for _, arg := range call.Args {
		if keyword != "" && keywordOf(arg) == keyword {
			return arg.(*syntax.BinaryExpr)
		}
	}
	return nil
}

func keywordOf(arg syntax.Expr) string {
	if named, ok := arg.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
		if name, ok := named.X.(*syntax.Ident); ok {
			return name.Name
		}
	}
	return ""
}

func unparen(x syntax.Expr) syntax.Expr {
	for {
		paren, ok := x.(*syntax.ParenExpr)
		if !ok {
			return x
		}
		x = paren.X
	}
}

func literalText(x syntax.Expr) (string, bool) { return literal.TextOf(unparen(x)) }

// is reports whether n is a T.
func is[T syntax.Node](n syntax.Node) bool {
	_, ok := n.(T)
	return ok
}

func isName(x syntax.Expr, name string) bool {
	id, ok := x.(*syntax.Ident)
	return ok && id.Name == name
}

// nodesIn yields the nodes of type T in root, which may be nil, in the order of syntax.Walk.
// The passes that visit every node of every script use syntax.Walk itself, which is faster.
func nodesIn[T syntax.Node](root syntax.Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		more := root != nil
		if more {
			syntax.Walk(root, func(n syntax.Node) bool {
				if node, ok := n.(T); ok && more {
					more = yield(node)
				}
				return more
			})
		}
	}
}

// hasNode reports whether root holds a node of type T that passes test.
func hasNode[T syntax.Node](root syntax.Node, test func(T) bool) bool {
	for n := range nodesIn[T](root) {
		if test(n) {
			return true
		}
	}
	return false
}

// flatten lists stmts and the statements nested in them, in the order written, but not the bodies of defs.
func flatten(stmts ...syntax.Stmt) (all []syntax.Stmt) {
	for _, stmt := range stmts {
		all = append(all, stmt)
		if !is[*syntax.DefStmt](stmt) {
			all = append(all, flatten(slices.Concat(blocksOf(stmt)...)...)...)
		}
	}
	return all
}

// blocksOf returns the lists of statements directly under n.
func blocksOf(n syntax.Node) [][]syntax.Stmt {
	switch n := n.(type) {
	case *syntax.File:
		return [][]syntax.Stmt{n.Stmts}
	case *syntax.DefStmt:
		return [][]syntax.Stmt{n.Body}
	case *syntax.ForStmt:
		return [][]syntax.Stmt{n.Body}
	case *syntax.WhileStmt:
		return [][]syntax.Stmt{n.Body}
	case *syntax.IfStmt:
		return [][]syntax.Stmt{n.True, n.False}
	}
	return nil
}

// statementCall returns the call that is the whole of the statement n, or nil.
func statementCall(n syntax.Node) (call *syntax.CallExpr) {
	if stmt, ok := n.(*syntax.ExprStmt); ok {
		call, _ = stmt.X.(*syntax.CallExpr)
	}
	return call
}

func variable(id *syntax.Ident) *syntax.Ident {
	if b, ok := id.Binding.(*resolve.Binding); ok {
		return b.First
	}
	return nil
}

func isGlobal(id *syntax.Ident) bool {
	b, ok := id.Binding.(*resolve.Binding)
	return ok && b.Scope == resolve.Global
}

func within(outer, inner syntax.Node) bool {
	if outer == nil {
		return false
	}
	start, end := outer.Span()
	pos := syntax.Start(inner)
	return pos.Filename() == start.Filename() && !isAfter(start, pos) && !isAfter(pos, end)
}

func isAfter(a, b syntax.Position) bool { return a.Line > b.Line || a.Line == b.Line && a.Col > b.Col }
