package eval

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"go.starlark.net/syntax"
)

// A flow is a data-flow analysis of one literal, over a script and its modules. It finds whether the
// literal is used as an expectation, and whether it is used for anything else. It ignores conditions and
// the order of statements, so it may report a use that never happens.
type flow struct {
	in      *Interpreter
	literal syntax.Expr

	scripts   []*Script
	functions []syntax.Node // the defs and lambdas that may be called
	reached   map[syntax.Node]bool
	held      map[syntax.Node]facts // by variables, by functions as their results, and by tables as each()'s arguments
	changed   bool
	inMessage int // how many messages, such as print()'s arguments, enclose the expression

	expected bool
	use      syntax.Node // the first that is not as an expectation
	usedAs   string
}

// follow is flowOf without its cache.
func (s *Script) follow(literal syntax.Expr, without string, keepFunction bool) *flow {
	f := &flow{
		in: s.in, literal: literal, scripts: s.withModules(),
		reached: map[syntax.Node]bool{}, held: map[syntax.Node]facts{},
	}
	for f.changed = true; f.changed; {
		f.changed = false
		for _, script := range slices.Backward(f.scripts) {
			f.topLevel(script)
		}
		for _, test := range s.tests {
			if test.Name != without || keepFunction {
				f.runTest(f.global(s, test.Name), test.Name != without)
			}
		}
		for i := 0; i < len(f.functions); i++ {
			switch fn := f.functions[i].(type) {
			case *syntax.DefStmt:
				f.block(fn.Body, fn)
			case *syntax.LambdaExpr:
				f.store(fn, f.eval(fn.Body))
			}
		}
	}
	return f
}

func (f *flow) global(s *Script, name string) facts {
	if b, ok := s.index().topLevel[name]; ok {
		return f.held[variable(b.name)]
	}
	return nil
}

func (f *flow) topLevel(s *Script) {
	for _, stmt := range s.index().file.Stmts {
		if load, ok := stmt.(*syntax.LoadStmt); ok {
			if module := s.loads()[load.ModuleName()]; module != nil {
				for i, name := range load.To {
					f.assign(name, f.global(module, load.From[i].Name))
				}
			}
		}
	}
	f.block(s.index().file.Stmts, nil)
}

func (f *flow) store(in syntax.Node, v facts) {
	if before := len(f.held[in]); len(v) > 0 {
		f.held[in] = f.held[in].with(v)
		f.changed = f.changed || len(f.held[in]) > before
	}
}

// used records n as a use other than as an expectation, if holdsLiteral is set and it is the first.
func (f *flow) used(holdsLiteral bool, n syntax.Node, as string) {
	if holdsLiteral && f.use == nil && f.inMessage == 0 {
		f.use, f.usedAs = n, as
	}
}

const (
	inComputation = "is computed with"
	asRowName     = "names a row"
)

func (f *flow) block(stmts []syntax.Stmt, function syntax.Node) {
	for _, stmt := range flatten(stmts...) {
		switch stmt := stmt.(type) {
		case *syntax.ExprStmt:
			f.eval(stmt.X)
		case *syntax.AssignStmt:
			v := f.eval(stmt.RHS)
			if stmt.Op != syntax.EQ {
				v = f.join(stmt, f.eval(stmt.LHS), v)
			}
			f.assign(stmt.LHS, v)
		case *syntax.DefStmt:
			f.assign(stmt.Name, f.define(stmt))
		case *syntax.ReturnStmt:
			f.store(function, f.eval(stmt.Result))
		case *syntax.ForStmt:
			f.assign(stmt.Vars, f.element(stmt.X, f.eval(stmt.X), anyIndex))
		case *syntax.IfStmt:
			f.eval(stmt.Cond)
		case *syntax.WhileStmt:
			f.eval(stmt.Cond)
		}
	}
}

func (f *flow) define(function syntax.Node) facts {
	for _, param := range parameters(function) {
		if named, ok := param.(*syntax.BinaryExpr); ok {
			f.assign(named.X, f.eval(named.Y))
		}
	}
	return facts{{callee: function}: true}
}

func (f *flow) assign(target syntax.Expr, v facts) {
	switch x := unparen(target).(type) {
	case *syntax.Ident:
		if name := variable(x); name != nil {
			f.store(name, v)
		}
	case *syntax.ListExpr, *syntax.TupleExpr:
		for i, item := range listItems(x) {
			f.assign(item, f.element(x, v, indexStep(i)))
		}
	case *syntax.IndexExpr:
		f.used(f.eval(x.Y).holdsLiteral(), x.Y, inComputation)
		f.assign(x.X, v.under(cmp.Or(stepOf(x.Y), anyKey)))
	case *syntax.DotExpr:
		f.assign(x.X, v.under(keyStep(x.Name.Name)))
	}
}

