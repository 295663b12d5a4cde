package builtins

import (
	"runtime"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
)

func environment() []eval.Builtin {
	return []eval.Builtin{{
		Name: "getenv", Params: "name, default=None",
		Doc: "Returns a variable of the case's environment, or default if it is not set.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			if text, ok := c.World().LookupEnv(c.Text("name")); ok {
				return starlark.String(text), nil
			}
			return c.Value("default"), nil
		},
	}, {
		Name: "setenv", Params: "name, value",
		Doc: "Sets a variable for the commands that follow. None removes it.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			name := c.Text("name")
			if !c.Given("value") {
				return act(c, func(w *world.World) error { w.Unsetenv(name); return nil })
			}
			text := c.Text("value")
			return act(c, func(w *world.World) error { return w.Setenv(name, text) })
		},
	}, {
		Name: "platform.os", Value: starlark.String(runtime.GOOS),
		Doc: `Is the operating system, in Go's words: "linux" or "darwin".`,
	}, {
		Name: "platform.arch", Value: starlark.String(runtime.GOARCH),
		Doc: `Is the processor's kind, in Go's words, such as "amd64" or "arm64".`,
	}}
}
