package eval

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/script/value"
)

// In plain Starlark a string never equals bytes, so comparisons are compiled as calls of these guards. The
// "asserted" guards also refuse operands that are unequal only because of their types.
const (
	equalGuard         = "<equal>"
	inGuard            = "<in>"
	assertedEqualGuard = "<asserted equal>"
	assertedInGuard    = "<asserted in>"
	trueName           = "<true>"
)

// operations returns the names that an altered tree needs, and the replacements for Starlark's own functions.
func operations() starlark.StringDict {
	return starlark.StringDict{
		equalGuard:         comparing("==", equal, nil),
		inGuard:            comparing("in", isIn, nil),
		assertedEqualGuard: comparing("==", equal, value.FindMismatch),
		assertedInGuard:    comparing("in", isIn, mismatchWithAll),
		trueName:           starlark.True,
		emptyListGuard:     guard("[]", newEmptyList),
		distinctGuard:      guard("dict", distinctDict),

		"range":       starlark.NewBuiltin("range", limitedRange),
		"str":         withSizeCheck(starlark.NewBuiltin("str", losslessStr), checkPrintable),
		"repr":        withSizeCheck(starlark.Universe["repr"].(*starlark.Builtin), checkPrintable),
		factorGuard:   guard("*", func(v starlark.Value) (starlark.Value, error) { return factor{v}, nil }),
		addendGuard:   guard("+", func(v starlark.Value) (starlark.Value, error) { return asAddend(v, false), nil }),
		inPlaceGuard:  guard("+=", func(v starlark.Value) (starlark.Value, error) { return asAddend(v, true), nil }),
		formatGuard:   guard("%=", func(v starlark.Value) (starlark.Value, error) { return v, value.CheckWritable(v) }),
		templateGuard: guard("%", asTemplate),
		methodGuard:   guard(".", limitedMethod),
	}
}

func equal(x, y starlark.Value) (bool, error) { return value.Equal(x, y, starlark.CompareLimit) }

func isIn(x, y starlark.Value) (bool, error) { return value.Contains(y, x, starlark.CompareLimit) }

// mismatchWithAll returns a mismatch if part has one with every element of whole.
func mismatchWithAll(part, whole starlark.Value) (found *value.Mismatch) {
	if items, ok := whole.(starlark.Iterable); ok {
		for item := range starlark.Elements(items) {
			if found = value.FindMismatch(part, item); found == nil {
				break
			}
		}
	}
	return found
}

// comparing makes the guard of a comparison. mismatch may be nil.
func comparing(
	name string, holds func(x, y starlark.Value) (bool, error), mismatch func(x, y starlark.Value) *value.Mismatch,
) *starlark.Builtin {
	return starlark.NewBuiltin(name,
		func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			result, err := holds(args[0], args[1])
			if err == nil && !result && mismatch != nil {
				if m := mismatch(args[0], args[1]); m != nil {
					return nil, Mistake(m.String(), m.Advice())
				}
			}
			return starlark.Bool(result), err
		})
}

// guardComparisons turns x != y into <equal>(x, y) != <true>, and likewise ==, in and not in.
func (s *Script) guardComparisons(file *syntax.File) {
	asserted := map[*syntax.BinaryExpr]bool{}
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CallExpr:
			if d := s.builtin(n); d != nil && d.Condition != "" {
				asserted[inequality(d.argument(n, d.Condition))] = true
			}
		case *syntax.BinaryExpr:
			guardComparison(n, asserted[n])
		}
		return true
	})
}

func guardComparison(n *syntax.BinaryExpr, asserted bool) {
	name, assertedName, op := equalGuard, assertedEqualGuard, n.Op
	switch n.Op {
	case syntax.EQL, syntax.NEQ:
		if !asserted && (cannotBeBytes(n.X) || cannotBeBytes(n.Y)) {
			return
		}
	case syntax.IN:
		name, assertedName, op = inGuard, assertedInGuard, syntax.EQL
	case syntax.NOT_IN:
		name, assertedName, op = inGuard, assertedInGuard, syntax.NEQ
	default:
		return
	}
	if asserted {
		name = assertedName
	}
	n.X, n.Op, n.Y = guardCall(name, n.OpPos, n.X, n.Y), op, &syntax.Ident{Name: trueName, NamePos: n.OpPos}
}

func guardCall(name string, pos syntax.Position, args ...syntax.Expr) *syntax.CallExpr {
	return &syntax.CallExpr{Fn: &syntax.Ident{Name: name, NamePos: pos}, Lparen: pos, Args: args, Rparen: pos}
}

// cannotBeBytes reports whether x is a number, None or a call of type(). Comparisons with those are
// common, and need no guard.
func cannotBeBytes(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Literal:
		return x.Token == syntax.INT || x.Token == syntax.FLOAT
	case *syntax.Ident:
		return x.Name == "None"
	case *syntax.CallExpr:
		return calleeName(x) == "type"
	}
	return false
}

// inequality returns the comparison in x if x says that two values differ, and otherwise nil.
func inequality(x syntax.Expr) *syntax.BinaryExpr {
	x, negated := unparen(x), false
	if not, ok := x.(*syntax.UnaryExpr); ok && not.Op == syntax.NOT {
		x, negated = unparen(not.X), true
	}
	if n, ok := x.(*syntax.BinaryExpr); ok {
		same, different := n.Op == syntax.EQL || n.Op == syntax.IN, n.Op == syntax.NEQ || n.Op == syntax.NOT_IN
		if negated && same || !negated && different {
			return n
		}
	}
	return nil
}
