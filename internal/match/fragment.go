package match

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A fragment is a valid regular expression that can be joined with others.
type fragment struct {
	source     string       // in a group, which confines its flags and alternatives
	groups     int          // how many capturing groups source has
	prefix     string       // every match starts with it
	literals   []literalSet // every match holds one text of each set
	run        *classRun    // set if the expression is a repeated class
	contextual bool         // it has an assertion: ^, $ or \b
	rawBytes   bool         // it must be run on a byteReader
	whole      func() (*regexp.Regexp, error)
}

func (l *Library) fragment(expr string) (*fragment, error) {
	return l.fragments.Get(expr, parseFragment)
}

// An expression longer than this may be so near the parser's limits that it
// cannot be anchored.
const longExpr = 500

func parseFragment(expr string) (*fragment, error) {
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, explainSyntax(err)
	}
	source := "(?:" + expr + ")"
	if strings.Contains(expr, `\Q`) {
		if _, err := syntax.Parse(source, syntax.Perl); err != nil {
			source = "(?:" + expr + `\E)` // an open \Q took the parenthesis
		}
	}
	if len(expr) > longExpr {
		if _, err := syntax.Parse(`\A`+source+`\z`, syntax.Perl); err != nil {
			return nil, explainSyntax(err)
		}
	}
	f := newFragment(source)
	f.groups, f.prefix, f.contextual = tree.MaxCap(), literalPrefix(tree), isContextual(tree)
	f.literals, f.run = requiredLiterals(tree), asClassRun(tree)
	return f, nil
}

func newFragment(source string) *fragment {
	return &fragment{source: source, whole: sync.OnceValues(func() (*regexp.Regexp, error) {
		return regexp.Compile(`\A` + source + `\z`)
	})}
}

// matches reports whether the fragment matches all of text.
func (f *fragment) matches(text string) bool {
	if f.run != nil {
		if ok, sure := f.run.matches(text); sure {
			return ok
		}
	}
	re, err := f.whole()
	if f.rawBytes {
		return err == nil && re.MatchReader(&byteReader{text})
	}
	return err == nil && re.MatchString(text)
}

func literalPrefix(tree *syntax.Regexp) string {
	if tree.Op == syntax.OpConcat {
		tree = tree.Sub[0]
	}
	if tree.Op != syntax.OpLiteral || tree.Flags&syntax.FoldCase != 0 {
		return ""
	}
	prefix, _, _ := strings.Cut(string(tree.Rune), "\uFFFD") // which stands for any invalid byte
	return prefix
}

// A classRun is an expression such as \d+ or .*, the commonest kind. On ASCII
// text a table decides it many times faster than package regexp.
type classRun struct {
	members  [utf8.RuneSelf]bool
	optional bool
}

func asClassRun(tree *syntax.Regexp) *classRun {
	if tree.Op != syntax.OpPlus && tree.Op != syntax.OpStar {
		return nil
	}
	ranges := tree.Sub[0].Rune
	if tree.Sub[0].Op == syntax.OpAnyCharNotNL {
		ranges = []rune{0, '\n' - 1, '\n' + 1, utf8.MaxRune}
	} else if tree.Sub[0].Op != syntax.OpCharClass {
		return nil
	}
	run := &classRun{optional: tree.Op == syntax.OpStar}
	for ; len(ranges) > 0; ranges = ranges[2:] {
		for r := ranges[0]; r <= ranges[1] && r < utf8.RuneSelf; r++ {
			run.members[r] = true
		}
	}
	return run
}

func (c *classRun) matches(text string) (ok, sure bool) {
	for i := range len(text) {
		if b := text[i]; b >= utf8.RuneSelf || !c.members[b] {
			return false, b < utf8.RuneSelf
		}
	}
	return text != "" || c.optional, true
}

func isContextual(tree *syntax.Regexp) bool {
	assertions := []syntax.Op{
		syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary,
	}
	return slices.Contains(assertions, tree.Op) || slices.ContainsFunc(tree.Sub, isContextual)
}

func explainSyntax(err error) error {
	bad, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	for _, lookaround := range []string{"(?=", "(?!", "(?<=", "(?<!"} {
		if strings.HasPrefix(bad.Expr, lookaround) {
			return errors.New("bad regular expression: Go's syntax has no lookahead or lookbehind")
		}
	}
	return fmt.Errorf("bad regular expression: %s: `%s`", bad.Code, shorten(bad.Expr))
}
