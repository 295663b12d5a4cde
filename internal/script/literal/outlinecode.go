package literal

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
		if text, ok := textOf(n); ok {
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
			c.goldenCall(n.Args)
			return false
		}
		if isName(n.Fn, "getenv") && len(n.Args) == 1 { // the case's own directories are alike everywhere
			name, _ := textOf(n.Args[0])
			return !slices.Contains([]string{"ROOT", "WORK", "HOME", "TMPDIR", "BIN"}, name)
		}
	}
	return true
}

func (c *code) goldenCall(args []syntax.Expr) {
	given := map[string]syntax.Expr{}
	for i, arg := range args {
		keyword, value := argument(arg)
		if params := []string{"value", "name", "scrub", "file"}; keyword == "" && i < len(params) {
			keyword = params[i]
		}
		if spread, ok := arg.(*syntax.UnaryExpr); ok && (spread.Op == syntax.STAR || spread.Op == syntax.STARSTAR) {
			c.computesName, c.computesFile = true, true
		}
		given[keyword] = value
		syntax.Walk(value, c.visit)
	}
	if file, ok := textOf(given["file"]); ok {
		c.files = append(c.files, file)
		return
	}
	c.computesFile = c.computesFile || given["file"] != nil
	if name, ok := textOf(given["name"]); ok || given["name"] == nil {
		c.valueNames = append(c.valueNames, name)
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

// argument splits a call's argument into its keyword, if any, and its value.
func argument(arg syntax.Expr) (keyword string, value syntax.Expr) {
	if pair, ok := arg.(*syntax.BinaryExpr); ok && pair.Op == syntax.EQ {
		if name, ok := pair.X.(*syntax.Ident); ok {
			return name.Name, pair.Y
		}
	}
	return "", arg
}

func isName(e syntax.Expr, name string) bool {
	ident, ok := e.(*syntax.Ident)
	return ok && ident.Name == name
}
