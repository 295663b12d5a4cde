package eval

import (
	"slices"
	"unicode/utf8"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/literal"
)

// A sourceIndex finds syntax from what is known while running: a position, a name or a value.
type sourceIndex struct {
	file        *syntax.File
	nodes       map[lineCol]syntax.Node // by operatorPosition
	topLevel    map[string]binding      // the last binding of each top-level name
	defs        map[string]*syntax.DefStmt
	returnsTrue map[event.Position]bool // of defs
	offsets     *literal.Offsets

	byAddress map[address]syntax.Expr          // the literals that have identities
	lists     map[syntax.Expr]*syntax.ListExpr // by their first items
	varying   map[syntax.Node][]int            // of long lists, tuples and dicts, the items that are not constant
}

// reparse returns the resolved tree as it was written. The compiled one was altered, and is not kept.
func (s *Script) reparse() *syntax.File {
	file, _ := parse(s.name, s.text) // neither step can fail for a script that has compiled
	_ = resolve.File(file, s.in.predeclared.Has, starlark.Universe.Has)
	return file
}

func (s *Script) buildIndex() *sourceIndex {
	index := &sourceIndex{
		file: s.reparse(), offsets: literal.NewOffsets(s.raw),
		nodes: map[lineCol]syntax.Node{}, topLevel: map[string]binding{}, defs: map[string]*syntax.DefStmt{},
		returnsTrue: map[event.Position]bool{}, varying: map[syntax.Node][]int{},
	}
	s.indexIdentities(index)
	for _, b := range topLevelBindings(index.file.Stmts) {
		index.topLevel[b.name.Name] = b
		index.defs[b.name.Name], _ = b.by.(*syntax.DefStmt)
	}
	for n := range nodesIn[syntax.Node](index.file) {
		if pos := operatorPosition(n); pos.IsValid() {
			index.nodes[lineColOf(pos)] = n
		}
		if def, ok := n.(*syntax.DefStmt); ok {
			index.returnsTrue[position(def.Def)] = slices.ContainsFunc(flatten(def.Body...), returnsTrue)
		}
		if varying := varyingItems(n); varying != nil {
			index.varying[n] = varying
		}
	}
	return index
}

func returnsTrue(stmt syntax.Stmt) bool {
	returned, ok := stmt.(*syntax.ReturnStmt)
	return ok && isName(returned.Result, "True")
}

func (s *Script) nodeAt(pos syntax.Position) syntax.Node {
	return s.index().nodes[lineColOf(pos)]
}

// operatorPosition is the position that Starlark gives an error in n: a call's
// is its "(". It is invalid for a node that has none.
func operatorPosition(n syntax.Node) syntax.Position {
	switch n := n.(type) {
	case *syntax.CallExpr:
		return n.Lparen
	case *syntax.BinaryExpr:
		return n.OpPos
	case *syntax.UnaryExpr:
		return n.OpPos
	case *syntax.DotExpr:
		return n.Dot
	case *syntax.IndexExpr:
		return n.Lbrack
	case *syntax.SliceExpr:
		return n.Lbrack
	case *syntax.CondExpr:
		return n.If
	case *syntax.IfStmt:
		return n.If
	case *syntax.Ident:
		return n.NamePos
	case *syntax.LoadStmt:
		return n.Load
	}
	return syntax.Position{}
}

// A lineCol is a position in a file that is known.
type lineCol struct{ line, col int32 }

func lineColOf(pos syntax.Position) lineCol { return lineCol{pos.Line, pos.Col} }

func position(pos syntax.Position) event.Position {
	return event.Position{File: pos.Filename(), Line: int(pos.Line), Col: int(pos.Col)}
}

// line returns line n, counted from 1, or "" if there is none.
func (s *Script) line(n int) string {
	if lines := s.lines(); 1 <= n && n <= len(lines) {
		return lines[n-1]
	}
	return ""
}

func (s *Script) point(f *event.Failure, line, col, width int) {
	f.Pos = event.Position{File: s.name, Line: line, Col: col}
	f.Source, f.Width = s.line(line), width
	if 1 <= line && line <= len(s.host) { // show the whole line, not only its Starlark
		written := s.host[line-1]
		f.Source, f.Pos.Col = written.Text, col+utf8.RuneCountInString(written.Text[:written.Start])
	}
}

// pointAt underlines n, or as much of it as is on its first line.
func (s *Script) pointAt(f *event.Failure, n syntax.Node) {
	start, end := n.Span()
	switch n.(type) {
	case *syntax.IndexExpr, *syntax.SliceExpr, *syntax.LoadStmt:
		end.Col++ // their spans leave out the closing bracket
	}
	if end.Line != start.Line {
		end.Col = int32(utf8.RuneCountInString(s.line(int(start.Line))) + 1)
	}
	s.point(f, int(start.Line), int(start.Col), int(end.Col-start.Col))
}
