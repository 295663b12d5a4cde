package testscript

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// custom holds a project's own commands and conditions.
type custom struct{ commands, conditions map[string]*function }

// A function is a Starlark function from starcheck.star.
type function struct {
	callable starlark.Callable
	call     func(*world.World, ...starlark.Value) (starlark.Value, error)
}

// A result is the Starlark value of a command that has ended.
type result interface{ Command() event.Command }

func readCustom(c *eval.Call) custom {
	if c == nil {
		return custom{}
	}
	return custom{
		commands: readFunctions(c, "commands", func(name string) bool { return commands()[name].run != nil }),
		conditions: readFunctions(c, "conditions", func(name string) bool {
			return name == "exec" || name != "net" && slices.Contains(plainConditions(), name)
		}),
	}
}

func readFunctions(c *eval.Call, param string, isTaken func(name string) bool) map[string]*function {
	functions := map[string]*function{}
	for _, entry := range c.Entries(param) {
		switch fn, ok := entry.Value.(starlark.Callable); {
		case !ok:
			c.WrongType(param, "a dict of functions", entry.Value)
		case entry.Key == "" || strings.ContainsAny(entry.Key, wordEnds) || strings.ContainsAny(entry.Key[:1], "!["):
			_ = c.Invalid(param, "has the name %q, which is not a plain word", entry.Key)
		case isTaken(entry.Key):
			_ = c.Invalid(param, "has the name %q, which is one of testscript's own", entry.Key)
		default:
			functions[entry.Key] = &function{fn, c.Detach(fn)}
		}
	}
	return functions
}

func (f *function) invoke(w *world.World, name string, args []string) (starlark.Value, error) {
	if !eval.Accepts(f.callable, len(args)) {
		return nil, fmt.Errorf("the function for %s does not take %s", name, phrase.Count(len(args), "argument"))
	}
	values := make([]starlark.Value, len(args))
	for i, arg := range args {
		values[i] = starlark.String(arg)
	}
	return f.call(w, values...)
}

func (s *state) askCustom(name string, args ...string) (bool, error) {
	v, err := s.conditions[name].invoke(s.w, "["+name+"]", args)
	answer, ok := v.(starlark.Bool)
	if err == nil && !ok {
		err = fmt.Errorf("the function for [%s] returned %s, want True or False", name, v.Type())
	}
	return bool(answer), err
}

// runCustom runs a project's command. Under "!", a check or a status must fail in it.
func (s *state) runCustom(f *function, c call) (err error) {
	try := func() error {
		v, err := f.invoke(s.w, c.name, c.args)
		if s.w.At(s.at.Position()); err != nil {
			return err
		}
		return s.takeReturned(c.name, v)
	}
	if !c.negated {
		err = try()
	} else if err = s.w.Attempt(try); err == nil {
		err = failed("%s succeeded, but ! wants it to fail", c.name)
	} else if failure, ok := world.Expectable(err); ok {
		if s.output, err = (output{}), nil; failure.Command != nil {
			s.output = outputOf(failure.Command)
		}
	}
	if err == nil {
		s.w.Checked(s.text())
	}
	return err
}

// takeReturned turns the value that a command's function returned into the output, or into a failure.
func (s *state) takeReturned(name string, v starlark.Value) error {
	switch v := v.(type) {
	case starlark.NoneType:
	case starlark.Bool:
		if !v {
			return failed("%s returned False", name)
		}
	case starlark.String, starlark.Bytes:
		s.output = output{stdout: value.Text(v)}
	case result:
		s.output = outputOf(new(v.Command()))
		return checkStatus(s.output.command, false)
	default:
		return fmt.Errorf("the function for %s returned %s, want a result, a text, True, False or None", name, v.Type())
	}
	return nil
}
