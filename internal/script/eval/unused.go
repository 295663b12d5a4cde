package eval

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/value"
)

// A usage is what a resolved file does with its names. A variable is known by its first binding.
type usage struct {
	readInside map[*syntax.Ident]bool               // in some function
	reads      map[*syntax.Ident]int                // anywhere but in the function that it names
	dropped    map[*syntax.Ident][]*syntax.CallExpr // the calls of it that are statements
	defs       map[*syntax.Ident]*syntax.DefStmt
	nested     []*syntax.Ident // the names of functions inside functions
	blocks     [][]syntax.Stmt
}

// assignedName returns x for the statement x = ..., and otherwise nil.
func assignedName(stmt syntax.Node) (name *syntax.Ident, rhs syntax.Expr) {
	if assign, ok := stmt.(*syntax.AssignStmt); ok && assign.Op == syntax.EQ {
		if name, ok := assign.LHS.(*syntax.Ident); ok {
			return name, assign.RHS
		}
	}
	return nil, nil
}

func usageOf(file *syntax.File) *usage {
	u := &usage{
		reads: map[*syntax.Ident]int{}, readInside: map[*syntax.Ident]bool{},
		dropped: map[*syntax.Ident][]*syntax.CallExpr{}, defs: map[*syntax.Ident]*syntax.DefStmt{},
	}
	var inside []*syntax.Ident // the enclosing functions; nil for a lambda
	var visit func(syntax.Node) bool
	enter := func(function *syntax.Ident, params []syntax.Expr, body ...syntax.Stmt) {
		inside = append(inside, function)
		for _, param := range params {
			syntax.Walk(param, visit)
		}
		for _, stmt := range body {
			syntax.Walk(stmt, visit)
		}
		inside = inside[:len(inside)-1]
	}
	visit = func(n syntax.Node) bool {
		u.blocks = append(u.blocks, blocksOf(n)...)
		switch n := n.(type) {
		case *syntax.Ident:
			if v := variable(n); v != nil && v != n && !slices.Contains(inside, v) {
				u.reads[v]++
				u.readInside[v] = u.readInside[v] || len(inside) > 0
			}
		case *syntax.ExprStmt:
			if call := statementCall(n); call != nil {
				if fn, ok := call.Fn.(*syntax.Ident); ok && !slices.Contains(inside, variable(fn)) {
					u.dropped[variable(fn)] = append(u.dropped[variable(fn)], call)
				}
			}
		case *syntax.AssignStmt:
			if name, rhs := assignedName(n); name != nil {
				if len(inside) > 0 && bindsFunction(n) {
					u.nested = append(u.nested, name)
				}
				syntax.Walk(rhs, visit)
				return false
			}
		case *syntax.LambdaExpr:
			enter(nil, n.Params, &syntax.ReturnStmt{Result: n.Body})
			return false
		case *syntax.DefStmt:
			if len(inside) > 0 {
				u.nested = append(u.nested, n.Name)
			}
			u.defs[n.Name] = n
			enter(variable(n.Name), n.Params, n.Body...)
			return false
		}
		return true
	}
	syntax.Walk(file, visit)
	return u
}

// checkUnused refuses a function, among the given top-level ones and all nested ones, that nothing outside
// itself refers to. It also refuses the result of a condition or query in a local variable that nothing
// reads. For a global variable, that failure is left in s.unreadGlobal.
func (s *Script) checkUnused(u *usage, functions []*syntax.Ident) error {
	for _, name := range slices.Concat(functions, u.nested) {
		if u.reads[variable(name)] > 0 {
			if refusal := s.checkResultUsed(u, name); refusal != nil {
				return refusal
			}
			continue
		}
		hint := "call it, pass it on, or delete it"
		if isGlobal(name) {
			hint = "a case's name starts with test_, and a helper file's name with _"
		} else if strings.HasPrefix(name.Name, testPrefix) {
			hint = "it is inside another function; a test starts at the left margin"
		}
		return s.refuseNode(name, "nothing refers to "+name.Name+", so it would never run", hint)
	}
	for _, block := range u.blocks {
		for _, stmt := range s.unreadResults(u, block) {
			name, rhs := assignedName(stmt)
			what, advice := s.mustUse(rhs)
			if isGlobal(name) && (s.unreadGlobal != nil || strings.HasPrefix(name.Name, testPrefix)) {
				continue
			}
			refusal := s.refuseNode(name, "nothing reads this "+name.Name+", so "+what+" checks nothing", advice)
			if !isGlobal(name) {
				return refusal
			}
			s.unreadGlobal = refusal
		}
	}
	return nil
}

