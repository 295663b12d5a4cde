package builtins

import (
	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// maxTerminalSize bounds the columns and the rows, as every cell takes memory.
const maxTerminalSize = 1000

func terminal(c *eval.Call) *world.Terminal {
	t := &world.Terminal{Cols: 80, Rows: 24, NoEcho: !c.Bool("echo")}
	switch tty := c.Value("tty"); tty {
	case starlark.True:
	case starlark.False:
		if t.NoEcho {
			_ = c.Invalid("echo", "has a meaning only with tty")
		}
		if len(c.Texts("pipe")) > 0 {
			_ = c.Invalid("pipe", "has a meaning only with tty; without it no stream is on a terminal")
		}
		return nil
	default:
		size, _ := eval.Items(tty)
		if len(size) != 2 || starlark.AsInt(size[0], &t.Cols) != nil || starlark.AsInt(size[1], &t.Rows) != nil ||
			min(t.Cols, t.Rows) < 1 || max(t.Cols, t.Rows) > maxTerminalSize {
			_ = c.Invalid("tty", "must be True, False or (cols, rows), each from 1 to %d, not %s",
				maxTerminalSize, brief(tty))
		}
	}
	pipes := map[string]*bool{"stdin": &t.PipeStdin, "stdout": &t.PipeStdout, "stderr": &t.PipeStderr}
	for _, name := range c.Texts("pipe") {
		if pipes[name] != nil {
			*pipes[name] = true
		} else {
			_ = c.Invalid("pipe", `takes "stdin", "stdout" and "stderr", not %q%s`, name,
				suggest.Hint(name, []string{"stdin", "stdout", "stderr"}))
		}
	}
	if t.PipeStderr && !t.PipeStdout && c.Bool("merge") {
		_ = c.Invalid("pipe",
			`keeps stderr off the terminal, but merge sends it there; drop merge, or pipe "stdout" too`)
	}
	return t
}

const terminalOptions = "tty=False, echo=True, pipe=[]"

const terminalDoc = `- tty: True or (cols, rows) gives it a terminal, 80 by 24 by default; echo=False stops its echo.
- pipe: with tty, which of "stdin", "stdout" and "stderr" are pipes instead. /dev/tty is still the terminal.`
