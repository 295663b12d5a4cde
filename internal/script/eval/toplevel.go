package eval

import (
	"cmp"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/run/world"
)

// A dependencies is the graph of which globals of a file are computed from which others.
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
	var all []*statement
	for _, stmt := range s.reparse().Stmts {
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
	st := &statement{first: start.Line, last: end.Line, reads: globalsIn(stmt), isDef: is[*syntax.DefStmt](stmt)}
	for n := range nodesIn[syntax.Node](stmt) {
		var changed syntax.Expr
		switch n := n.(type) {
		case *syntax.DotExpr:
			if slices.Contains(mutators, n.Name.Name) {
				changed = n.X
			}
		case *syntax.AssignStmt:
			if index, ok := n.LHS.(*syntax.IndexExpr); ok {
				changed = index.X
			}
		}
		if id, ok := changed.(*syntax.Ident); ok && isGlobal(id) {
			st.changes = append(st.changes, id.Name)
		}
	}
	return st
}

// globalsIn returns the names of the globals that n mentions.
func globalsIn(n syntax.Node) (names []string) {
	for id := range nodesIn[*syntax.Ident](n) {
		if isGlobal(id) {
			names = append(names, id.Name)
		}
	}
	return names
}

// reachable searches a graph breadth first. It calls next once for each node, and returns the nodes in that order.
func reachable[T comparable](start []T, next func(T) []T) (all []T) {
	seen := map[T]bool{}
	for queue := slices.Clip(start); len(queue) > 0; queue = queue[1:] {
		if node := queue[0]; !seen[node] {
			seen[node] = true
			all, queue = append(all, node), append(queue, next(node)...)
		}
	}
	return all
}

// changedBy lists the globals that a statement alters in place, itself or in the functions that it names.
func (d *dependencies) changedBy(st *statement) (names []string) {
	reachable([]*statement{st}, func(st *statement) (called []*statement) {
		names = append(names, st.changes...)
		for _, name := range st.reads {
			if d.defs[name] != nil && !strings.HasPrefix(name, testPrefix) {
				called = append(called, d.setters[name][0])
			}
		}
		return called
	})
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

// Independent returns the argument for param if it is a top-level function that does the same
// whichever case passes it: one that uses no global from a case's world.
func (c *Call) Independent(param string) *starlark.Function {
	fn, ok := c.Value(param).(*starlark.Function)
	if !ok {
		c.WrongType(param, "a function made with def (pass it without calling it)", c.Value(param))
		return nil
	}
	script := c.thread.run.scriptAt(fn.Position())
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
		script = cmp.Or(c.thread.run.scriptAt(def.Position()), script)
	}
	return func(w *world.World, args ...starlark.Value) (starlark.Value, error) {
		r := &run{script: script, world: w, detached: true}
		return result(w.Context(), r, func(t *thread) (starlark.Value, error) {
			return starlark.Call(t.Thread, fn, args, nil)
		})
	}
}