// checkResultUsed refuses a function that ends by returning a must-use value, if every call of it drops the result.
func (s *Script) checkResultUsed(u *usage, name *syntax.Ident) *event.Failure {
	def, dropped := u.defs[name], u.dropped[variable(name)]
	if def == nil || len(dropped) < u.reads[variable(name)] {
		return nil
	}
	last, ok := def.Body[len(def.Body)-1].(*syntax.ReturnStmt)
	if !ok {
		return nil
	}
	what, advice := s.mustUse(last.Result)
	if what == "" {
		return nil
	}
	message := "every call drops the result of " + name.Name + "(), so " + what + " checks nothing"
	f := s.refuseNode(dropped[0].Fn, message, advice)
	f.Trace = []event.Frame{{Label: "returned at", Pos: position(last.Return)}}
	return f
}

// mustUse describes x if it is a condition or a query, which is pointless unless its value is used.
// Otherwise it returns "".
func (s *Script) mustUse(x syntax.Expr) (what, advice string) {
	if isCondition(x) {
		return "the condition", "pass it to assert_true()"
	}
	if call, ok := unparen(x).(*syntax.CallExpr); ok {
		if name, advice := s.query(call); name != "" {
			return name + "()", advice
		}
	}
	return "", ""
}

// unreadResults returns the statements of a block that put a must-use value in a variable that is never
// read, or that the block overwrites before any read.
func (s *Script) unreadResults(u *usage, block []syntax.Stmt) (found []syntax.Stmt) {
	pending := map[*syntax.Ident]syntax.Stmt{}
	markRead := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Ident:
			delete(pending, variable(n))
		case *syntax.BranchStmt:
			clear(pending)
		}
		return len(pending) > 0
	}
	for _, stmt := range block {
		name, rhs := assignedName(stmt)
		if name == nil {
			syntax.Walk(stmt, markRead)
			continue
		}
		syntax.Walk(rhs, markRead)
		v := variable(name)
		if earlier := pending[v]; earlier != nil {
			found = append(found, earlier)
			delete(pending, v)
		}
		switch what, _ := s.mustUse(rhs); {
		case what == "" || name.Name == "_":
		case u.reads[v] == 0:
			found = append(found, stmt)
		case name.Binding.(*resolve.Binding).Scope == resolve.Local || !u.readInside[v]: // no call can read it
			pending[v] = stmt
		}
	}
	return found
}

// checkReachable refuses a statement that follows a return, break or continue. A trailing pass, return or
// fail() is harmless, and is allowed.
func (s *Script) checkReachable(block []syntax.Stmt) *event.Failure {
	i := slices.IndexFunc(block, leavesBlock)
	if i < 0 {
		return nil
	}
	for _, stmt := range block[i+1:] {
		if !isHarmlessDeadCode(stmt) {
			line := syntax.Start(block[i]).Line
			return s.refuseNode(stmt, fmt.Sprintf("this would never run: line %d always leaves the block", line),
				"move it up or delete it; to switch a case off, call skip(reason)")
		}
	}
	return nil
}

func leavesBlock(stmt syntax.Stmt) bool {
	switch stmt := stmt.(type) {
	case *syntax.ReturnStmt:
		return true
	case *syntax.BranchStmt:
		return stmt.Token != syntax.PASS
	case *syntax.IfStmt:
		return slices.ContainsFunc(stmt.True, leavesBlock) && slices.ContainsFunc(stmt.False, leavesBlock)
	}
	return false
}

func isHarmlessDeadCode(stmt syntax.Stmt) bool {
	if call := statementCall(stmt); call != nil {
		return calleeName(call) == "fail"
	}
	return (is[*syntax.BranchStmt](stmt) || is[*syntax.ReturnStmt](stmt)) && !calls(stmt)
}

// inspectModule is findTests for a loaded file, whose globals are there for others to use.
func (s *Script) inspectModule(file *syntax.File) error {
	u := usageOf(file)
	for _, b := range topLevelBindings(file.Stmts) {
		if strings.HasPrefix(b.name.Name, testPrefix) && u.reads[variable(b.name)] == 0 {
			s.tests = append(s.tests, Test{Name: b.name.Name, pos: b.name.NamePos})
		}
	}
	return s.checkUnused(u, nil)
}

// checkLoadedTests refuses a test in module that would run nowhere: the module is
// no file of cases, and s does not load the test to give it a name of its own.
func (s *Script) checkLoadedTests(module *Script, globals starlark.StringDict) error {
	isHelperPath := func(name string) bool {
		return strings.IndexAny(name, "_.") == 0 || name == "testdata" || name == "stdlib"
	}
	if !slices.ContainsFunc(strings.Split(module.name, "/"), isHelperPath) {
		return nil
	}
	for _, test := range module.tests {
		isTable := value.Is[*value.Table](globals[test.Name])
		fn, isFunction := globals[test.Name].(starlark.Callable)
		if (isTable || isFunction && Accepts(fn, 0)) && !s.imported[test.Name] {
			return module.refuseTest(test, "is in a loaded file, so it would never run",
				"move it to a file of cases, or give it a name that does not start with test_")
		}
	}
	return nil
}
