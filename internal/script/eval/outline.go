package eval

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// An Outline tells from a script's syntax what its tests may do with golden files. It holds the top-level statements of
// the script and of the project's modules that it loads, in one name space. When in doubt, it assumes that a test
// depends on a statement.
type Outline struct {
	root, file  string
	loaded      map[string]bool
	definitions map[string][]*code // functions, constants, aliases and tests
	rows        map[string]*code   // the first argument of each table's each()
	setUp       []*code            // the script's own statements that are no definitions
	statements  []*code            // those of the modules too
	variables   map[string]bool    // the names that statements assign
}

// ReadOutline outlines the script at file, a slash path from root. What does not parse is left out.
func ReadOutline(root, file string) *Outline {
	o := &Outline{
		root: root, file: file, loaded: map[string]bool{},
		definitions: map[string][]*code{}, rows: map[string]*code{}, variables: map[string]bool{},
	}
	o.load(file)
	return o
}

func (o *Outline) load(file string) {
	if o.loaded[file] || !filepath.IsLocal(file) {
		return
	}
	o.loaded[file] = true
	source, _ := fsutil.ReadFile(filepath.Join(o.root, file), maxSource)
	parsed, err := Dialect().Parse(file, strings.TrimPrefix(source, byteOrderMark), 0)
	if err != nil {
		return
	}
	for _, stmt := range parsed.Stmts {
		if !o.define(file, stmt) {
			c := codeOf(stmt)
			if o.statements = append(o.statements, c); file == o.file {
				o.setUp = append(o.setUp, c)
			}
			maps.Copy(o.variables, c.assigned)
		}
	}
}

// define records stmt and reports true if it is only a definition: a load, a function, a constant or a test.
func (o *Outline) define(file string, stmt syntax.Stmt) bool {
	add := func(name string, c *code) { o.definitions[name] = append(o.definitions[name], c) }
	switch stmt := stmt.(type) {
	case *syntax.LoadStmt:
		if library, ok := strings.CutPrefix(stmt.ModuleName(), "@"); ok { // the project may have its own copy
			o.load(path.Clean(library))
		} else {
			o.load(fromFile(file, stmt.ModuleName()))
		}
		for i, name := range stmt.To {
			add(name.Name, codeOf(stmt.From[i]))
		}
		return true
	case *syntax.DefStmt:
		add(stmt.Name.Name, codeOf(stmt))
		return true
	case *syntax.AssignStmt:
		name, ok := stmt.LHS.(*syntax.Ident)
		if !ok {
			return false
		}
		if _, constant := stmt.RHS.(*syntax.Literal); constant {
			add(name.Name, codeOf(stmt.RHS))
			o.variables[name.Name] = true
			return true
		}
		if !strings.HasPrefix(name.Name, testPrefix) {
			return false
		}
		body := stmt.RHS
		o.rows[name.Name] = codeOf(body)
		call, ok := body.(*syntax.CallExpr)
		if ok && isName(call.Fn, "each") && len(call.Args) == 2 && keywordOf(call.Args[0]) != "fn" {
			o.rows[name.Name], body = codeOf(call.Args[0]), call.Args[1]
		}
		add(name.Name, codeOf(body))
		return true
	}
	return false
}

// fromFile resolves a path as load and golden do: from the file, or from the root after "//".
func fromFile(file, name string) string {
	if rest, ok := strings.CutPrefix(name, "//"); ok {
		return path.Clean(rest)
	}
	return path.Join(path.Dir(file), name)
}

// reach returns start together with the definitions that it refers to, and theirs.
func (o *Outline) reach(start ...*code) *code {
	all := newCode()
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		for name := range queue[0].names {
			if !all.names[name] {
				queue = append(queue, o.definitions[name]...)
			}
		}
		all.add(queue[0])
	}
	return all
}

// withInputs adds to c the statements that may shape the variables that it uses, or the files that it lists.
func (o *Outline) withInputs(c *code) *code {
	var rest []*code
	for _, s := range o.statements {
		rest = append(rest, o.reach(s))
	}
	for before := -1; len(rest) != before; {
		before = len(rest)
		rest = slices.DeleteFunc(rest, func(s *code) bool {
			feeds := c.uses("glob", "read") && s.uses("write", "files", "mkdir", "copy", "symlink", "remove", "cd")
			for name := range s.names {
				feeds = feeds || o.variables[name] && c.names[name]
			}
			if feeds {
				c.add(s)
			}
			return feeds
		})
	}
	return c
}

// body is what a test may run, with its set-up. test is "" where the whole file is the case.
func (o *Outline) body(test string) *code {
	return o.reach(slices.Concat(o.setUp, o.definitions[test])...)
}

// RowsVary reports whether a table may have other rows on another machine or in another
// environment: they derive from the platform, a variable, a file's existence or a program.
func (o *Outline) RowsVary(test string) bool {
	if o.rows[test] == nil {
		return false
	}
	c := o.withInputs(o.reach(o.rows[test]))
	return c.dependsOnMachine() || c.uses("run", "sh", "start")
}

// MaySkipValue reports whether a test that ran to its end without a default golden file
// may yet use it in another run. isName says whether a value's name is that file's.
func (o *Outline) MaySkipValue(test string, isName func(string) bool) bool {
	c := o.withInputs(o.body(test))
	return slices.ContainsFunc(c.valueNames, isName) ||
		c.computesName && (c.dependsOnMachine() || c.uses("xfail", "assert_fails") || o.RowsVary(test))
}
