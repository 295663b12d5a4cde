package eval

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/script/value"
)

const distinctGuard = "<distinct>"

// guardKeys makes a repeated key an error in a dict that is built for a Distinct
// parameter, in the call or in an assignment to the name that the call passes.
func (s *Script) guardKeys(file *syntax.File) {
	var arguments []syntax.Expr
	assigned := map[string][]*syntax.AssignStmt{}
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.AssignStmt:
			if name, ok := n.LHS.(*syntax.Ident); ok {
				assigned[name.Name] = append(assigned[name.Name], n)
			}
		case *syntax.CallExpr:
			d := s.builtin(n)
			if d == nil || d.Distinct == "" {
				break
			}
			arg := d.argument(n, d.Distinct)
			arguments = append(arguments, arg)
			for i := range n.Args {
				if named, ok := n.Args[i].(*syntax.BinaryExpr); ok && named.Y == arg {
					named.Y = withDistinctKeys(arg)
				} else if n.Args[i] == arg {
					n.Args[i] = withDistinctKeys(arg)
				}
			}
		}
		return true
	})
	for _, arg := range arguments {
		if name, ok := unparen(arg).(*syntax.Ident); ok && len(assigned[name.Name]) == 1 {
			assign := assigned[name.Name][0]
			assign.RHS = withDistinctKeys(assign.RHS)
		}
	}
}

// withDistinctKeys rewrites a dict comprehension or dict(pairs), and returns anything else as it is.
func withDistinctKeys(x syntax.Expr) syntax.Expr {
	switch x := unparen(x).(type) {
	case *syntax.Comprehension:
		if entry, ok := x.Body.(*syntax.DictEntry); ok {
			x.Curly, x.Body = false, &syntax.TupleExpr{List: []syntax.Expr{entry.Key, entry.Value}}
			return guardCall(distinctGuard, x.Lbrack, x)
		}
	case *syntax.CallExpr:
		if pairs := argument(x, "", 0); pairs != nil && calleeName(x) == "dict" {
			x.Args[0] = guardCall(distinctGuard, x.Lparen, pairs)
		}
	}
	return x
}

// distinctDict is dict(pairs), refusing a repeated key.
func distinctDict(pairs starlark.Value) (starlark.Value, error) {
	dict, err := starlark.Universe["dict"].(*starlark.Builtin).CallInternal(nil, starlark.Tuple{pairs}, nil)
	if err != nil || starlark.Len(dict) >= starlark.Len(pairs) {
		return dict, err
	}
	var seen starlark.Set
	for pair := range starlark.Elements(pairs.(starlark.Iterable)) {
		key := slices.Collect(starlark.Elements(pair.(starlark.Iterable)))[0]
		if repeated, _ := seen.Has(key); repeated { // dict() has taken every key without an error
			message := fmt.Sprintf("the key %s is given twice, so its first row would never run", value.Repr(key))
			return nil, Mistake(message, "give each row a key of its own")
		}
		_ = seen.Insert(key)
	}
	return dict, nil
}
