package eval

import (
	"cmp"
	"fmt"
	"strings"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
)

const testPrefix = "test_"

// A Test is a global name that starts with test_: a function or a table.
type Test struct {
	Name         string
	Tags         []string // its own and its file's
	IsFunction   bool     // the syntax shows that it is no table
	pos          syntax.Position
	callsNothing bool // a def whose body calls nothing
}

// Tests lists the script's tests in the order written. With none, the file is one case.
func (s *Script) Tests() []Test { return s.tests }

// findTests collects the tests of a resolved tree, and refuses what looks like a test and would never run.
func (s *Script) findTests(file *syntax.File) error {
	first := map[string]*syntax.Ident{}
	var helpers []*syntax.Ident
	for _, b := range topLevelBindings(file.Stmts) {
		name := b.name.Name
		def, _ := b.by.(*syntax.DefStmt)
		if !strings.HasPrefix(name, testPrefix) {
			if bindsFunction(b.by) {
				helpers = append(helpers, b.name)
			}
			continue
		}
		if earlier := first[name]; earlier != nil {
			message := fmt.Sprintf("%s is given twice, so the one on line %d would never run",
				name, earlier.NamePos.Line)
			f := s.refuseNode(b.name, message, "rename one of them")
			f.Trace = []event.Frame{{Label: "first given at", Pos: position(earlier.NamePos)}}
			return f
		}
		if refusal := s.checkTest(b); refusal != nil {
			return refusal
		}
		first[name] = b.name
		s.tests = append(s.tests,
			Test{Name: name, pos: b.name.NamePos, IsFunction: def != nil, callsNothing: def != nil && !calls(def)})
	}
	return cmp.Or(s.findTags(file), s.checkUnused(usageOf(file), helpers))
}

// bindsFunction reports whether stmt is a def, or assigns a lambda.
func bindsFunction(stmt syntax.Stmt) bool {
	assign, ok := stmt.(*syntax.AssignStmt)
	return is[*syntax.DefStmt](stmt) || ok && is[*syntax.LambdaExpr](assign.RHS)
}

type binding struct {
	name   *syntax.Ident
	by     syntax.Stmt
	inLoop bool
}

func topLevelBindings(stmts []syntax.Stmt) (found []binding) {
	var loop syntax.Node // the latest that is in no other loop
	for _, stmt := range flatten(stmts...) {
		if (is[*syntax.ForStmt](stmt) || is[*syntax.WhileStmt](stmt)) && !within(loop, stmt) {
			loop = stmt
		}
		var names []*syntax.Ident
		switch stmt := stmt.(type) {
		case *syntax.DefStmt:
			names = []*syntax.Ident{stmt.Name}
		case *syntax.AssignStmt:
			names = targets(stmt.LHS)
		case *syntax.LoadStmt:
			names = stmt.To
		case *syntax.ForStmt:
			names = targets(stmt.Vars)
		}
		for _, name := range names {
			found = append(found, binding{name, stmt, within(loop, stmt)})
		}
	}
	return found
}

// targets returns the variables that an assignment to x binds.
func targets(x syntax.Expr) (names []*syntax.Ident) {
	switch x := unparen(x).(type) {
	case *syntax.Ident:
		return []*syntax.Ident{x}
	case *syntax.TupleExpr, *syntax.ListExpr:
		for _, item := range listItems(x) {
			names = append(names, targets(item)...)
		}
	}
	return names
}

func (s *Script) checkTest(b binding) *event.Failure {
	name := b.name.Name
	if b.inLoop {
		return s.refuseNode(b.name, name+" is given in a loop, so only its last value would run",
			"write "+name+" = each(rows, fn)")
	}
	switch stmt := b.by.(type) {
	case *syntax.LoadStmt:
		return s.refuseNode(b.name, name+" is loaded, so it would not run as a case",
			"load it under another name, and bind "+name+" to that")
	case *syntax.DefStmt:
		if len(stmt.Params) > 0 {
			return s.refuseNode(b.name, name+" takes parameters, but a test is called with none",
				"rename the function, and write "+name+" = each(rows, fn)")
		}
	case *syntax.AssignStmt:
		switch stmt.RHS.(type) {
		case *syntax.Literal, *syntax.ListExpr, *syntax.DictExpr, *syntax.Comprehension:
			if stmt.LHS == b.name {
				return s.refuseNode(b.name, name+" is not a function or a table", notATestAdvice)
			}
		}
	}
	return nil
}

const notATestAdvice = "a test_ name is a function without parameters or each(rows, fn); give other things other names"

// calls reports whether stmt holds a call that the script's author wrote.
func calls(stmt syntax.Stmt) bool {
	return hasNode(stmt, func(call *syntax.CallExpr) bool { return !isGuard(calleeName(call)) })
}
