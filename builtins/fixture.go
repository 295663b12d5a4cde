package builtins

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

func fixtures() []eval.Builtin {
	return []eval.Builtin{{
		Name: "fixture", Params: "fn, *args, shared=False", Deep: true, Fn: fixture,
		Doc: `Calls fn(*args) once per run, in a world of its own, ` +
			`gives this case a copy of what it left, and returns its value.

The case gets the files of its $WORK, $HOME and $TMPDIR, and the variables that it set. The
fixture's paths become the case's in the value, in variables, in links and inside files.
fn is a def at the top level of a file. What it starts lasts until the run ends, when its
deferred functions run. Waiting for it is not counted against the case.

- shared: copy and move nothing, as for a server that all cases use.`,
	}, engine("fake", eval.Builtin{Name: "check_last", Params: "fn", Fn: checkLast})}
}

// checkLast gives @stdlib [world.World.CheckLast].
func checkLast(c *eval.Call) (starlark.Value, error) {
	fn := c.Func("fn", 1)
	call := c.Later(fn)
	return act(c, func(w *world.World) error {
		w.CheckLast(func(w *world.World, isLast bool) error { return call(w, starlark.Bool(isLast)) })
		return value.Freeze(fn)
	})
}

func fixture(c *eval.Call) (starlark.Value, error) {
	w, args, shared := c.World(), c.Rest(), c.Bool("shared")
	fn := c.Independent("fn")
	if err := cmp.Or(c.Err(), value.CheckWritable(args)); err != nil {
		return nil, err
	}
	if !eval.Accepts(fn, len(args)) {
		return nil, c.Invalid("fn", "does not take %s", phrase.Count(len(args), "argument"))
	}
	args = value.MapTexts(args, func(text string) string {
		if w.MentionsOwnDirs(text) {
			_ = c.Invalid("args", "hold a path of this case, which the fixture cannot use: %s", text)
		}
		return text
	}, func(v starlark.Value) starlark.Value {
		c.WrongType("args", "plain data: texts, numbers, lists, dicts and structs", v)
		return starlark.None
	}).(starlark.Tuple)
	if err := cmp.Or(c.Err(), value.Freeze(args)); err != nil {
		return nil, err
	}

	call := c.Detach(fn)
	name := fn.Name() + "(" + strings.TrimSuffix(strings.TrimSuffix(value.Repr(args)[1:], ")"), ",") + ")"
	request := world.FixtureRequest{Name: name, File: fn.Position().Filename(), Shared: shared}
	v, relocate, err := world.UseFixture(w, request, func(own *world.World) (starlark.Value, error) {
		v, err := call(own, args...)
		if err != nil {
			return nil, err
		}
		return v, cmp.Or(value.CheckWritable(v), value.Freeze(v))
	})
	if f, ok := errors.AsType[*event.Failure](err); ok && f.Pos.File != "" {
		var here event.Failure
		c.Locate(&here)
		f.Trace = append(slices.Clip(f.Trace), event.Frame{Label: "asked for at", Pos: here.Pos})
	}
	if err != nil || shared {
		return v, limited(err)
	}
	v = value.MapTexts(v, relocate, func(v starlark.Value) starlark.Value {
		switch v := v.(type) {
		case *result:
			done := v.command
			done.Text, done.Stdout, done.Stderr = relocate(done.Text), relocate(done.Stdout), relocate(done.Stderr)
			return newResult(w, done)
		case *tree:
			return &tree{text: relocate(v.text)}
		}
		_ = c.Invalid("fn", "returns a %s, of which a case cannot get a copy of its own; "+
			"return plain data, or pass shared = True", v.Type())
		return v
	})
	return v, value.Freeze(v)
}
