package interp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/phrase"
	"github.com/starcheck/starcheck/internal/value"
	"github.com/starcheck/starcheck/world"
)

// A Call is one call of a built-in. Its getters take a parameter's name. The
// first wrong argument is remembered, and the getters go on with zero values:
// get every argument, then check Err once before acting.
type Call struct {
	thread *thread
	decl   *declaration
	params *params
	args   []starlark.Value
	rest   starlark.Tuple
	extra  []starlark.Tuple
	pure   bool
	err    error
}

// World is the case's world. It can be nil only for a Pure built-in.
func (c *Call) World() *world.World { return c.thread.run.world }

// Context ends when the script must.
func (c *Call) Context() context.Context { return c.thread.ctx }

// Root is the absolute path of the project root.
func (c *Call) Root() string { return c.thread.run.in.options.Root }

// Pure says that this call was as a Pure built-in's, though others may not be.
func (c *Call) Pure() { c.pure = true }

// Err returns the first wrong argument's failure, or nil.
func (c *Call) Err() error { return c.err }

// Invalid records that an argument is wrong, and returns Err. The text follows
// the parameter's name: "must not be empty".
func (c *Call) Invalid(param, format string, args ...any) error {
	if c.err == nil {
		f := &event.Failure{Kind: event.KindError, Message: c.decl.Name + ": " + param + " " + fmt.Sprintf(format, args...)}
		c.locateArgument(f, param)
		c.err = f
	}
	return c.err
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

// Value returns an argument as it is.
func (c *Call) Value(param string) starlark.Value {
	i := slices.Index(c.params.names, param)
	if i < 0 {
		_ = c.Invalid(param, "is not among the declared parameters")
		return starlark.None
	}
	return c.args[i]
}

// Given reports whether an argument is anything but None.
func (c *Call) Given(param string) bool { return c.Value(param) != starlark.None }

// Rest returns the arguments that *args took.
func (c *Call) Rest() starlark.Tuple { return c.rest }

// Extra returns the pairs of name and value that **kwargs took.
func (c *Call) Extra() []starlark.Tuple { return c.extra }

// absent reports whether param is None and declared with that default.
func (c *Call) absent(param string) bool {
	i := slices.Index(c.params.names, param)
	return i >= 0 && c.args[i] == starlark.None && c.params.defaults[i] == starlark.None
}

// Text returns a string or bytes argument, or "" for a default of None.
func (c *Call) Text(param string) string {
	if c.absent(param) {
		return ""
	}
	return c.TextOf(param, c.Value(param))
}

// TextOf converts v, the argument for param or a part of it, as Text does.
func (c *Call) TextOf(param string, v starlark.Value) string {
	switch v.(type) {
	case starlark.String, starlark.Bytes:
		return value.Text(v)
	}
	c.WrongType(param, "a string", v)
	return ""
}

// Texts returns a list or tuple of texts, or nil for a default of None.
func (c *Call) Texts(param string) []string {
	if c.absent(param) {
		return nil
	}
	return c.TextsOf(param, c.Value(param))
}

// TextsOf converts v as Texts does.
func (c *Call) TextsOf(param string, v starlark.Value) []string {
	items, ok := Items(v)
	if !ok {
		c.WrongType(param, "a list of strings", v)
	}
	texts := make([]string, len(items))
	for i, item := range items {
		switch item.(type) {
		case starlark.String, starlark.Bytes:
			texts[i] = value.Text(item)
		default:
			c.WrongType(param, fmt.Sprintf("all strings: item %d must be a string", i+1), item)
		}
	}
	return texts
}

// Items returns the elements of a list or tuple.
func Items(v starlark.Value) ([]starlark.Value, bool) {
	switch v := v.(type) {
	case starlark.Tuple:
		return v, true
	case *starlark.List:
		return slices.Collect(v.Elements()), true
	}
	return nil, false
}

// An Entry is one key of a dict, with its value.
type Entry struct {
	Key   string
	Value starlark.Value
}

// Entries returns, in order, the entries of a dict with string keys, or the
// fields of a struct.
func (c *Call) Entries(param string) (entries []Entry) {
	switch v := c.Value(param).(type) {
	case *starlark.Dict:
		for key, item := range v.Entries() {
			name, ok := key.(starlark.String)
			if !ok {
				c.WrongType(param, "keyed by strings", key)
			}
			entries = append(entries, Entry{string(name), item})
		}
	case *value.Struct:
		for _, name := range v.AttrNames() {
			field, _ := v.Attr(name) // a struct has each of its names
			entries = append(entries, Entry{name, field})
		}
	default:
		c.WrongType(param, "a dict", v)
	}
	return entries
}

// Bool returns an argument that is True or False.
func (c *Call) Bool(param string) bool {
	v, ok := c.Value(param).(starlark.Bool)
	if !ok {
		c.WrongType(param, "True or False", c.Value(param))
	}
	return bool(v)
}

// Int returns a whole number no less than least, or 0 for a default of None.
func (c *Call) Int(param string, least int) (n int) {
	if c.absent(param) {
		return 0
	}
	if v, ok := c.Value(param).(starlark.Int); !ok {
		c.WrongType(param, "a whole number", c.Value(param))
	} else if err := starlark.AsInt(v, &n); err != nil {
		_ = c.Invalid(param, "is too large")
	} else if n < least {
		_ = c.Invalid(param, "must be at least %d, not %d", least, n)
	}
	return n
}

// Duration returns seconds or a text such as "1m30s", or 0 for a default of None.
func (c *Call) Duration(param string) time.Duration {
	if c.absent(param) {
		return 0
	}
	v := c.Value(param)
	d, err := ParseDuration(value.Text(v))
	if err != nil {
		_ = c.Invalid(param, `must be a number of seconds or a text such as "1m30s", not %s`, value.Repr(v))
	}
	return d
}

// Limit is Duration for a time limit, which cannot be zero.
func (c *Call) Limit(param string) time.Duration {
	d := c.Duration(param)
	if d == 0 && !c.absent(param) {
		_ = c.Invalid(param, "must be more than zero")
	}
	return d
}

// ParseDuration reads a number of seconds or a text such as "1m30s".
func ParseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if seconds, numberErr := strconv.ParseFloat(text, 64); numberErr == nil && seconds < math.MaxInt64/1e9 && seconds >= 0 {
		d, err = time.Duration(math.Round(seconds*1e9)), nil
	}
	if err != nil || d < 0 {
		return 0, fmt.Errorf(`%q is not a number of seconds or a duration such as "1m30s"`, text)
	}
	return d, nil
}

