package eval

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/lazy"
)

// An Observer is a world's auditor that also sees each call of a built-in before it runs.
// Its error is the call's.
type Observer interface {
	Observe(*Call) error
}

// A Site says where a script is.
type Site struct {
	Stack     []event.Position // innermost first; a call is at its "("
	Place     event.Position   // the innermost of those in the running file, or else the outermost
	InLibrary bool             // the innermost is a library's
	Shared    bool             // it is in the top level of a file with tests, which each of them runs
	MustFail  bool             // it is within assert_fails()
	Idle      bool             // the attribute that it reads is only shown, or returned and then dropped
}

// Script is the file that is running.
func (c *Call) Script() *Script { return c.thread.run.script }

// Tracker returns a function that says where the call's thread is, now or later. Another
// goroutine may call it while that thread waits, or after it has ended.
func (c *Call) Tracker() func() Site { return c.thread.site }

func (t *thread) site() (site Site) {
	stack := t.stack()
	frames := scriptFrames(stack)
	if len(frames) == 0 {
		return site
	}
	for _, frame := range frames {
		site.Stack = append(site.Stack, position(frame.Pos))
	}
	script, outermost := t.run.script, len(frames)-1
	site.Place, site.InLibrary = site.Stack[outermost], inLibrary(frames[0])
	site.Shared = len(script.tests) > 0 && frames[outermost].Name == "<toplevel>"
	if own := t.run.ownFrame(frames); own >= 0 {
		site.Place = site.Stack[own]
	}
	site.MustFail = slices.ContainsFunc(stack, func(f starlark.CallFrame) bool { return f.Name == "assert_fails" })
	useAt := func(i int) use { return t.run.scriptAt(frames[i].Pos).attributeUses()[site.Stack[i]] }
	site.Idle = useAt(0) == shown || useAt(0) == returned && len(frames) > 1 && useAt(1) == dropped
	return site
}

// A use is what becomes of an attribute's value, or of a call's.
type use int

const (
	shown    use = iota + 1 // by print(), fail() or msg=
	returned                // as it is, or after calls of its methods
	dropped                 // the call is a statement
)

// attributeUses returns the uses that are plain from the syntax, by the position of a dot or a "(". s may be nil.
func (s *Script) attributeUses() map[event.Position]use {
	if s == nil {
		return nil
	} else if known, ok := s.in.attributeUses.Load(s); ok {
		return known.(map[event.Position]use)
	}
	uses := map[event.Position]use{}
	show := func(n syntax.Node) {
		for dot := range nodesIn[*syntax.DotExpr](n) {
			uses[position(dot.Dot)] = shown
		}
	}
	s.walk(func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.ExprStmt:
			if call := wholeCall(n); call != nil {
				uses[position(call.Lparen)] = dropped
			}
		case *syntax.ReturnStmt:
			for dot := lastDot(n.Result); dot != nil; dot = lastDot(dot.X) {
				uses[position(dot.Dot)] = returned
			}
		case *syntax.CallExpr:
			if d := s.builtinOf(n); d != nil && (d.Name == "print" || d.Name == "fail") {
				show(n)
			} else if d != nil && d.argument(n, "msg") != nil {
				show(d.argument(n, "msg"))
			} else if named := keywordArgument(n, "msg"); named != nil {
				show(named)
			}
		}
		return true
	})
	s.in.attributeUses.Store(s, uses)
	return uses
}

// lastDot returns the dot of x.name or of x.name(...), or nil.
func lastDot(x syntax.Expr) *syntax.DotExpr {
	if call, ok := x.(*syntax.CallExpr); ok {
		x = call.Fn
	}
	dot, _ := x.(*syntax.DotExpr)
	return dot
}

// Expects lists the streams that the call checks by itself, as run(stdout=) does.
func (c *Call) Expects() []string {
	return slices.DeleteFunc([]string{"stdout", "stderr"}, func(stream string) bool {
		return c.Optional(stream) == starlark.None
	})
}

// ExpectsOnlyPatterns reports whether the argument for param has a line or a key, and no text but patterns.
func (c *Call) ExpectsOnlyPatterns(param string) bool {
	hasOnlyPatterns := func(v starlark.Value) bool {
		return value.IsText(v) && onlyPatterns().MatchString(value.Text(v))
	}
	arg := c.Value(param)
	if rules, ok := arg.(*starlark.Dict); ok {
		return slices.ContainsFunc(rules.Keys(), hasOnlyPatterns)
	} else if lines, ok := Items(arg); ok {
		return len(lines) > 0 && !slices.ContainsFunc(lines, func(v starlark.Value) bool { return !hasOnlyPatterns(v) })
	}
	return hasOnlyPatterns(arg)
}

var onlyPatterns = lazy.Regexp(`^(?:\s*(?:\{\{(?:[^}]|\}[^}])*\}\}+|\.\.\.))+\s*$`)

// CheckedByPatterns returns the text that the call checks, if it expects only patterns or scrubs with a bare one.
func (c *Call) CheckedByPatterns() (text string, ok bool) {
	if c.decl.Pattern == "" || !c.checksValue() || !c.ExpectsOnlyPatterns(c.decl.Pattern) ||
		c.Optional("mode") == starlark.String("absent") {
		return "", false
	} else if result, ok := c.args[0].(commandResult); ok {
		return result.Command().Stdout, true
	} else if !value.IsText(c.args[0]) {
		return "", false
	}
	return value.Text(c.args[0]), true
}

// AcceptsAnyEnd reports whether the call runs a command, and asks nothing of its status or its output.
func (c *Call) AcceptsAnyEnd() bool {
	return c.Optional("status") == starlark.String("any") && len(c.Expects()) == 0
}

// OnlyPrepares reports whether the call is known to say nothing of what a program does.
func (c *Call) OnlyPrepares() bool {
	return c.decl.Pure || slices.Contains([]string{
		"abspath", "cd", "chmod", "copy", "files", "fixture", "free_port", "getenv", "lock", "mkdir", "print",
		"require", "set_timeout", "setenv", "sleep", "source", "symlink", "write",
	}, c.decl.Name)
}

// Effect returns the call's name and arguments as one text, if the call can start a program or change its world.
func (c *Call) Effect() (text string, acts bool) {
	onlyLooks := []string{
		"print", "skip", "xfail", "getenv", "abspath", "check_requests", "p.wait_for", "p.wait_screen",
	}
	if d := c.decl; d.Pure || d.ReadsFiles || d.Group == checksGroup || slices.Contains(onlyLooks, d.Name) {
		return "", false
	}
	parts := []string{c.decl.Name}
	for i, arg := range withPairs(slices.Concat(c.args, c.rest), c.extra) {
		switch result, isResult := arg.(commandResult); {
		case i < len(c.args) && (c.params.names[i] == "stdout" || c.params.names[i] == "stderr"):
		case isResult:
			parts = append(parts, result.Command().Stdout)
		case value.CheckWritable(arg) != nil: // the built-in will refuse it
		case !value.IsFunction(arg):
			parts = append(parts, value.Text(arg))
		}
	}
	return strings.Join(parts, "\x00"), true
}
