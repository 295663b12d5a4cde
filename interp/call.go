package interp

import (
	"context"
	"time"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/world"
)

// A Call is one call of a built-in. Its getters take a parameter's name. The
// first wrong argument is remembered, and the getters go on with zero values:
// get every argument, then check Err once before acting.
type Call call

type call = eval.Call

func (c *Call) call() *call { return (*call)(c) }

// World is the case's world. It can be nil only for a Pure built-in.
func (c *Call) World() *world.World { return (*world.World)(c.call().World()) }

// Context ends when the script must.
func (c *Call) Context() context.Context { return c.call().Context() }

// Err returns the first wrong argument's failure, or nil.
func (c *Call) Err() error { return c.call().Err() }

// Invalid records that an argument is wrong, and returns Err. The text follows
// the parameter's name: "must not be empty".
func (c *Call) Invalid(param, format string, args ...any) error {
	return c.call().Invalid(param, format, args...)
}

// Value returns an argument as it is.
func (c *Call) Value(param string) starlark.Value { return c.call().Value(param) }

// Given reports whether an argument is anything but None.
func (c *Call) Given(param string) bool { return c.call().Given(param) }

// Rest returns the arguments that *args took.
func (c *Call) Rest() starlark.Tuple { return c.call().Rest() }

// Extra returns the pairs of name and value that **kwargs took.
func (c *Call) Extra() []starlark.Tuple { return c.call().Extra() }

// Text returns a string or bytes argument, or "" for a default of None.
func (c *Call) Text(param string) string { return c.call().Text(param) }

// TextOf converts v, the argument for param or a part of it, as Text does.
func (c *Call) TextOf(param string, v starlark.Value) string { return c.call().TextOf(param, v) }

// Texts returns a list or tuple of texts, or nil for a default of None.
func (c *Call) Texts(param string) []string { return c.call().Texts(param) }

// TextsOf converts v as Texts does.
func (c *Call) TextsOf(param string, v starlark.Value) []string { return c.call().TextsOf(param, v) }

// An Entry is one key of a dict, with its value.
type Entry = struct {
	Key   string
	Value starlark.Value
}

// Entries returns, in order, the entries of a dict with string keys, or the fields of a struct.
func (c *Call) Entries(param string) []Entry { return c.call().Entries(param) }

// Bool returns an argument that is True or False.
func (c *Call) Bool(param string) bool { return c.call().Bool(param) }

// Int returns a whole number no less than least, or 0 for a default of None.
func (c *Call) Int(param string, least int) int { return c.call().Int(param, least) }

// Duration returns seconds or a text such as "1m30s", or 0 for a default of None.
func (c *Call) Duration(param string) time.Duration { return c.call().Duration(param) }

// Limit is Duration for a time limit, which cannot be zero.
func (c *Call) Limit(param string) time.Duration { return c.call().Limit(param) }

// Func returns a callable argument that can be called with so many arguments.
func (c *Call) Func(param string, arguments int) starlark.Callable {
	return c.call().Func(param, arguments)
}

// Invoke calls one of the script's functions.
func (c *Call) Invoke(fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	return c.call().Invoke(fn, args...)
}
