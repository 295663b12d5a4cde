package eval

import (
	"maps"
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

// A code lists the names and literals that some statements or expressions mention.
type code struct {
	names, assigned map[string]bool
	texts           []string // string literals

	// These are of the calls of golden.
	valueNames, files          []string // literal ones; "" for a value without a name
	computesName, computesFile bool
}

func newCode() *code { return &code{names: map[string]bool{}, assigned: map[string]bool{}} }

func codeOf(n syntax.Node) *code {
	c := newCode()
	syntax.Walk(n, c.visit)
	return c
}

func (c *code) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Ident:
		if c.names[n.Name] = true; n.Name == "golden" { // passed on, so it may be called in any way
			c.valueNames, c.computesName = append(c.valueNames, ""), true
		}
	case *syntax.Literal:
		if text, ok := literalText(n); ok {
			c.texts = append(c.texts, text)
		}
	case *syntax.AssignStmt:
		maps.Copy(c.assigned, codeOf(n.LHS).names)
	case *syntax.ForStmt:
		maps.Copy(c.assigned, codeOf(n.Vars).names)
	case *syntax.DotExpr:
		syntax.Walk(n.X, c.visit)
		return false
	case *syntax.CallExpr:
		if isName(n.Fn, "golden") {
			c.goldenCall(n)
			return false
		}
		if isName(n.Fn, "getenv") && len(n.Args) == 1 { // the case's own directories are alike everywhere
			name, _ := literalText(n.Args[0])
			return !slices.Contains([]string{"ROOT", "WORK", "HOME", "TMPDIR", "BIN"}, name)
		}
	}
	return true
}

func (c *code) goldenCall(call *syntax.CallExpr) {
	for _, arg := range call.Args {
		if isStarred(arg) {
			c.computesName, c.computesFile = true, true
		} else if keywordOf(arg) != "" {
			arg = arg.(*syntax.BinaryExpr).Y
		}
		syntax.Walk(arg, c.visit)
	}
	name, file := argument(call, "name", 1), argument(call, "file", 3)
	if text, ok := literalText(file); ok {
		c.files = append(c.files, text)
		return
	}
	c.computesFile = c.computesFile || file != nil
	if text, ok := literalText(name); ok || name == nil {
		c.valueNames = append(c.valueNames, text)
	} else {
		c.computesName = true
	}
}

func (c *code) add(other *code) {
	maps.Copy(c.names, other.names)
	c.texts, c.files = append(c.texts, other.texts...), append(c.files, other.files...)
	c.valueNames = append(c.valueNames, other.valueNames...)
	c.computesName, c.computesFile = c.computesName || other.computesName, c.computesFile || other.computesFile
}

func (c *code) uses(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c.names[name] })
}

// dependsOnMachine reports whether the code reads the platform, the environment or the existence of a file.
func (c *code) dependsOnMachine() bool {
	return c.uses("platform", "getenv", "exists") ||
		slices.ContainsFunc(c.texts, func(text string) bool { return strings.Contains(text, "uname") })
}
