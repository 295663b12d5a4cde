package eval

import (
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
)

// checksGroup is the Group of the built-ins that compare.
const checksGroup = "Checks"

// maxHelperDepth bounds the search for a check through helpers that call helpers.
const maxHelperDepth = 8

// Checks returns the positions of the checks that should be reached when the tests for which ran is true
// have run. It leaves out code that the other tests can reach, branches that depend on the platform, and
// branches that end by failing or skipping.
func (s *Script) Checks(ran func(test string) bool) (checks []event.Position) {
	skipped := s.reachableFromOthers(ran)
	isPlatform := func(id *syntax.Ident) bool { return id.Name == "platform" }
	s.walk(func(n syntax.Node) bool {
		if skipped[n] {
			return false
		}
		switch n := n.(type) {
		case *syntax.IfStmt:
			for _, branch := range blocksOf(n) {
				if hasNode(n.Cond, isPlatform) || s.endsCase(branch) {
					for _, stmt := range branch {
						skipped[stmt] = true
					}
				}
			}
		case *syntax.CallExpr:
			if s.isCheck(n, maxHelperDepth) {
				checks = append(checks, position(n.Lparen))
			}
		}
		return true
	})
	return checks
}

func (s *Script) walk(visit func(syntax.Node) bool) { syntax.Walk(s.index().file, visit) }

// reachableFromOthers returns the top-level statements that bind the tests for which ran is false,
// and the statements that bind the names which those use in turn.
func (s *Script) reachableFromOthers(ran func(test string) bool) map[syntax.Node]bool {
	reached, binders := map[syntax.Node]bool{}, map[string][]syntax.Node{}
	for _, b := range topLevelBindings(s.index().file.Stmts) {
		binders[b.name.Name] = append(binders[b.name.Name], b.by)
	}
	var others []string
	for _, test := range s.tests {
		if !ran(test.Name) {
			others = append(others, test.Name)
		}
	}
	reachable(others, func(name string) (used []string) {
		for _, binder := range binders[name] {
			reached[binder], used = true, append(used, globalsIn(binder)...)
		}
		return used
	})
	return reached
}

// endsCase reports whether a block's last statement is skip(), fail() or assert_true(False).
func (s *Script) endsCase(block []syntax.Stmt) bool {
	if len(block) == 0 {
		return false
	}
	call := wholeCall(block[len(block)-1])
	if call == nil {
		return false
	}
	d := s.builtinOf(call)
	return d != nil &&
		(d.Name == "skip" || d.Name == "fail" || d.Name == "assert_true" && isName(d.argument(call, "value"), "False"))
}

// wholeCall returns the call that a statement makes, assigns or returns, or nil.
func wholeCall(stmt syntax.Stmt) (call *syntax.CallExpr) {
	switch stmt := stmt.(type) {
	case *syntax.ExprStmt:
		call, _ = stmt.X.(*syntax.CallExpr)
	case *syntax.AssignStmt:
		call, _ = stmt.RHS.(*syntax.CallExpr)
	case *syntax.ReturnStmt:
		call, _ = stmt.Result.(*syntax.CallExpr)
	}
	return call
}

// builtinOf returns the built-in that a call names, or nil.
func (s *Script) builtinOf(call *syntax.CallExpr) *declaration {
	if id, ok := call.Fn.(*syntax.Ident); ok {
		if b, ok := id.Binding.(*resolve.Binding); ok && b.Scope == resolve.Predeclared {
			return s.in.builtins[id.Name]
		}
	}
	return nil
}

func (s *Script) isCheck(call *syntax.CallExpr, depth int) bool {
	expects := slices.ContainsFunc([]string{"status", "stdout", "stderr"}, func(keyword string) bool {
		return keywordArgument(call, keyword) != nil
	})
	if d := s.builtinOf(call); d != nil {
		return d.Group == checksGroup && !d.Pure && d.Unused == "" || d.Name == "wait_until" ||
			expects && (d.Name == "run" || d.Name == "sh")
	}
	switch fn := call.Fn.(type) {
	case *syntax.DotExpr:
		return fn.Name.Name == "wait_for" || fn.Name.Name == "wait_screen" || expects && fn.Name.Name == "run"
	case *syntax.Ident:
		if isGlobal(fn) {
			return s.alwaysChecks(fn.Name, depth)
		} else if module, name := s.loadedAs(fn); module != nil {
			return module.alwaysChecks(name, depth)
		}
	}
	return false
}

// loadedAs returns the module that id was loaded from, or nil, and its name there.
func (s *Script) loadedAs(id *syntax.Ident) (*Script, string) {
	for _, stmt := range s.index().file.Stmts {
		if load, ok := stmt.(*syntax.LoadStmt); ok {
			for i, to := range load.To {
				if variable(to) == variable(id) {
					return s.loads()[load.ModuleName()], load.From[i].Name
				}
			}
		}
	}
	return nil, ""
}

// alwaysChecks reports whether the named function makes a check however it is called.
func (s *Script) alwaysChecks(name string, depth int) bool {
	def := s.index().defs[name]
	if isLibraryFile(s.name) && strings.HasPrefix(name, "check_") {
		return true
	} else if def == nil || depth == 0 {
		return false
	}
	for _, stmt := range def.Body {
		if call := wholeCall(stmt); call != nil && s.isCheck(call, depth-1) {
			return true
		}
		if slices.ContainsFunc(flatten(stmt), func(stmt syntax.Stmt) bool { return is[*syntax.ReturnStmt](stmt) }) {
			break
		}
	}
	return false
}

// PointAtCall points f at the call whose "(" is at pos, and returns the first and last lines of its statement.
func (s *Script) PointAtCall(f *event.Failure, pos event.Position) (first, last int) {
	call := s.index().nodes[lineCol{int32(pos.Line), int32(pos.Col)}]
	if call == nil {
		s.point(f, pos.Line, pos.Col, 1)
		return pos.Line, pos.Line
	}
	s.pointAt(f, call)
	start, end := call.Span()
	s.walk(func(n syntax.Node) bool {
		if is[syntax.Stmt](n) && blocksOf(n) == nil && within(n, call) {
			start, end = n.Span()
		}
		return blocksOf(n) != nil
	})
	return int(start.Line), int(end.Line)
}
