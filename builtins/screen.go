package builtins

import (
	"cmp"
	"errors"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/live"
)

// terminalMethods are the methods of a program that need it to have a terminal.
func (p *program) terminalMethods() []eval.Builtin {
	return []eval.Builtin{{
		Name: "p.press", Params: "*keys", Fn: p.press,
		Doc: `Presses keys on the program's terminal, in the mode that the program has set.

A key is one character, or enter, tab, escape, backspace, space, up, down, left, right,
home, end, pageup, pagedown, insert, delete or f1 to f12. Any of ctrl-, alt- and
shift- may come first, as in "ctrl-a".`,
	}, {
		Name: "p.resize", Params: "cols, rows", Fn: p.resize,
		Doc: "Changes the size of the program's terminal, which sends it SIGWINCH.",
	}, {
		Name: "p.wait_screen", Params: `pattern, timeout="10s"`,
		Doc: `Waits until the program's screen holds pattern, and returns its captures.

It searches the whole screen as it is now, apart from the terminal's own echo of
what was typed. It fails at once if the program ends first.`,
		Fn: func(c *eval.Call) (starlark.Value, error) { return p.await(c, p.AwaitScreen, "screen", "drew") },
	}, {
		Name: "p.screen", Params: "styles=False", Fn: p.screen,
		Doc: `Returns the text that a person would now see on the program's terminal.

styles=True adds a line for each stretch that has colours or attributes, such as
2:5 "error" bold fg=red for row 2, column 5.`,
	}}
}

func (p *program) press(c *eval.Call) (starlark.Value, error) {
	if len(c.Rest()) == 0 {
		return nil, errors.New(`it needs a key, such as "enter"`)
	}
	var keys []live.Key
	for _, name := range c.Rest() {
		key, err := live.ParseKey(c.TextOf("keys", name))
		if err = cmp.Or(c.Err(), err); err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return act(c, func(*world.World) error { return p.explain(p.Press(c.Context(), keys)) })
}

func (p *program) resize(c *eval.Call) (starlark.Value, error) {
	size := func(param string) int {
		n := c.Int(param, 1)
		if n > maxTerminalSize {
			_ = c.Invalid(param, "must be from 1 to %d, not %d", maxTerminalSize, n)
		}
		return n
	}
	cols, rows := size("cols"), size("rows")
	return act(c, func(*world.World) error { return p.explain(p.ResizeScreen(c.Context(), cols, rows)) })
}

func (p *program) screen(c *eval.Call) (starlark.Value, error) {
	styles := c.Bool("styles")
	if err := c.Err(); err != nil {
		return nil, err
	}
	text, err := p.Screen(c.Context(), styles)
	return starlark.String(text), err
}
