package eval

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/script/value"
)

// The compiler merges equal constants, so a value does not tell which literal it came from. A literal that
// may be used as an expectation elsewhere is therefore compiled as an element of a tuple, in which each
// has an address of its own. Operands and the arguments of built-ins stay constants.
const (
	literalsName   = "<literals>"
	emptyListGuard = "<empty list>"
)

// identities holds a script's string literals and empty lists that have addresses of their own.
type identities struct {
	values    starlark.Tuple // for an empty list, a tuple to serve as its storage
	positions []syntax.Position
}

// newEmptyList makes a list whose address is that of storage, until it grows.
func newEmptyList(storage starlark.Value) (starlark.Value, error) {
	return starlark.NewList(storage.(starlark.Tuple)[:0:0]), nil
}

// An address identifies a string or an empty list.
type address struct {
	data unsafe.Pointer
	size int
}

func addressOf(v starlark.Value) address {
	switch v := v.(type) {
	case starlark.String:
		return address{unsafe.Pointer(unsafe.StringData(string(v))), len(v)}
	case starlark.Tuple:
		return address{unsafe.Pointer(unsafe.SliceData(v)), -1}
	case *starlark.List:
		if v.Len() == 0 {
			return address{reflect.ValueOf(v).Elem().FieldByName("elems").UnsafePointer(), -1}
		}
	}
	return address{}
}

// identifyLiterals rewrites the literals that are stored, returned or passed to a function of a script.
func (s *Script) identifyLiterals(file *syntax.File) {
	if isLibraryFile(s.name) {
		return
	}
	ids := &s.identities
	syntax.Walk(file, func(n syntax.Node) bool {
		for _, param := range parameters(n) {
			if withDefault, ok := param.(*syntax.BinaryExpr); ok {
				ids.identify(&withDefault.Y)
			}
		}
		switch n := n.(type) {
		case *syntax.AssignStmt:
			if name, ok := n.LHS.(*syntax.Ident); !ok || !strings.HasPrefix(name.Name, testPrefix) {
				ids.identify(&n.RHS)
			}
		case *syntax.ReturnStmt:
			ids.identify(&n.Result)
		case *syntax.ForStmt:
			ids.identify(&n.X)
		case *syntax.ForClause:
			ids.identify(&n.X)
		case *syntax.LambdaExpr:
			ids.identify(&n.Body)
		case *syntax.CallExpr:
			if d := s.builtin(n); d != nil && !slices.Contains([]string{tableBuiltin, "matrix", "struct"}, d.Name) {
				break
			}
			for i, arg := range n.Args {
				if !s.isCallOf(n, tableBuiltin) || arg != argument(n, "", 2) && keywordOf(arg) != "tags" {
					ids.identify(&n.Args[i])
				}
			}
		}
		return true
	})
	if len(ids.values) > 0 {
		s.predeclared = maps.Clone(s.predeclared)
		s.predeclared[literalsName] = ids.values
	}
}

// identify rewrites the literals that are, or are in, the value of x.
func (ids *identities) identify(x *syntax.Expr) {
	all := func(list []syntax.Expr) {
		for i := range list {
			ids.identify(&list[i])
		}
	}
	switch n := (*x).(type) {
	case *syntax.Literal:
		if n.Token == syntax.STRING {
			text := n.Value.(string)
			own := append(make([]byte, 0, len(text)+1), text...)
			*x = ids.add(value.Identical(unsafe.String(unsafe.SliceData(own), len(own))), n.TokenPos)
		}
	case *syntax.ListExpr:
		if all(n.List); len(n.List) == 0 {
			*x = guardCall(emptyListGuard, n.Lbrack, ids.add(starlark.Tuple{starlark.None}, n.Lbrack))
		}
	case *syntax.TupleExpr:
		all(n.List)
	case *syntax.DictExpr:
		all(n.List)
	case *syntax.DictEntry:
		ids.identify(&n.Key)
		ids.identify(&n.Value)
	case *syntax.Comprehension:
		ids.identify(&n.Body)
	case *syntax.ParenExpr:
		ids.identify(&n.X)
	case *syntax.IndexExpr:
		ids.identify(&n.X)
	case *syntax.UnaryExpr:
		ids.identify(&n.X)
	case *syntax.CondExpr:
		ids.identify(&n.True)
		ids.identify(&n.False)
	case *syntax.CallExpr:
		if method, ok := n.Fn.(*syntax.DotExpr); ok {
			ids.identifyContainer(&method.X)
		}
	case *syntax.BinaryExpr:
		switch n.Op {
		case syntax.EQ, syntax.OR, syntax.AND:
			ids.identify(&n.Y)
		case syntax.PLUS, syntax.PIPE:
			ids.identifyContainer(&n.X)
			ids.identifyContainer(&n.Y)
		}
	}
}

// identifyContainer is identify for an operand, whose elements may outlive the operation.
func (ids *identities) identifyContainer(x *syntax.Expr) {
	if _, isText := literalText(*x); !isText {
		ids.identify(x)
	}
}

func (ids *identities) add(v starlark.Value, pos syntax.Position) syntax.Expr {
	index := &syntax.Literal{Token: syntax.INT, TokenPos: pos, Value: int64(len(ids.values))}
	ids.values, ids.positions = append(ids.values, v), append(ids.positions, pos)
	return &syntax.IndexExpr{X: &syntax.Ident{Name: literalsName, NamePos: pos}, Lbrack: pos, Y: index, Rbrack: pos}
}

// indexIdentities fills in index.byAddress and index.lists.
func (s *Script) indexIdentities(index *sourceIndex) {
	index.byAddress, index.lists = map[address]syntax.Expr{}, map[syntax.Expr]*syntax.ListExpr{}
	at := map[lineCol]starlark.Value{}
	for i, pos := range s.identities.positions {
		at[lineColOf(pos)] = s.identities.values[i]
	}
	note := func(x syntax.Expr, pos syntax.Position) {
		if v := at[lineColOf(pos)]; v != nil {
			index.byAddress[addressOf(v)] = x
		}
	}
	for n := range nodesIn[syntax.Node](index.file) {
		switch n := n.(type) {
		case *syntax.Literal:
			note(n, n.TokenPos)
		case *syntax.ListExpr:
			if note(n, n.Lbrack); len(n.List) > 0 {
				index.lists[n.List[0]] = n
			}
		}
	}
}

// literalOf returns the script's string literal, or list of them, that v is; or nil.
func (s *Script) literalOf(v starlark.Value) syntax.Expr {
	if len(s.identities.values) == 0 {
		return nil
	}
	index := s.index()
	list, isList := v.(*starlark.List)
	if _, isText := v.(starlark.String); !isText && !isList {
		return nil
	} else if isText || list.Len() == 0 {
		return index.byAddress[addressOf(v)]
	}
	written := index.lists[index.byAddress[addressOf(list.Index(0))]]
	if written == nil || len(written.List) != list.Len() {
		return nil
	}
	for i, item := range written.List {
		if index.byAddress[addressOf(list.Index(i))] != item {
			return nil
		}
	}
	return written
}
