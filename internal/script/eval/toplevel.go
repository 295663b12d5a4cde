package eval

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/run/world"
)

// A dependencies tells how the globals of a file come from one another.
type dependencies struct {
	defs    map[string]*syntax.DefStmt // the functions at the top level
	setters map[string][]*statement    // by global, the statements that bind or change it
}

// A statement is one of a file's top level.
type statement struct {
	first, last int32    // its lines
	reads       []string // globals
	changes     []string // globals that it alters in place
	isDef       bool
}

var mutators = []string{"add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}

func (s *Script) buildDependencies() *dependencies {
	d := &dependencies{defs: map[string]*syntax.DefStmt{}, setters: map[string][]*statement{}}
	file, err := parse(s.name, s.text)
	if err != nil || resolve.File(file, s.in.predeclared.Has, starlark.Universe.Has) != nil {
		return d // it has compiled once, so this cannot be
	}
	var all []*statement
	for _, stmt := range file.Stmts {
		st := newStatement(stmt)
		all = append(all, st)
		for _, b := range topLevelBindings([]syntax.Stmt{stmt}) {
			d.setters[b.name.Name] = append(d.setters[b.name.Name], st)
			if def, ok := b.by.(*syntax.DefStmt); ok {
				d.defs[b.name.Name] = def
			}
		}
	}
	for _, st := range all {
		if !st.isDef {
			for _, name := range d.changedBy(st) {
				d.setters[name] = append(d.setters[name], st)
			}
		}
	}
	return d
}

func newStatement(stmt syntax.Stmt) *statement {
	start, end := stmt.Span()
	st := &statement{first: start.Line, last: end.Line}
	_, st.isDef = stmt.(*syntax.DefStmt)
	change := func(x syntax.Expr) {
		if id, ok := x.(*syntax.Ident); ok && isGlobal(id) {
			st.changes = append(st.changes, id.Name)
		}
	}
	syntax.Walk(stmt, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Ident:
			if isGlobal(n) {
				st.reads = append(st.reads, n.Name)
			}
		case *syntax.DotExpr:
			if slices.Contains(mutators, n.Name.Name) {
				change(n.X)
			}
		case *syntax.AssignStmt:
			if index, ok := n.LHS.(*syntax.IndexExpr); ok {
				change(index.X)
			}
		}
		return true
	})
	return st
}

// changedBy lists the globals that a statement alters in place, itself or in the functions that it names.
func (d *dependencies) changedBy(st *statement) (names []string) {
	seen := map[*statement]bool{st: true}
	for todo := []*statement{st}; len(todo) > 0; todo = todo[1:] {
		names = append(names, todo[0].changes...)
		for _, name := range todo[0].reads {
			if d.defs[name] == nil || strings.HasPrefix(name, testPrefix) {
				continue
			}
			if def := d.setters[name][0]; !seen[def] {
				seen[def], todo = true, append(todo, def)
			}
		}
	}
	return names
}

// noteWorldValue records that the statement now running at the top level has got a value from its world.
func (t *thread) noteWorldValue() {
	if outermost := t.CallFrame(t.CallStackDepth() - 1); outermost.Name == "<toplevel>" {
		t.run.script.worldLines.Store(outermost.Pos.Line, true)
	}
}

// worldGlobal returns a global that the named one depends on and that holds a value from a
// case's world, with the line where that came in; or "".
func (s *Script) worldGlobal(name string) (global string, line int32) {
	var lines []int32
	s.worldLines.Range(func(line, _ any) bool {
		lines = append(lines, line.(int32))
		return true
	})
	slices.Sort(lines)
	d, seen := s.dependencies(), map[string]bool{name: true}
	for todo := []string{name}; len(lines) > 0 && len(todo) > 0; todo = todo[1:] {
		for _, st := range d.setters[todo[0]] {
			if i, _ := slices.BinarySearch(lines, st.first); !st.isDef && i < len(lines) && lines[i] <= st.last {
				return todo[0], lines[i]
			}
			for _, read := range st.reads {
				if !seen[read] {
					seen[read], todo = true, append(todo, read)
				}
			}
		}
	}
	return "", 0
}

// scriptOf returns the script that defines fn, or nil for one that this interpreter has not loaded.
func (c *Call) scriptOf(fn *starlark.Function) *Script {
	return c.scriptNamed(fn.Position().Filename())
}

func (c *Call) scriptNamed(file string) *Script {
	script := c.thread.run.script
	if file != script.name {
		script, _ = script.in.module(file).script()
	}
	return script
}

// Independent returns the argument for param if it is a top-level function that does the same
// whichever case passes it: one that uses no global from a case's world.
func (c *Call) Independent(param string) *starlark.Function {
	fn, ok := c.Value(param).(*starlark.Function)
	if !ok {
		c.WrongType(param, "a function made with def (pass it without calling it)", c.Value(param))
		return nil
	}
	script := c.scriptOf(fn)
	if script == nil || script.dependencies().defs[fn.Name()] == nil ||
		position(script.dependencies().defs[fn.Name()].Def) != position(fn.Position()) {
		_ = c.Invalid(param, "must be a def at the top level of a file, which a lambda or an inner function is not; "+
			"pass what it needs as further arguments")
	} else if global, line := script.worldGlobal(fn.Name()); global != "" {
		_ = c.Invalid(param, "uses %s, which line %d takes from one case's world; work that out inside %s()",
			global, line, fn.Name())
	}
	return fn
}

// Detach returns a function that calls fn on a thread of its own, in the world that it is
// given, with failures placed in fn's own file. It may be used after this call has returned.
func (c *Call) Detach(fn starlark.Callable) func(*world.World, ...starlark.Value) (starlark.Value, error) {
	script := c.thread.run.script
	if def, ok := fn.(*starlark.Function); ok {
		script = cmp.Or(c.scriptOf(def), script)
	}
	return func(w *world.World, args ...starlark.Value) (starlark.Value, error) {
		var result atomic.Pointer[starlark.Value] // the thread may outlive this call
		err := (&run{in: script.in, script: script, world: w, detached: true}).do(w.Context(), func(t *thread) error {
			v, err := starlark.Call(t.Thread, fn, args, nil)
			result.Store(&v)
			return err
		})
		if err != nil {
			return nil, err
		}
		return *result.Load(), nil
	}
}
