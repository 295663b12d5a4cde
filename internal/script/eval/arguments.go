package eval

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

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

// Optional is Value for a parameter that the built-in may not have, which is then None.
func (c *Call) Optional(param string) starlark.Value {
	if i := slices.Index(c.params.names, param); i >= 0 {
		return c.args[i]
	}
	return starlark.None
}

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
	if value.IsText(v) {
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
		if value.IsText(item) {
			texts[i] = value.Text(item)
		} else {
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
type Entry = struct {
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

// TextMap returns a dict of texts.
func (c *Call) TextMap(param string) map[string]string {
	texts := map[string]string{}
	for _, entry := range c.Entries(param) {
		texts[entry.Key] = c.TextOf(param, entry.Value)
	}
	return texts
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

// Limit is Duration for a time limit, which cannot be zero. One named timeout follows --timeout-scale.
func (c *Call) Limit(param string) time.Duration {
	d := c.Duration(param)
	if d == 0 && !c.absent(param) {
		_ = c.Invalid(param, "must be more than zero")
	}
	if param == "timeout" && c.World() != nil {
		return c.World().Scaled(d)
	}
	return d
}

// ParseDuration reads a number of seconds or a text such as "1m30s".
func ParseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	seconds, numberErr := strconv.ParseFloat(text, 64)
	if numberErr == nil && seconds < math.MaxInt64/1e9 && seconds >= 0 {
		d, err = time.Duration(math.Round(seconds*1e9)), nil
	}
	if err != nil || d < 0 {
		return 0, fmt.Errorf(`%q is not a number of seconds or a duration such as "1m30s"`, text)
	}
	return d, nil
}

// Func returns a callable argument that accepts the given number of positional arguments.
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