// Func returns a callable argument that can be called with so many arguments.
func (c *Call) Func(param string, arguments int) starlark.Callable {
	fn, ok := c.Value(param).(starlark.Callable)
	if !ok {
		c.WrongType(param, "a function (pass it without calling it, or use lambda)", c.Value(param))
	} else if !Accepts(fn, arguments) {
		_ = c.Invalid(param, "must be a function that takes %s", phrase.Count(arguments, "argument"))
	}
	return fn
}

// Accepts reports whether fn can be called with n positional arguments, as far as can be known.
func Accepts(callable starlark.Callable, n int) bool {
	fn, ok := callable.(*starlark.Function)
	if !ok {
		return true
	}
	p := paramsOf(fn)
	needed := func(v starlark.Value) bool { return v == nil }
	return (n <= p.positional || p.rest) && !slices.ContainsFunc(p.defaults[min(n, p.positional):], needed)
}

// Invoke calls one of the script's functions. An error is located already.
func (c *Call) Invoke(fn starlark.Callable, args ...starlark.Value) (starlark.Value, error) {
	v, err := starlark.Call(c.thread.Thread, fn, args, nil)
	return v, c.thread.outcome(err)
}

// Later returns a function that calls fn on a thread of its own, in the world
// that it is given and under that world's context, even after this call has
// returned. As in a test, a result that looks like a forgotten check is an error.
func (c *Call) Later(fn starlark.Callable) func(*world.World, ...starlark.Value) error {
	in, script, origin := c.thread.run.in, c.thread.run.script, slices.Clone(c.thread.stack())
	return func(w *world.World, args ...starlark.Value) error {
		r := &run{in: in, script: script, world: w, origin: origin}
		return r.do(w.Context(), func(t *thread) error {
			v, err := starlark.Call(t.Thread, fn, args, nil)
			if verdict, ok := v.(starlark.Bool); ok {
				return &event.Failure{
					Kind: event.KindError, Message: fmt.Sprintf("%s returned %v, which checks nothing", fn.Name(), verdict),
					Notes: []event.Note{phrase.Hint(returnAdvice)},
				}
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

// Patiently promises that the built-in will return after its context has ended,
// though it may take long, as deferred work can. Until done is called, the script
// is not given up on.
func (c *Call) Patiently() (done func()) {
	c.thread.patient.Add(1)
	return func() { c.thread.patient.Add(-1) }
}
