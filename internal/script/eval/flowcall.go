package eval

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

// call follows the literal into a call and out of it. The arguments are one container,
// with positional ones at indexes and named ones at keys.
func (f *flow) call(n *syntax.CallExpr) facts {
	name, _ := n.Fn.(*syntax.Ident)
	predeclared := name != nil && variable(name) == nil
	args := f.arguments(n, predeclared && slices.Contains([]string{"print", "fail", "misuse", "skip"}, name.Name))
	if predeclared {
		return f.builtin(n, name.Name, args)
	}
	dot, isMethod := n.Fn.(*syntax.DotExpr)
	var receiver, callees facts
	if isMethod {
		receiver = f.eval(dot.X)
		callees = f.element(n, receiver, keyStep(dot.Name.Name))
	} else {
		callees = f.eval(n.Fn)
	}
	if result, called := f.invoke(callees, args); called {
		return result
	} else if isMethod {
		return f.method(n, dot, receiver, args)
	}
	return f.opaque(n, "a function", args)
}

func (f *flow) arguments(n *syntax.CallExpr, areMessage bool) (args facts) {
	for i, arg := range n.Args {
		keyword, depth := keywordOf(arg), f.inMessage
		if areMessage || keyword == "msg" {
			f.inMessage++
		}
		switch spread, _ := arg.(*syntax.UnaryExpr); {
		case areMessage:
			if keyword == "" {
				f.eval(arg)
			}
		case keyword != "":
			args = args.with(f.eval(arg.(*syntax.BinaryExpr).Y).under(keyStep(keyword)))
		case spread != nil && spread.Op == syntax.STARSTAR:
			args = args.with(f.eval(spread.X).keywords(nil))
		case spread != nil && spread.Op == syntax.STAR:
			v := f.eval(spread.X)
			f.used(v.isLiteral(), arg, inComputation)
			isNamed := func(x syntax.Expr) bool { return keywordOf(x) != "" }
			before := slices.DeleteFunc(slices.Clone(n.Args[:i]), isNamed)
			args = args.with(v.shifted(len(before)))
		default:
			args = args.with(f.eval(arg).under(indexStep(i)))
		}
		f.inMessage = depth
	}
	return args
}

// parameters returns those of a def or a lambda, and nil for any other node.
func parameters(function syntax.Node) []syntax.Expr {
	switch fn := function.(type) {
	case *syntax.DefStmt:
		return fn.Params
	case *syntax.LambdaExpr:
		return fn.Params
	}
	return nil
}

func isFunction(n syntax.Node) bool { return is[*syntax.DefStmt](n) || is[*syntax.LambdaExpr](n) }

// invoke calls the functions that callees may be.
func (f *flow) invoke(callees, args facts) (result facts, called bool) {
	for _, k := range slices.Collect(maps.Keys(callees)) {
		if k.path != "" || !isFunction(k.callee) {
			continue
		}
		if !f.reached[k.callee] {
			f.reached[k.callee], f.functions, f.changed = true, append(f.functions, k.callee), true
		}
		f.bind(parameters(k.callee), args)
		result, called = result.with(f.held[k.callee]), true
	}
	return result, called
}

func (f *flow) bind(params []syntax.Expr, args facts) {
	if len(args) == 0 {
		return
	}
	named, positional := map[string]bool{}, true
	for i, param := range params {
		if withDefault, ok := param.(*syntax.BinaryExpr); ok {
			param = withDefault.X
		}
		switch param := param.(type) {
		case *syntax.Ident:
			named[keyStep(param.Name)] = true
			if f.assign(param, args.get(keyStep(param.Name))); positional {
				f.assign(param, args.get(indexStep(i)))
			}
		case *syntax.UnaryExpr:
			if positional = false; param.Op == syntax.STAR {
				f.assign(param.X, args.shifted(-i))
			} else {
				f.assign(param.X, args.keywords(named))
			}
		}
	}
}

// runTest calls a test: a function, or a table's function with or without its rows.
func (f *flow) runTest(test facts, withRows bool) {
	f.invoke(test, nil)
	for k := range test {
		if table, ok := k.callee.(*syntax.CallExpr); ok {
			rows, functions := tableArguments(f.held[table])
			for fn := range functions {
				var args facts
				if params := parameters(fn.callee); withRows && len(params) > 1 && is[*syntax.Ident](params[1]) {
					args = rows.get(anyStep).shifted(0)
				} else if withRows {
					args = rows.get(anyStep).under(indexStep(0))
				}
				f.invoke(facts{fn: true}, args)
			}
		}
	}
}

