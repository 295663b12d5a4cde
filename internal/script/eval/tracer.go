package eval

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/value"
)

// maxTraced bounds the expressions and variables that one failure's value is followed through.
const maxTraced = 200

// A source is where a checked value came from. It is zero for one that the script made up.
type source struct {
	command   *event.Command
	stream    string   // of command, if known
	world     *reading // a read of state, such as a file, that commands may have changed
	ambiguous bool     // one of several commands
}

// A tracer follows a failed check's value backwards, through variables, arguments and returns, to a reading.
type tracer struct {
	call   *Call
	frames []frame
	seen   map[syntax.Node]bool
}

// A scope is a function or a file in which an expression stands.
type scope struct {
	script *Script
	body   syntax.Node
	frame  int // its index in frames, or -1 if it has returned
}

func (t *tracer) scopeOf(i int) scope { return scope{t.frames[i].script, t.frames[i].path[0], i} }

// find tries the check's arguments, and then the conditions under which it was made, as for a call of fail().
func (t *tracer) find() source {
	found, takesMessage := t.ofValue(t.call.args[0]), t.call.params.names[0] == "msg"
	for _, arg := range t.frames[0].call.Args {
		if found == (source{}) && (takesMessage || keywordOf(arg) != "msg") {
			found = t.ofExpr(t.scopeOf(0), arg)
		}
	}
	for i, fr := range t.frames {
		for _, n := range slices.Backward(fr.path) {
			if branch, ok := n.(*syntax.IfStmt); ok && takesMessage && found == (source{}) {
				found = t.ofExpr(t.scopeOf(i), branch.Cond)
			}
		}
	}
	return found
}

// ofValue recognises a result, and a piece of a command's output.
func (t *tracer) ofValue(v starlark.Value) source {
	switch v := v.(type) {
	case commandResult:
		return source{command: new(v.Command())}
	case starlark.String:
		for _, r := range slices.Backward(t.call.thread.readings) {
			if r.command != nil && isPartOf(string(v), r.command.Stdout) {
				return t.ofReading(r, "stdout")
			} else if r.command != nil && isPartOf(string(v), r.command.Stderr) {
				return t.ofReading(r, "stderr")
			}
		}
	case starlark.Bytes, starlark.Iterable, starlark.Callable, *value.Struct:
	case starlark.HasAttrs: // such as a server, whose attributes change as commands run
		return source{world: new(reading)}
	}
	return source{}
}

func (t *tracer) ofReading(r *reading, stream string) source {
	if t.call.ranCommand(r) {
		return source{command: r.command, stream: stream}
	}
	return source{world: r}
}

// ofExpr returns the source of the first part of x that has one.
func (t *tracer) ofExpr(in scope, x syntax.Node) (found source) {
	if t.seen[x] || len(t.seen) > maxTraced {
		return found
	}
	t.seen[x] = true
	syntax.Walk(x, func(n syntax.Node) bool {
		if found != (source{}) {
			return false
		}
		switch n := n.(type) {
		case *syntax.DotExpr:
			if found = t.ofExpr(in, n.X); found.command != nil && n.Name.Name == "stderr" {
				found.stream = "stderr"
			}
			return false
		case *syntax.IndexExpr:
			found = t.ofValue(t.current(in, n))
		case *syntax.CallExpr:
			found = t.ofCall(in, n)
		case *syntax.Ident:
			found = t.ofVariable(in, n)
		}
		return found == source{}
	})
	return found
}

// current returns the value of a variable, a literal or an item of one by another, or else nil.
func (t *tracer) current(in scope, x syntax.Expr) starlark.Value {
	switch x := unparen(x).(type) {
	case *syntax.Ident:
		if in.frame >= 0 && len(t.seen) <= maxTraced && !t.isReplaced(in, x) {
			return t.frames[in.frame].value(x)
		}
	case *syntax.Literal:
		if n, ok := x.Value.(int64); ok {
			return starlark.MakeInt64(n)
		} else if text, ok := literalText(x); ok {
			return starlark.String(text)
		}
	case *syntax.IndexExpr:
		key := t.current(in, x.Y)
		if key == nil {
			return nil
		}
		switch container := t.current(in, x.X).(type) {
		case *starlark.Dict:
			item, _, _ := container.Get(key) // nil unless it is there
			return item
		case *starlark.List, starlark.Tuple:
			items := container.(starlark.Indexable)
			if i, err := starlark.AsInt32(key); err == nil && 0 <= i && i < items.Len() {
				return items.Index(i)
			}
		}
	}
	return nil
}

// isReplaced reports whether a variable is assigned to between its use and the failed check.
func (t *tracer) isReplaced(in scope, use *syntax.Ident) bool {
	return slices.ContainsFunc(assignments(in.body, variable(use)), func(a assignment) bool {
		return a.precedes(t.frames[in.frame].call) && !a.precedes(use)
	})
}

