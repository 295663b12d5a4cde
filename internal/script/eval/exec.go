package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/value"
)

// Run runs the top level of a script without tests, as the case that w belongs to.
// The error, here and in RunTest, is for w.End.
func (s *Script) Run(w *world.World) error {
	return (&run{script: s, world: w}).doCase(w.Context(), s.runTopLevel)
}

func (s *Script) runTopLevel(t *thread) error {
	globals, err := s.program.Init(t.Thread, s.predeclared)
	if err != nil {
		return err
	}
	return s.checkGlobals(globals)
}

// RunLater returns a Run that keeps only the source, and compiles it again when
// called: a compiled script takes many times the memory.
func (s *Script) RunLater() func(*world.World) error {
	in, name, source := s.in, s.name, s.raw
	return func(w *world.World) error {
		again, err := in.Compile(name, source)
		if err != nil {
			return err
		}
		return again.Run(w)
	}
}

// checkGlobals refuses a table that is bound to no test's name, and so would never run, and the result of
// a condition or query in a global that nothing reads.
func (s *Script) checkGlobals(globals starlark.StringDict) error {
	var unbound []string
	for name, v := range globals {
		if value.Is[*value.Table](v) && !strings.HasPrefix(name, testPrefix) {
			unbound = append(unbound, name)
		}
	}
	for _, name := range slices.Sorted(slices.Values(unbound)) {
		hasThisTable := func(test Test) bool { return globals[test.Name] == globals[name] }
		if !slices.ContainsFunc(s.tests, hasThisTable) {
			return s.refuseNode(s.index().topLevel[name].name, name+" is a table that would never run",
				"a case's name starts with test_")
		}
	}
	if s.unreadGlobal != nil {
		return new(*s.unreadGlobal) // each case adds to its own failure
	}
	return nil
}

// Rows runs the set-up, and returns the names of a table's rows, or none for a function.
func (s *Script) Rows(w *world.World, test Test) ([]string, error) {
	bound, err := result(w.Context(), &run{script: s, world: w}, func(t *thread) (starlark.Value, error) {
		return s.bind(t, test)
	})
	if table, ok := bound.(*value.Table); ok {
		return table.Names, nil
	}
	return nil, err
}

// RunTest runs the set-up and then one test, or one row of it.
func (s *Script) RunTest(w *world.World, test Test, row string) error {
	r := &run{script: s, world: w}
	return r.doCase(w.Context(), func(t *thread) error {
		bound, err := s.bind(t, test)
		if err != nil {
			return err
		}
		fn, _ := bound.(starlark.Callable)
		var args starlark.Tuple
		table, isTable := bound.(*value.Table)
		if isTable {
			fn, args, r.table = table.Fn, table.Rows[row], table
		}
		if isTable != (row != "") || isTable && args == nil {
			return s.refuseTest(test, fmt.Sprintf("has no row %q this time", row),
				"the set-up runs for each row, and must give the same names each time")
		}
		v, err := starlark.Call(t.Thread, fn, args, nil)
		if verdict, ok := v.(starlark.Bool); ok {
			return s.refuseTest(test, fmt.Sprintf("returned %v, which checks nothing", verdict), returnAdvice)
		}
		err = cmp.Or(err, s.checkReturn(fn))
		if err == nil && test.callsNothing {
			return s.refuseTest(test, "itself runs no command and makes no check",
				"call run() or a check such as assert_eq(), or skip(reason)")
		}
		return err
	})
}

const returnAdvice = "use assert_eq(got, want) or assert_true()"

// checkReturn refuses a function whose result is dropped, if it returns that of a query such as match_lines.
func (s *Script) checkReturn(callable starlark.Callable) error {
	if fn, ok := callable.(*starlark.Function); ok {
		if query := s.queries[position(fn.Position())]; query != nil {
			return s.checkStatement(query)
		}
	}
	return nil
}

// define runs the top level and freezes its globals.
func (s *Script) define(t *thread) (starlark.StringDict, error) {
	globals, err := s.program.Init(t.Thread, s.predeclared)
	if err != nil {
		return nil, err
	}
	return globals, value.Freeze(slices.Collect(maps.Values(globals))...)
}

// bind runs the set-up, and returns the table or the function that is the test.
func (s *Script) bind(t *thread, test Test) (starlark.Value, error) {
	globals, err := s.setUp(t)
	if err != nil {
		return nil, err
	}
	switch bound := globals[test.Name].(type) {
	case nil:
		return nil, s.refuseTest(test, "was not defined when the top level ran",
			"define it always, and call skip(reason) inside it")
	case *value.Table:
		return bound, nil
	case starlark.Callable:
		if !Accepts(bound, 0) {
			return nil, s.refuseTest(test, "takes parameters, but a test is called with none", notATestAdvice)
		}
		return bound, nil
	default:
		return nil, s.refuseTest(test, "is not a function or a table, but of type "+bound.Type(), notATestAdvice)
	}
}

// LocateTest points f at the name of a test.
func (s *Script) LocateTest(f *event.Failure, test Test) {
	s.point(f, int(test.pos.Line), int(test.pos.Col), utf8.RuneCountInString(test.Name))
}

func (s *Script) refuseTest(test Test, what, hint string) *event.Failure {
	return s.refuse(test.pos, utf8.RuneCountInString(test.Name), test.Name+" "+what, hint)
}

// Configure runs the file at name outside any case, so with Pure built-ins only.
func (in *Interpreter) Configure(ctx context.Context, name string) error {
	source, err := in.readSource(name)
	if err != nil {
		return err
	}
	s, err := in.newScript(name, source).compile((*Script).identifyLiterals, nil)
	if err != nil {
		return err
	}
	r := &run{script: s, withoutWorld: name + " only configures"}
	_, err = result(ctx, r, s.define)
	return err
}
