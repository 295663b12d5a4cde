package eval

import (
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/script/value"
)

const (
	// maxIntBits keeps arithmetic and printing, which cannot be interrupted, quick.
	maxIntBits = 1 << 20
	// smallAddend is the length below which a sum grows too slowly to need a check.
	smallAddend = 1 << 12
)

// Starlark has no hook for operators or methods, so the syntax tree is changed
// to pass operands through guards. Their names are no identifiers, so scripts
// can neither call nor rebind them.
const (
	factorGuard   = "<factor>"
	addendGuard   = "<addend>"
	inPlaceGuard  = "<addend in place>"
	formatGuard   = "<format>"
	templateGuard = "<template>"
	methodGuard   = "<method>"
)

func isGuard(name string) bool { return strings.HasPrefix(name, "<") }

func guard(name string, pass func(starlark.Value) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(
		_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple,
	) (starlark.Value, error) {
		return pass(args[0])
	})
}

// limitGrowth guards the operations that can multiply the size of a value.
func limitGrowth(file *syntax.File) {
	wrap := func(operand *syntax.Expr, name string, pos syntax.Position) {
		if name == "" || is[*syntax.Literal](*operand) && name != factorGuard && name != templateGuard {
			return
		}
		*operand = guardCall(name, pos, *operand)
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.BinaryExpr:
			wrap(&n.Y, operandGuards[n.Op], n.OpPos)
			if n.Op == syntax.PERCENT && !is[*syntax.Literal](n.Y) {
				wrap(&n.X, templateGuard, syntax.Start(n.X)) // a text on the left never asks the right
			}
		case *syntax.AssignStmt:
			if name, ok := n.LHS.(*syntax.Ident); ok && n.Op == syntax.PERCENT_EQ {
				n.Op, n.RHS = syntax.EQ, &syntax.BinaryExpr{X: new(*name), OpPos: n.OpPos, Op: syntax.PERCENT, Y: n.RHS}
			}
			wrap(&n.RHS, operandGuards[n.Op], n.OpPos)
		case *syntax.CallExpr:
			if dot, ok := n.Fn.(*syntax.DotExpr); ok && methodChecks[dot.Name.Name] != nil {
				wrap(&n.Fn, methodGuard, n.Lparen)
			}
		}
		return true
	})
}

// operandGuards names the guard of each operator's right operand.
var operandGuards = map[syntax.Token]string{
	syntax.STAR: factorGuard, syntax.STAR_EQ: factorGuard,
	syntax.PLUS: addendGuard, syntax.PLUS_EQ: inPlaceGuard,
	syntax.PERCENT_EQ: formatGuard,
}

// checkLength refuses to make a value of like's type that is too long. how says
// how it would come about, as in "repeated".
func checkLength(like starlark.Value, how string, length float64) error {
	switch like.(type) {
	case starlark.String, starlark.Bytes:
		if length > value.MaxTextBytes {
			return PastLimit("the " + how + " text would pass the limit of 256 MiB")
		}
	case *starlark.List, starlark.Tuple:
		if length > value.MaxElements {
			return PastLimit("the " + how + " " + like.Type() + " would pass the limit of 10 million elements")
		}
	}
	return nil
}

func length(v starlark.Value) float64 { return float64(starlark.Len(v)) }

// A factor wraps the right operand of a multiplication. Starlark does not know this type and so calls its
// Binary method, which checks the size of the product first.
type factor struct{ starlark.Value }

func (f factor) Binary(op syntax.Token, left starlark.Value, _ starlark.Side) (starlark.Value, error) {
	repeated, count := left, f.Value
	if _, ok := left.(starlark.Int); ok {
		repeated, count = count, repeated
	}
	if times, ok := count.(starlark.Int); ok {
		if n, ok := repeated.(starlark.Int); ok && bits(n)+bits(times) > maxIntBits {
			return nil, PastLimit("the product would pass the limit of 1,048,576 bits")
		}
		if err := checkLength(repeated, "repeated", float64(times.Float())*length(repeated)); err != nil {
			return nil, err
		}
	}
	return starlark.Binary(op, left, f.Value)
}

// bits is the size of n, with 64 for any that fits a word.
func bits(n starlark.Int) int {
	if _, small := n.Int64(); small {
		return 64
	}
	return n.BigInt().BitLen()
}

// An addend is the right operand of + or +=. Like a factor, it performs the operation itself, after a
// check of the size.
type addend struct {
	starlark.Value
	inPlace bool
}

func asAddend(v starlark.Value, inPlace bool) starlark.Value {
	if starlark.Len(v) < smallAddend {
		return v
	}
	return addend{v, inPlace}
}

func (a addend) Binary(op syntax.Token, left starlark.Value, _ starlark.Side) (starlark.Value, error) {
	if err := checkExtend(left, starlark.Tuple{a.Value}, nil); err != nil {
		return nil, err
	}
	list, isList := left.(*starlark.List)
	if _, iterable := a.Value.(starlark.Iterable); !a.inPlace || !isList || !iterable {
		return starlark.Binary(op, left, a.Value)
	}
	extend, err := list.Attr("extend")
	if err == nil {
		_, err = extend.(*starlark.Builtin).CallInternal(nil, starlark.Tuple{a.Value}, nil)
	}
	return list, err
}

// A sizeCheck refuses a call whose result would be too large. It leaves wrong
// arguments to the function itself.
type sizeCheck func(receiver starlark.Value, args starlark.Tuple, kwargs []starlark.Tuple) error

func withSizeCheck(b *starlark.Builtin, check sizeCheck) *starlark.Builtin {
	return starlark.NewBuiltin(b.Name(), func(
		st *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
	) (starlark.Value, error) {
		if err := check(b.Receiver(), args, kwargs); err != nil {
			return nil, err
		}
		return b.CallInternal(st, args, kwargs)
	})
}

func limitedMethod(v starlark.Value) (starlark.Value, error) {
	if b, ok := v.(*starlark.Builtin); ok && b.Receiver() != nil {
		if check := methodChecks[b.Name()]; check != nil {
			return withSizeCheck(b, check), nil
		}
	}
	return v, nil
}

// methodChecks holds the checks of the methods whose result can be far larger than their arguments.
var methodChecks = map[string]sizeCheck{
	"extend": checkExtend, "format": checkFormat, "join": checkJoin, "replace": checkReplace,
}

func checkExtend(receiver starlark.Value, args starlark.Tuple, _ []starlark.Tuple) error {
	if len(args) != 1 {
		return nil
	}
	return checkLength(receiver, "extended", length(receiver)+length(args[0]))
}

func checkJoin(separator starlark.Value, args starlark.Tuple, _ []starlark.Tuple) error {
	if len(args) != 1 {
		return nil
	}
	total := -length(separator)
	if parts, ok := args[0].(starlark.Iterable); ok {
		for part := range starlark.Elements(parts) {
			total += length(separator) + length(part)
		}
	}
	return checkLength(separator, "joined", total)
}

func checkReplace(receiver starlark.Value, args starlark.Tuple, _ []starlark.Tuple) error {
	var old, replacement string
	most := -1
	text, isText := starlark.AsString(receiver)
	if starlark.UnpackPositionalArgs("replace", args, nil, 2, &old, &replacement, &most) != nil || !isText {
		return nil
	}
	n := strings.Count(text, old)
	if most >= 0 {
		n = min(n, most)
	}
	return checkLength(receiver, "replaced", float64(len(text))+float64(n)*float64(len(replacement)-len(old)))
}
