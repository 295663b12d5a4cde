package eval

import (
	"unicode/utf8"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/literal"
)

// A sourceIndex finds syntax from what is known while running: a position, or a text.
type sourceIndex struct {
	nodes       map[[2]int32]syntax.Node // by operatorPosition
	literals    map[string][]*syntax.Literal
	defs        map[string]*syntax.DefStmt
	returnsTrue map[event.Position]bool // of defs
	looped      map[syntax.Node]bool    // the calls that loops run over
	offsets     *literal.Offsets
	bindings    map[string]syntax.Position // of top-level names

	file      *syntax.File                     // resolved
	globals   map[string]*syntax.Ident         // the variable of each top-level name
	byAddress map[address]syntax.Expr          // the literals that have identities
	lists     map[syntax.Expr]*syntax.ListExpr // by their first items
	varying   map[syntax.Node][]int            // of long lists, tuples and dicts, the items that are not constant
}

// buildIndex parses the script again: the compiled tree was altered, and is gone.
func (s *Script) buildIndex() *sourceIndex {
	index := &sourceIndex{nodes: map[[2]int32]syntax.Node{}, literals: map[string][]*syntax.Literal{}}
	file, err := parse(s.name, s.text)
	if err != nil {
		return index
	}
	_ = resolve.File(file, s.in.predeclared.Has, starlark.Universe.Has) // a script that runs has resolved before
	index.file, index.globals = file, map[string]*syntax.Ident{}
	s.indexIdentities(index)
	index.varying = varyingItems(file)
	index.returnsTrue = map[event.Position]bool{}
	index.looped = map[syntax.Node]bool{}
	index.offsets = literal.NewOffsets(s.raw)
	index.bindings, index.defs = map[string]syntax.Position{}, map[string]*syntax.DefStmt{}
	for _, b := range topLevelBindings(file.Stmts) {
		index.bindings[b.name.Name], index.globals[b.name.Name] = b.name.NamePos, variable(b.name)
		index.defs[b.name.Name], _ = b.by.(*syntax.DefStmt)
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		if pos := operatorPosition(n); pos.IsValid() {
			index.nodes[[2]int32{pos.Line, pos.Col}] = n
		}
		noteLoop(n, index.looped)
		if def, ok := n.(*syntax.DefStmt); ok {
			index.returnsTrue[position(def.Def)] = returnsTrue(def)
		}
		if literal, ok := n.(*syntax.Literal); ok {
			if text, ok := literalText(literal); ok {
				index.literals[text] = append(index.literals[text], literal)
			}
		}
		return true
	})
	return index
}

func returnsTrue(def *syntax.DefStmt) (found bool) {
	syntax.Walk(def, func(n syntax.Node) bool {
		if stmt, ok := n.(*syntax.ReturnStmt); ok {
			name, isName := stmt.Result.(*syntax.Ident)
			found = found || isName && name.Name == "True"
		}
		_, nested := n.(*syntax.DefStmt)
		return !nested || n == def
	})
	return found
}

func (s *Script) nodeAt(pos syntax.Position) syntax.Node {
	return s.index().nodes[[2]int32{pos.Line, pos.Col}]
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

// argument returns the expression given for a parameter, by keyword or at
// position (negative for none), or nil.
func argument(call *syntax.CallExpr, keyword string, position int) syntax.Expr {
	if named := keywordArgument(call, keyword); named != nil {
		return named.Y
	}
	for i, arg := range call.Args {
		starred, isUnary := arg.(*syntax.UnaryExpr)
		if keywordOf(arg) != "" || isUnary && (starred.Op == syntax.STAR || starred.Op == syntax.STARSTAR) {
			break
		}
		if i == position {
			return arg
		}
	}
	return nil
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

func literalText(x syntax.Expr) (string, bool) {
	if literal, ok := unparen(x).(*syntax.Literal); ok {
		text, ok := literal.Value.(string)
		return text, ok
	}
	return "", false
}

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
	pointIntoHost(f, s.host)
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
