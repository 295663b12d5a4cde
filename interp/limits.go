package interp

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
)

// The limits catch accidents that would otherwise end the whole process, by
// overflowing its stack or its memory.
const (
	maxSource      = 8 << 20
	maxCallDepth   = 1000
	maxSyntaxDepth = 10_000
	maxElements    = 10_000_000
	maxTextBytes   = 256 << 20
)

const tooDeep = "calls are nested past the limit of 1,000"

// checkDepth runs whenever the thread has used the steps that it last allowed:
// as many as cannot take it past the limit, since a step adds at most two frames.
func (t *thread) checkDepth() {
	room := maxCallDepth + 1 - t.CallStackDepth() // the first frame is the case itself
	if room < 0 {
		t.Cancel(tooDeep)
	}
	t.SetMaxExecutionSteps(t.Steps + uint64(max(room/2, 1)))
}

// factorName is no identifier, so scripts can neither call nor rebind it.
const factorName = "<factor>"

func limitedOperations() starlark.StringDict {
	return starlark.StringDict{
		"range": starlark.NewBuiltin("range", limitedRange),
		factorName: starlark.NewBuiltin("*", func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			return factor{args[0]}, nil
		}),
	}
}

func limitedRange(st *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	v, err := starlark.Universe["range"].(*starlark.Builtin).CallInternal(st, args, kwargs)
	if err != nil {
		return nil, err
	}
	if n := starlark.Len(v); n < 0 || n > maxElements { // negative when the length overflows
		return nil, &event.Failure{Kind: event.KindLimit, Message: fmt.Sprintf("%v is past the limit of 10 million elements", v)}
	}
	return v, nil
}

// limitRepetition makes the right operand of each * and *= a factor. Starlark
// has no hook for operators, but asks an operand that it does not know.
func limitRepetition(file *syntax.File) {
	wrap := func(operand *syntax.Expr, pos syntax.Position) {
		fn := &syntax.Ident{Name: factorName, NamePos: pos}
		*operand = &syntax.CallExpr{Fn: fn, Lparen: pos, Args: []syntax.Expr{*operand}, Rparen: pos}
	}
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.BinaryExpr:
			if n.Op == syntax.STAR {
				wrap(&n.Y, n.OpPos)
			}
		case *syntax.AssignStmt:
			if n.Op == syntax.STAR_EQ {
				wrap(&n.RHS, n.OpPos)
			}
		}
		return true
	})
}

// A factor is the right operand of a multiplication.
type factor struct{ starlark.Value }

func (f factor) Binary(op syntax.Token, left starlark.Value, _ starlark.Side) (starlark.Value, error) {
	repeated, count := left, f.Value
	if _, ok := left.(starlark.Int); ok {
		repeated, count = count, repeated
	}
	if times, ok := count.(starlark.Int); ok {
		size := float64(times.Float()) * float64(starlark.Len(repeated))
		switch repeated.(type) {
		case starlark.String, starlark.Bytes:
			if size > maxTextBytes {
				return nil, &event.Failure{Kind: event.KindLimit, Message: "the repeated text would pass the limit of 256 MiB"}
			}
		case *starlark.List, starlark.Tuple:
			if size > maxElements {
				return nil, &event.Failure{Kind: event.KindLimit, Message: "the repeated " + repeated.Type() + " would pass the limit of 10 million elements"}
			}
		}
	}
	return starlark.Binary(op, left, f.Value)
}

// nestedTooDeep finds where syntax is nested past the limit. It must run before
// any walk that recurses without a bound, Span among them.
func nestedTooDeep(file *syntax.File) (pos syntax.Position, found bool) {
	depth := 0
	syntax.Walk(file, func(n syntax.Node) bool {
		switch {
		case n == nil:
			depth--
		case found || depth > maxSyntaxDepth+2: // the file and the statement are no part of it
			found = true
			return false
		default:
			depth++
			if own := operatorPosition(n); own.IsValid() {
				pos = own
			}
		}
		return true
	})
	return pos, found
}
