package eval

import (
	"reflect"
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// A frame is a function of a script, or its top level, that is waiting for a call to return.
// It is valid only until the running built-in returns.
type frame struct {
	starlark.DebugFrame
	fn     *starlark.Function
	script *Script
	call   *syntax.CallExpr
	path   []syntax.Node // the nodes round call, from the function or the file inward
	direct bool          // the next frame outward called it, and no built-in did
}

// liveFrames returns the frames of the running call, innermost first, as far as their source is known.
func (c *Call) liveFrames() (frames []frame) {
	t := c.thread
	if t.replayed != nil {
		return nil
	}
	for depth := 1; depth < t.CallStackDepth() && len(frames) < maxTrace; depth++ {
		debug := t.DebugFrame(depth)
		fn, ok := debug.Callable().(*starlark.Function)
		if !ok {
			continue
		}
		script, call := t.run.callAt(debug.Position())
		if call == nil {
			break
		}
		direct := depth+1 < t.CallStackDepth() && t.CallFrame(depth+1).Pos.Line > 0
		frames = append(frames, frame{debug, fn, script, call, script.pathTo(call), direct})
	}
	return frames
}

// pathTo returns the nodes round target, from the innermost function, or else the file, down to target itself.
func (s *Script) pathTo(target syntax.Node) (path []syntax.Node) {
	syntax.Walk(s.index().file, func(n syntax.Node) bool {
		if n == nil || !is[*syntax.File](n) && !within(n, target) {
			return false
		}
		if isFunction(n) {
			path = path[:0]
		} else if slices.Contains(path, target) {
			return false
		}
		path = append(path, n)
		return true
	})
	return path
}

func (f frame) inLibrary() bool { return isLibraryFile(f.script.name) }

// value returns what a variable holds now, or nil.
func (f frame) value(name *syntax.Ident) starlark.Value {
	binding, _ := name.Binding.(*resolve.Binding)
	if binding == nil {
		return nil
	}
	switch binding.Scope {
	case resolve.Global:
		return f.fn.Globals()[name.Name]
	case resolve.Local, resolve.Cell:
		if binding.Index < f.NumLocals() {
			if local, v := f.Local(binding.Index); local.Name == name.Name {
				return unboxed(v)
			}
		}
	case resolve.Free:
		if binding.Index < f.fn.NumFreeVars() {
			if free, v := f.fn.FreeVar(binding.Index); free.Name == name.Name {
				return v
			}
		}
	}
	return nil
}

// unboxed returns the content of the cell in which Starlark keeps a variable that a closure
// shares, and any other value as it is. The debugger's interface has no accessor for it.
func unboxed(v starlark.Value) starlark.Value {
	if v == nil || v.Type() != "cell" {
		return v
	}
	field := reflect.ValueOf(v).Elem().Field(0)
	content, _ := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Interface().(starlark.Value)
	return content
}

// parameters returns the names that f's function takes, with those after * and **.
func (f frame) parameters() (names []*syntax.Ident) {
	for _, param := range parameters(f.path[0]) {
		switch p := param.(type) {
		case *syntax.BinaryExpr:
			param = p.X
		case *syntax.UnaryExpr:
			param = p.X
		}
		if name, ok := param.(*syntax.Ident); ok {
			names = append(names, name)
		}
	}
	return names
}

// loopVariables returns the variables of the loops that f is in, outermost first.
func (f frame) loopVariables() (names []*syntax.Ident) {
	for _, n := range f.path {
		switch loop := n.(type) {
		case *syntax.ForStmt:
			if !within(loop.X, f.call) {
				names = append(names, namesIn(loop.Vars)...)
			}
		case *syntax.Comprehension:
			for _, clause := range loop.Clauses {
				if within(clause, f.call) {
					break
				} else if clause, ok := clause.(*syntax.ForClause); ok {
					names = append(names, namesIn(clause.Vars)...)
				}
			}
		}
	}
	return names
}

// namesIn returns the variables that x mentions.
func namesIn(x syntax.Node) []*syntax.Ident {
	names := slices.Collect(nodesIn[*syntax.Ident](x))
	return slices.DeleteFunc(names, func(name *syntax.Ident) bool { return variable(name) == nil })
}