func tableArguments(args facts) (rows, fn facts) {
	return args.get(indexStep(0)).with(args.get(keyStep("rows"))), args.get(indexStep(1)).with(args.get(keyStep("fn")))
}

// builtin follows a call of a predeclared function. Those named here only move their arguments.
func (f *flow) builtin(n *syntax.CallExpr, name string, args facts) facts {
	first := args.get(indexStep(0))
	switch name {
	case "type", "bool", "hasattr":
		return nil
	case "len":
		f.used(first.isLiteral(), n, inComputation)
		return nil
	case "struct":
		return args
	case "getattr":
		return f.element(n, first, stepOf(argument(n, "", 1))).with(args.get(indexStep(2)))
	case "dict":
		pairs := f.element(n, first, anyIndex)
		f.used(pairs.get(indexStep(0)).holdsLiteral(), n, "is a key or a row's name")
		return args.keywords(nil).with(first.keywords(nil)).with(pairs.get(indexStep(1)).under(anyKey))
	case "list", "tuple", "sorted", "reversed":
		f.invoke(args.get(keyStep("key")), first.get(anyIndex).under(indexStep(0)))
		return f.element(n, first, anyIndex).under(anyIndex)
	case "enumerate":
		return f.element(n, first, anyIndex).under(indexStep(1)).under(anyIndex)
	case "zip":
		var row facts
		for i := range n.Args {
			row = row.with(f.element(n, args.get(indexStep(i)), anyIndex).under(indexStep(i)))
		}
		return row.under(anyIndex)
	case tableBuiltin:
		rows, _ := tableArguments(args)
		f.used(rows.isLiteral() || rows.get(anyIndex).isLiteral(), n, asRowName)
		f.store(n, args)
		return facts{{callee: n}: true}
	case "matrix":
		var row facts
		for k := range args {
			step, _, _ := strings.Cut(k.path, stepEnd)
			axis := facts{k: true}.get(step)
			f.used(axis.isLiteral() || axis.get(anyIndex).isLiteral(), n, asRowName)
			row = row.with(axis.get(anyStep).under(step))
		}
		return row.under(anyKey)
	}
	return f.opaque(n, name+"()", args)
}

// method follows a call of a method. Those of lists and dicts only move their elements.
func (f *flow) method(n *syntax.CallExpr, dot *syntax.DotExpr, receiver, args facts) facts {
	first, second := args.get(indexStep(0)), args.get(indexStep(1))
	switch dot.Name.Name {
	case "items":
		return receiver.get(anyStep).under(indexStep(1)).under(anyIndex)
	case "values":
		return receiver.get(anyStep).under(anyIndex)
	case "get", "pop", "setdefault":
		f.used(first.holdsLiteral(), n, inComputation)
		step := stepOf(argument(n, "", 0))
		if dot.Name.Name == "setdefault" {
			f.assign(dot.X, second.under(cmp.Or(step, anyKey)))
		}
		return receiver.get(step).with(second)
	case "append":
		f.assign(dot.X, first.under(anyIndex))
	case "extend", "update":
		f.assign(dot.X, f.join(n, first, args.keywords(nil)))
	default:
		return f.opaque(n, dot.Name.Name+"()", args)
	}
	return nil
}

// opaque follows a call of Go code, which may call the functions that it is passed. The parameter that
// gets the literal decides whether it is an expectation, a message or another use.
func (f *flow) opaque(n *syntax.CallExpr, callee string, args facts) (result facts) {
	var names []string
	if d := f.in.builtins[calleeName(n)]; d != nil && len(args) > 0 {
		if p, err := d.params(); err == nil {
			names = p.names[:p.positional]
		}
	}
	for k := range args {
		step, inside, _ := strings.Cut(k.path, stepEnd)
		param := step[1:]
		for i, name := range names {
			if step == indexStep(i) {
				param = name
			}
		}
		expects := param == "stdout" || param == "stderr" || param == "expected" && callee == "check_lines()"
		switch {
		case k.callee != nil:
			returned, _ := f.invoke(facts{{callee: k.callee}: true}, nil)
			result = result.with(returned)
		case inside == "" && expects:
			f.expected = true
		default:
			f.used(param != "msg", n, "goes to "+callee)
		}
	}
	return result
}
