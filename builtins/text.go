package builtins

import (
	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/ansi"
)

func text() []eval.Builtin {
	return []eval.Builtin{{
		Name: "dedent", Params: "text", Pure: true, Fn: editing("text", match.Dedent),
		Doc: "Takes from a text that starts with a newline that newline and the indentation that all its lines share.",
	}, {
		Name: "strip_ansi", Params: "text", Pure: true, Fn: editing("text", ansi.Strip),
		Doc: "Returns a text without its terminal escape sequences.",
	}, {
		Name: "bytes", Params: "value", Pure: true, Fn: toBytes,
		Doc: "Is Starlark's bytes(), except that a string's bytes stay as they are, valid UTF-8 or not.",
	}, {
		Name: "struct", Params: "**fields", Pure: true,
		Doc: "Returns a value with the given fields as its attributes.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			fields := starlark.StringDict{}
			for _, pair := range c.Extra() {
				name := value.Text(pair[0])
				if fields.Has(name) {
					return nil, c.Invalid(name, "is given twice")
				}
				fields[name] = pair[1]
			}
			return value.NewStruct("struct", fields), nil
		},
	}, {
		Name: "math", Value: math.Module,
		Doc: "Is Starlark's math module: ceil, floor, round, pow, sqrt, log, pi and the rest.",
	}}
}

// editing makes the function of a built-in that returns its one argument, a text, after edit.
func editing(param string, edit func(string) string) builtinFunc {
	return func(c *eval.Call) (starlark.Value, error) { return starlark.String(edit(c.Text(param))), nil }
}

func toBytes(c *eval.Call) (starlark.Value, error) {
	switch v := c.Value("value").(type) {
	case starlark.String, *result:
		return starlark.Bytes(c.Text("value")), nil
	default:
		return c.Invoke(starlark.Universe["bytes"].(starlark.Callable), v)
	}
}
