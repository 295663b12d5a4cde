package eval

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/value"
)

// An Observer is a world's auditor that also sees each call of a built-in before it runs.
// Its error is the call's.
type Observer interface {
	Observe(*Call) error
}

func (c *Call) observe() error {
	if observer, ok := c.World().Auditor().(Observer); ok {
		return observer.Observe(c)
	}
	return nil
}

// A Site says where a script is.
type Site struct {
	Stack     []event.Position // innermost first; a call is at its "("
	Place     event.Position   // the innermost of those in the running file, or else the outermost
	InLibrary bool             // the innermost is a library's
	Shared    bool             // it is in the top level of a file with tests, which each of them runs
	InMessage bool             // the innermost is within what is only printed: print(), fail() or msg=
}

// Script is the file that is running.
func (c *Call) Script() *Script { return c.thread.run.script }

// Tracker returns a function that says where the call's thread is, now or later. Another
// goroutine may call it while that thread waits, or after it has ended.
func (c *Call) Tracker() func() Site { return c.thread.site }

func (t *thread) site() (site Site) {
	frames := scriptFrames(t.stack())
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
	if file := site.Stack[0].File; file != script.name {
		script, _ = script.in.module(file).script()
	}
	site.InMessage = script != nil && script.messageReads()[site.Stack[0]]
	return site
}

// messageReads returns the positions of the dots that stand within a message.
func (s *Script) messageReads() map[event.Position]bool {
	if known, ok := s.in.messageReads.Load(s); ok {
		return known.(map[event.Position]bool)
	}
	dots := map[event.Position]bool{}
	note := func(n syntax.Node) bool {
		if dot, ok := n.(*syntax.DotExpr); ok {
			dots[position(dot.Dot)] = true
		}
		return true
	}
	s.walk(func(n syntax.Node) bool {
		if call, ok := n.(*syntax.CallExpr); ok {
			if d := s.builtinOf(call); d != nil && (d.Name == "print" || d.Name == "fail") {
				syntax.Walk(call, note)
			} else if d != nil && d.argument(call, "msg") != nil {
				syntax.Walk(d.argument(call, "msg"), note)
			} else if named := keywordArgument(call, "msg"); named != nil {
				syntax.Walk(named, note)
			}
		}
		return true
	})
	s.in.messageReads.Store(s, dots)
	return dots
}

// Expects lists the streams that the call checks by itself, as run(stdout=) does.
func (c *Call) Expects() []string {
	return slices.DeleteFunc([]string{"stdout", "stderr"}, func(stream string) bool {
		return !slices.Contains(c.params.names, stream) || !c.Given(stream)
	})
}

// Effect spells out the call, if it can start a program or change what one would find.
func (c *Call) Effect() (text string, acts bool) {
	onlyLooks := []string{"print", "skip", "xfail", "getenv", "abspath", "check_requests", "p.wait_for", "p.wait_screen"}
	if d := c.decl; d.Pure || d.ReadsFiles || d.Group == checksGroup || slices.Contains(onlyLooks, d.Name) {
		return "", false
	}
	args := slices.Concat(c.args, c.rest)
	for _, pair := range c.extra {
		args = append(args, pair)
	}
	parts := []string{c.decl.Name}
	for i, arg := range args {
		switch result, isResult := arg.(interface{ Command() event.Command }); {
		case i < len(c.args) && (c.params.names[i] == "stdout" || c.params.names[i] == "stderr"):
		case isResult:
			parts = append(parts, result.Command().Stdout)
		case value.CheckWritable(arg) != nil: // the built-in will refuse it
		default:
			if _, isFunction := arg.(starlark.Callable); !isFunction {
				parts = append(parts, value.Text(arg))
			}
		}
	}
	return strings.Join(parts, "\x00"), true
}
