package builtins

import (
	"cmp"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

func control() []eval.Builtin {
	return []eval.Builtin{{
		Name: "skip", Params: "reason",
		Doc: "Ends the case as skipped. An earlier failure still counts.",
		Fn:  func(c *eval.Call) (starlark.Value, error) { return nil, world.Skip(c.Text("reason")) },
	}, {
		Name: "require", Params: "*programs", Fn: require,
		Doc: "Skips the case unless every one of the programs is on its PATH.",
	}, {
		Name: "xfail", Params: "reason", Fn: xfail,
		Doc: `Says that a check or a status is known to fail from here on: ` +
			`the case passes if one does, and fails if none does.

A crash, a time-out, a limit or a mistake in the script still fails the case.`,
	}, {
		Name: "defer", Params: "fn", Fn: deferCall,
		Doc: "Calls fn when the case ends, however it ends, with 10 fresh seconds. " +
			"The last function deferred runs first.",
	}, {
		Name: "lock", Params: "*names",
		Doc: `Waits until no other case holds any of the names, and holds them until this case ends.

A case takes all its locks in one call. The wait does not count against its time limit.`,
		Fn: func(c *eval.Call) (starlark.Value, error) {
			names := c.TextsOf("names", c.Rest())
			return act(c, func(w *world.World) error { return w.Lock(names...) })
		},
	}, {
		Name: "set_timeout", Params: "duration",
		Doc: "Sets the case's time limit, counted from its start.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			limit := c.Limit("duration")
			return act(c, func(w *world.World) error { w.SetTimeout(limit); return nil })
		},
	}, {
		Name: "sleep", Params: "duration",
		Doc: `Waits for some seconds, or a duration such as "250ms".`,
		Fn: func(c *eval.Call) (starlark.Value, error) {
			d := c.Duration("duration")
			return act(c, func(w *world.World) error { return w.Sleep(d) })
		},
	}, {
		Name: "print", Deep: true, Params: `*values, sep=" "`,
		Doc: "Adds a line to the report, shown with -v or when the case fails.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			line := joined(c.Rest(), c.Text("sep"))
			return act(c, func(w *world.World) error { w.Print(line); return nil })
		},
	}}
}

// act calls work unless an argument was invalid. It is the body of a built-in that returns None.
func act(c *eval.Call, work func(*world.World) error) (starlark.Value, error) {
	if err := c.Err(); err != nil {
		return nil, err
	}
	return nil, limited(work(c.World()))
}

func require(c *eval.Call) (starlark.Value, error) {
	programs := c.TextsOf("programs", c.Rest())
	if len(programs) == 0 {
		_ = c.Invalid("programs", "must name at least one")
	}
	return act(c, func(w *world.World) error {
		for _, program := range programs {
			if _, err := w.LookPath(program); err != nil {
				return world.Skip(program + " is not on PATH")
			}
		}
		return nil
	})
}

func xfail(c *eval.Call) (starlark.Value, error) {
	reason := cmp.Or(c.Text("reason"), "no reason given")
	unexpected := event.Failure{
		Kind:    event.KindCheck,
		Message: "the case was expected to fail, but no check did: " + reason,
		Notes:   []event.Note{phrase.Hint("if it is fixed, remove xfail()")},
	}
	c.Locate(&unexpected)
	return act(c, func(w *world.World) error {
		w.ExpectFailure(reason, unexpected)
		return w.RefuseInFixture()
	})
}

func deferCall(c *eval.Call) (starlark.Value, error) {
	call := c.Later(c.Func("fn", 0))
	return act(c, func(w *world.World) error {
		w.Defer(func() error { return call(w) })
		return nil
	})
}