// element looks into a container at n. Looking into the literal itself is a use.
func (f *flow) element(n syntax.Node, container facts, step string) facts {
	f.used(container.isLiteral(), n, inComputation)
	return container.get(step)
}

// join is an operator such as +, which keeps the elements of containers.
func (f *flow) join(n syntax.Node, x, y facts) facts {
	f.used(x.isLiteral() || y.isLiteral(), n, inComputation)
	return x.reordered().with(y.reordered())
}

// eval returns what x may hold. The caller must not change the result.
func (f *flow) eval(x syntax.Expr) (v facts) {
	if x == f.literal {
		return facts{{}: true}
	}
	switch x := x.(type) {
	case *syntax.Ident:
		return f.held[variable(x)]
	case *syntax.ParenExpr:
		return f.eval(x.X)
	case *syntax.ListExpr, *syntax.TupleExpr:
		for i, item := range f.items(x, listItems(x)) {
			v = v.with(f.eval(item).under(indexStep(i)))
		}
	case *syntax.DictExpr:
		for _, entry := range f.items(x, x.List) {
			v = v.with(f.eval(entry))
		}
	case *syntax.DictEntry:
		f.used(f.eval(x.Key).holdsLiteral(), x.Key, "is a key or a row's name")
		return f.eval(x.Value).under(cmp.Or(stepOf(x.Key), anyKey))
	case *syntax.Comprehension:
		for _, clause := range x.Clauses {
			switch clause := clause.(type) {
			case *syntax.ForClause:
				f.assign(clause.Vars, f.element(clause.X, f.eval(clause.X), anyIndex))
			case *syntax.IfClause:
				f.eval(clause.Cond)
			}
		}
		if v = f.eval(x.Body); !x.Curly {
			return v.under(anyIndex)
		}
	case *syntax.CondExpr:
		f.eval(x.Cond)
		return v.with(f.eval(x.True)).with(f.eval(x.False))
	case *syntax.DotExpr:
		return f.element(x, f.eval(x.X), keyStep(x.Name.Name))
	case *syntax.IndexExpr:
		f.used(f.eval(x.Y).holdsLiteral(), x.Y, inComputation)
		return f.element(x, f.eval(x.X), stepOf(x.Y))
	case *syntax.SliceExpr:
		for _, bound := range []syntax.Expr{x.Lo, x.Hi, x.Step} {
			f.eval(bound)
		}
		return f.join(x, f.eval(x.X), nil)
	case *syntax.UnaryExpr:
		f.eval(x.X)
	case *syntax.BinaryExpr:
		return f.binary(x)
	case *syntax.LambdaExpr:
		return f.define(x)
	case *syntax.CallExpr:
		return f.call(x)
	}
	return v
}

func (f *flow) binary(n *syntax.BinaryExpr) facts {
	x, y := f.eval(n.X), f.eval(n.Y)
	switch n.Op {
	case syntax.AND, syntax.OR:
		return facts(nil).with(x).with(y)
	case syntax.PLUS, syntax.PIPE, syntax.STAR:
		return f.join(n, x, y)
	case syntax.IN, syntax.NOT_IN:
		f.used(x.holdsLiteral() || y.isLiteral() || y.get(anyIndex).holdsLiteral(), n, inComputation)
	default:
		f.used((x.holdsLiteral() || y.holdsLiteral()) && !isName(n.Y, "None"), n, inComputation)
	}
	return nil
}

// longContainer is the number of items from which a flow skips the constant ones, so that
// a table in which every row fails is not read once for each row.
const longContainer = 16

// items yields the items of a container that may hold a fact.
func (f *flow) items(container syntax.Node, all []syntax.Expr) iter.Seq2[int, syntax.Expr] {
	if len(all) < longContainer {
		return slices.All(all)
	}
	var chosen []int
	for _, s := range f.scripts {
		chosen = append(chosen, s.index().varying[container]...)
	}
	if within(container, f.literal) {
		at := syntax.Start(f.literal)
		after := sort.Search(len(all), func(i int) bool { return isAfter(syntax.Start(all[i]), at) })
		chosen = append(chosen, max(after-1, 0))
	}
	return func(yield func(int, syntax.Expr) bool) {
		for _, i := range chosen {
			if !yield(i, all[i]) {
				return
			}
		}
	}
}

// varyingItems returns the indexes of the items that name a variable or hold a lambda, if n is a long container.
func varyingItems(n syntax.Node) (varying []int) {
	var items []syntax.Expr
	switch n := n.(type) {
	case *syntax.ListExpr, *syntax.TupleExpr:
		items = listItems(n.(syntax.Expr))
	case *syntax.DictExpr:
		items = n.List
	}
	for i := 0; len(items) >= longContainer && i < len(items); i++ {
		if len(namesIn(items[i])) > 0 || hasNode(items[i], is[*syntax.LambdaExpr]) {
			varying = append(varying, i)
		}
	}
	return varying
}