// ofCall returns the source of a call's result, if a reading was made during that call.
func (t *tracer) ofCall(in scope, call *syntax.CallExpr) source {
	isCall := func(site syntax.Position) bool { return position(site) == position(call.Lparen) }
	made := slices.DeleteFunc(slices.Clone(t.call.thread.readings), func(r *reading) bool {
		return !slices.ContainsFunc(r.sites, isCall)
	})
	if len(made) == 0 {
		return source{}
	}
	latest := made[len(made)-1]
	if len(made) > 1 && t.inEndedLoop(in, call) { // any of them may have given the value
		return source{ambiguous: true}
	}
	if def := in.script.index().defs[calleeName(call)]; def != nil {
		return t.ofReturns(scope{in.script, def, -1})
	}
	return t.ofReading(latest, "")
}

// inEndedLoop reports whether call is in a loop that the failed check is not in.
func (t *tracer) inEndedLoop(in scope, call *syntax.CallExpr) bool {
	return in.frame >= 0 && slices.ContainsFunc(in.script.pathTo(call), func(n syntax.Node) bool {
		switch loop := n.(type) {
		case *syntax.ForStmt:
			return !within(loop.X, call) && !within(n, t.frames[in.frame].call)
		case *syntax.Comprehension:
			return within(loop.Body, call) && !within(n, t.frames[in.frame].call)
		}
		return false
	})
}

// ofReturns follows what a function returns, and then the conditions that choose between its returns.
func (t *tracer) ofReturns(in scope) (found source) {
	for stmt := range nodesIn[*syntax.ReturnStmt](in.body) {
		if stmt.Result != nil && found == (source{}) {
			found = t.ofExpr(in, stmt.Result)
		}
	}
	for stmt := range nodesIn[*syntax.IfStmt](in.body) {
		if found == (source{}) {
			found = t.ofExpr(in, stmt.Cond)
		}
	}
	return found
}

// ofVariable looks at what a variable holds, and else at what it was given: latest first, and last its argument.
func (t *tracer) ofVariable(in scope, name *syntax.Ident) source {
	v := variable(name)
	if v == nil || len(t.seen) > maxTraced {
		return source{}
	}
	t.seen[name] = true
	home := in
	if !within(in.body, v) { // a global, or a variable of an enclosing function
		home = scope{in.script, in.script.pathTo(v)[0], -1}
		home.frame = slices.IndexFunc(t.frames, func(f frame) bool { return f.path[0] == home.body })
	}
	if found := t.ofValue(t.current(in, name)); found != (source{}) {
		return found
	}
	for _, a := range slices.Backward(assignments(home.body, v)) {
		if home.body != in.body || a.precedes(name) {
			if found := t.ofExpr(home, a.from); found != (source{}) || a.isFinal(home, name) {
				return found
			}
		}
	}
	return t.ofParameter(home, v)
}

// ofParameter follows a parameter of a running function to the argument that it was given.
func (t *tracer) ofParameter(in scope, v *syntax.Ident) source {
	if in.frame < 0 || in.frame+1 == len(t.frames) || !t.frames[in.frame].direct {
		return source{}
	}
	position := slices.Index(t.frames[in.frame].parameters(), v)
	if arg := argument(t.frames[in.frame+1].call, v.Name, position); position >= 0 && arg != nil {
		return t.ofExpr(t.scopeOf(in.frame+1), arg)
	}
	return source{}
}

// An assignment gives a variable a value, or adds to what it holds.
type assignment struct {
	from syntax.Expr
	by   *syntax.AssignStmt // if it replaces the value
}

func (a assignment) precedes(use syntax.Node) bool {
	return !isAfter(syntax.End(a.from), syntax.Start(use))
}

// isFinal reports whether a replaces the value on every way to use, so that earlier assignments do not count.
func (a assignment) isFinal(in scope, use syntax.Node) bool {
	if a.by == nil {
		return false
	}
	path := in.script.pathTo(a.by)
	return len(path) == 2 || len(path) > 2 && within(path[len(path)-2], use)
}

// assignments lists those to the variable v in body, in the order written.
func assignments(body syntax.Node, v *syntax.Ident) (all []assignment) {
	mentions := func(x syntax.Expr) bool {
		return v != nil && hasNode(x, func(name *syntax.Ident) bool { return variable(name) == v })
	}
	for n := range nodesIn[syntax.Node](body) {
		switch n := n.(type) {
		case *syntax.AssignStmt:
			if is[*syntax.Ident](n.LHS) && n.Op == syntax.EQ && mentions(n.LHS) {
				all = append(all, assignment{n.RHS, n})
			} else if mentions(n.LHS) {
				all = append(all, assignment{from: n.RHS})
			}
		case *syntax.ForStmt:
			if mentions(n.Vars) {
				all = append(all, assignment{from: n.X})
			}
		case *syntax.ForClause:
			if mentions(n.Vars) {
				all = append(all, assignment{from: n.X})
			}
		case *syntax.ExprStmt: // such as v.append(x)
			if call := statementCall(n); call != nil {
				if method, ok := call.Fn.(*syntax.DotExpr); ok && mentions(method.X) {
					for _, arg := range call.Args {
						all = append(all, assignment{from: arg})
					}
				}
			}
		}
	}
	return all
}
