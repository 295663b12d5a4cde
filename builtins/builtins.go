// Package builtins declares the names that every case can use. Each file holds
// one built-in or family: its declaration, its docs and its argument conversion.
package builtins

import (
	"errors"
	"slices"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/store/golden"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/interp"
)

// maxText bounds a file that a script reads, as a command's output is bounded.
const maxText = 256 << 20

// A builtinFunc is the Fn of a built-in.
type builtinFunc = func(*eval.Call) (starlark.Value, error)

// A set is the built-ins of one run, which share its patterns.
type set struct {
	patterns   *match.Library
	sources    sources
	collisions golden.Collisions
}

// Standard returns the built-ins that every case has. patterns adds named
// patterns, and may be nil; the error says that one of them is wrong.
func Standard(patterns map[string]string) (all []interp.Builtin, err error) {
	library, err := match.NewLibrary(patterns)
	if err != nil {
		return nil, err
	}
	s := &set{patterns: library}
	add := func(group string, families ...[]eval.Builtin) {
		for _, b := range slices.Concat(families...) {
			b.Group = group
			all = append(all, interp.Builtin(eval.Adapt(b, func(c *interp.Call) *eval.Call { return (*eval.Call)(c) })))
		}
	}
	add("Commands", s.commands())
	add("Checks", guardStreams(slices.Concat(s.lineChecks(), s.goldenChecks(), s.assertions())))
	add("Go tests", goTests())
	add("Tables and fixtures", tables(), fixtures())
	add("Control", control(), repetition())
	add("Live programs", s.livePrograms(), methodDocs((*program)(nil).methods()))
	add("Shells", s.shells())
	add("HTTP", s.httpServers())
	add("Files", fileWriters(), fileReaders(), s.sources.builtins())
	add("Environment", environment())
	add("Text and data", text(), jsonModule(), s.reModule())
	return all, nil
}

// methodDocs marks the methods of a value, which are listed only for their docs.
func methodDocs(methods []eval.Builtin) []eval.Builtin {
	for i := range methods {
		methods[i].Method = true
	}
	return methods
}

// scope returns the named patterns and the directories that this case's patterns can refer to.
func (s *set) scope(c *eval.Call) match.Scope {
	return match.Scope{Library: s.patterns, Dirs: c.World().Dirs()}
}

// tupleOf converts each item.
func tupleOf[T any](items []T, convert func(T) starlark.Value) starlark.Tuple {
	values := make(starlark.Tuple, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return values
}

func textValue(text string) starlark.Value { return starlark.String(text) }

// failed makes the failure of a check, led by the call's msg argument if it has one.
func failed(c *eval.Call, message string) *event.Failure {
	if msg := c.Optional("msg"); msg != starlark.None {
		message = value.Text(msg) + ": " + message
	}
	return &event.Failure{Kind: event.KindCheck, Message: message}
}

// limited turns an error that says a limit was exceeded into a failure of KindLimit. Other errors stay as they are.
func limited(err error) error {
	_, gaveUp := errors.AsType[*match.LimitError](err)
	if gaveUp || errors.Is(err, fsutil.ErrTooLarge) || errors.Is(err, value.ErrTooDeep) {
		return eval.PastLimit(err.Error())
	}
	return err
}

// engine declares a private built-in that returns the Go functions behind a module of @stdlib. This keeps
// their names out of the globals of scripts.
func engine(module string, functions ...eval.Builtin) eval.Builtin {
	return eval.Builtin{
		Name: "_stdlib_" + module + "_engine", Pure: true,
		Doc: "Returns the functions behind @stdlib//" + module + ".star, which documents them.",
		Fn: func(*eval.Call) (starlark.Value, error) {
			fields := starlark.StringDict{}
			for _, b := range functions {
				fields[b.Name] = eval.Method(b)
			}
			return value.NewStruct("struct", fields), nil
		},
	}
}
