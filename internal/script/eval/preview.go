package eval

import (
	"slices"
	"sync/atomic"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/value"
)

// A preview runs a top level without its effects, to learn the rows of its tables. Each value that would
// have come from the world is an unknown. The preview is discarded if the script examines one.

// An unknown stands for a value from the world. Whatever is made from it is unknown too.
type unknown struct{ examined *atomic.Bool }

func (u unknown) String() string        { u.examined.Store(true); return "?" }
func (u unknown) Type() string          { u.examined.Store(true); return "unknown" }
func (u unknown) Truth() starlark.Bool  { u.examined.Store(true); return false }
func (u unknown) Hash() (uint32, error) { u.examined.Store(true); return 0, nil }
func (u unknown) Freeze()               {}
func (u unknown) Name() string          { return "unknown" }
func (u unknown) AttrNames() []string   { u.examined.Store(true); return nil }

func (u unknown) Attr(string) (starlark.Value, error) { return u, nil }

func (u unknown) CallInternal(*starlark.Thread, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
	return u, nil
}

func (u unknown) Binary(op syntax.Token, _ starlark.Value, _ starlark.Side) (starlark.Value, error) {
	if op == syntax.IN || op == syntax.NOT_IN {
		return u.Truth(), nil
	}
	return u, nil
}

func (u unknown) CompareSameType(syntax.Token, starlark.Value, int) (bool, error) {
	return bool(u.Truth()), nil
}

// previewCall is a call of a built-in that is not Pure. Only one that reads the project has a result.
func (d *declaration) previewCall(c *Call) starlark.Value {
	if d.ReadsFiles && !slices.ContainsFunc(c.args, value.Is[unknown]) {
		if v, err := d.run(c); err == nil && c.err == nil && c.pure && v != nil {
			return v
		}
	}
	return *c.thread.run.preview
}

// Preview returns, by test, the rows that are the same in every world: none for a function. It
// has no effects, so w need have no directories. A test whose rows depend on the world is left out.
func (s *Script) Preview(w *world.World) map[string][]string {
	pruned, err := s.in.newScript(s.name, s.raw).compile((*Script).dropEffects, nil)
	if err != nil {
		return nil
	}
	r := &run{script: pruned, world: w, preview: &unknown{new(atomic.Bool)}}
	globals, err := result(w.Context(), r, func(t *thread) (starlark.StringDict, error) {
		return pruned.program.Init(t.Thread, pruned.predeclared)
	})
	if err != nil || r.preview.examined.Load() {
		return nil
	}
	rows := map[string][]string{}
	for _, test := range s.tests {
		switch bound := globals[test.Name].(type) {
		case *value.Table:
			rows[test.Name] = bound.Names
		case *starlark.Function:
			rows[test.Name] = nil
		}
	}
	return rows
}

// dropEffects removes the top-level calls of loaded functions that get only constants. They
// can change the world, and nothing in the file.
func (*Script) dropEffects(file *syntax.File) {
	loaded := map[string]bool{}
	for _, b := range topLevelBindings(file.Stmts) {
		_, loaded[b.name.Name] = b.by.(*syntax.LoadStmt)
	}
	file.Stmts = slices.DeleteFunc(file.Stmts, func(stmt syntax.Stmt) bool {
		call := statementCall(stmt)
		return call != nil && loaded[calleeName(call)] && !slices.ContainsFunc(call.Args, namesVariable)
	})
}

func namesVariable(arg syntax.Expr) bool {
	if keywordOf(arg) != "" {
		arg = arg.(*syntax.BinaryExpr).Y
	}
	return hasNode(arg, func(id *syntax.Ident) bool { return !starlark.Universe.Has(id.Name) })
}
