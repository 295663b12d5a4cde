package eval

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A Call is one call of a built-in. Its getters take a parameter's name. The
// first wrong argument is remembered, and the getters go on with zero values:
// get every argument, then check Err once before acting.
type Call struct {
	thread    *thread
	decl      *declaration
	params    *params
	args      []starlark.Value
	rest      starlark.Tuple
	extra     []starlark.Tuple
	callsBack bool // it has run functions of the script, which may have changed or read its variables
	pure      bool
	err       error
}

// World is the case's world. It can be nil only for a Pure built-in.
func (c *Call) World() *world.World { return c.thread.run.world }

// Context ends when the script must.
func (c *Call) Context() context.Context { return c.thread.ctx }

// Root is the absolute path of the project root.
func (c *Call) Root() string { return c.thread.run.script.in.options.Root }

// Pure marks this one call as free of effects, for a built-in that is not always so.
func (c *Call) Pure() { c.pure = true }

// Err returns the first wrong argument's failure, or nil.
func (c *Call) Err() error { return c.err }

// Invalid records that an argument is wrong, and returns Err. The text follows
// the parameter's name: "must not be empty".
func (c *Call) Invalid(param, format string, args ...any) error {
	if c.err == nil {
		f := Mistake(c.decl.Name+": "+param+" "+fmt.Sprintf(format, args...), "")
		c.thread.run.locate(f, c.thread.stack())
		if arg := c.directArgument(param); arg != nil {
			c.thread.run.script.pointAt(f, arg)
		}
		c.err = f
	}
	return c.err
}

// Mistake returns the failure for an error in a script, which xfail does not absorb. hint may be empty.
func Mistake(message, hint string) *event.Failure {
	f := &event.Failure{Kind: event.KindError, Message: message}
	if hint != "" {
		f.Notes = []event.Note{phrase.Hint(hint)}
	}
	return f
}

// PastLimit returns the failure for work that is refused at one of the limits.
func PastLimit(message string) *event.Failure {
	return &event.Failure{Kind: event.KindLimit, Message: message}
}

// WrongType is Invalid for a value v, the argument or a part of it, that is not
// what is wanted, such as "a string". A value with a Misuse method adds advice.
func (c *Call) WrongType(param, wanted string, v starlark.Value) {
	advice := ""
	if m, ok := v.(interface{ Misuse() string }); ok {
		advice = "; " + m.Misuse()
	}
	_ = c.Invalid(param, "must be %s, not %s%s", wanted, v.Type(), advice)
}

// Invoke calls one of the script's functions. An error is located already.
func (c *Call) Invoke(fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	c.callsBack = true
	v, err := starlark.Call(c.thread.Thread, fn, args, nil)
	return v, c.thread.outcome(err)
}

// Later returns a function that calls fn on a new thread in the world that it is given, under that world's
// context. It may be used after this call has returned. As for a test, it is an error if fn returns a bool
// or the result of a query.
func (c *Call) Later(fn starlark.Callable) func(*world.World, ...starlark.Value) error {
	script, table := c.thread.run.script, c.thread.run.table
	origin := slices.Clone(c.thread.stack())
	return func(w *world.World, args ...starlark.Value) error {
		r := &run{script: script, world: w, origin: origin, table: table}
		return r.do(w.Context(), func(t *thread) error {
			v, err := starlark.Call(t.Thread, fn, args, nil)
			if verdict, ok := v.(starlark.Bool); ok {
				return Mistake(fmt.Sprintf("%s returned %v, which checks nothing", fn.Name(), verdict), returnAdvice)
			}
			return cmp.Or(err, script.checkReturn(fn))
		})
	}
}

// CanReturnTrue reports whether fn is a def of the case file with a "return True" in it.
func (c *Call) CanReturnTrue(callable starlark.Callable) bool {
	fn, ok := callable.(*starlark.Function)
	return ok && c.thread.run.script.index().returnsTrue[position(fn.Position())]
}

// Share freezes all that fn can reach, the script's globals too, so that several
// goroutines may call it at once.
func (c *Call) Share(fn starlark.Callable) error {
	roots := []starlark.Value{fn}
	for depth := range c.thread.CallStackDepth() {
		if caller, ok := c.thread.DebugFrame(depth).Callable().(*starlark.Function); ok {
			roots = slices.AppendSeq(roots, maps.Values(caller.Globals()))
		}
	}
	return value.Freeze(roots...)
}

// BeginSlowExit says that the built-in may take long to return after its context has ended, as it
// has deferred work to run. Until done is called, the script is not abandoned.
func (c *Call) BeginSlowExit() (done func()) {
	c.callsBack = true
	c.thread.slowExits.Add(1)
	return func() { c.thread.slowExits.Add(-1) }
}
