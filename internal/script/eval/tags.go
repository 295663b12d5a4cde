package eval

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
)

// Tags are read from the syntax, so that choosing by them runs nothing. These built-ins give them.
const (
	tagsBuiltin  = "tags"
	tableBuiltin = "each"
)

const tagsPlace = "tags() is the first statement of a test, or stands at a file's top level; " +
	"a table has test_x = each(rows, fn, tags = [...])"

// Tags lists the tags of the file's top level, which all its cases have.
func (s *Script) Tags() []string { return s.tags }

// findTags reads the tags of the file and of its tests, and refuses a call of tags() anywhere else.
func (s *Script) findTags(file *syntax.File) (err error) {
	if !strings.Contains(s.text, tagsBuiltin) {
		return nil
	}
	s.tagCalls = map[event.Position]bool{}
	read := func(call *syntax.CallExpr, args []syntax.Expr) (tags []string) {
		s.tagCalls[position(call.Lparen)] = true
		for _, arg := range args {
			tag, isLiteral := literalText(arg)
			if !isLiteral && err == nil {
				err = s.refuseNode(arg, "a tag must be a string literal, "+
					"since cases are chosen before anything runs", "")
			} else if (tag == "" || tag[0] == '!' || strings.ContainsAny(tag, ", \t\n")) && err == nil {
				err = s.refuseNode(arg, "a tag is one word, which does not start with !", "")
			}
			tags = append(tags, tag)
		}
		return tags
	}
	tagsIn := func(stmts ...syntax.Stmt) (tags []string) {
		for _, stmt := range stmts {
			if call := statementCall(stmt); s.isCallOf(call, tagsBuiltin) {
				tags = append(tags, read(call, call.Args)...)
			}
		}
		return tags
	}

	s.tags = tagsIn(file.Stmts...)
	bound := map[string]syntax.Stmt{}
	for _, b := range topLevelBindings(file.Stmts) {
		bound[b.name.Name] = b.by
	}
	for i, test := range s.tests {
		own, name := s.tags, test.Name
		if call := wholeCall(bound[name]); s.isCallOf(call, tableBuiltin) {
			own = slices.Concat(own, read(call, listItems(argument(call, "tags", 2))))
			if fn, ok := argument(call, "fn", 1).(*syntax.Ident); ok {
				name = fn.Name
			}
		}
		if def, ok := bound[name].(*syntax.DefStmt); ok {
			own = slices.Concat(own, tagsIn(firstStatement(def)))
		}
		s.tests[i].Tags = own
	}
	for call := range nodesIn[*syntax.CallExpr](file) {
		if err == nil && s.isCallOf(call, tagsBuiltin) && !s.tagCalls[position(call.Lparen)] {
			return s.refuseNode(call, "these tags would choose nothing", tagsPlace)
		}
	}
	return err
}

// isCallOf reports whether call, which may be nil, calls the named built-in.
func (s *Script) isCallOf(call *syntax.CallExpr, builtin string) bool {
	return call != nil && calleeName(call) == builtin && s.builtin(call) != nil
}

// listItems returns the items of a list or tuple that is written out, or else x itself.
func listItems(x syntax.Expr) []syntax.Expr {
	switch x := unparen(x).(type) {
	case nil:
		return nil
	case *syntax.ListExpr:
		return x.List
	case *syntax.TupleExpr:
		return x.List
	}
	return []syntax.Expr{x}
}

// firstStatement passes over a docstring.
func firstStatement(def *syntax.DefStmt) syntax.Stmt {
	if x, ok := def.Body[0].(*syntax.ExprStmt); ok && len(def.Body) > 1 {
		if _, isDocstring := literalText(x.X); isDocstring {
			return def.Body[1]
		}
	}
	return def.Body[0]
}

// CheckTagsWereRead refuses a call that gives tags where the syntax did not show them, as in a helper.
func (c *Call) CheckTagsWereRead() error {
	if t := c.thread; t.run.preview != nil || t.run.script.tagCalls[position(t.callPosition())] {
		return nil
	}
	return Mistake("these tags would choose nothing", tagsPlace)
}
