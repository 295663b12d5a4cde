// Package builtins declares the names that every case can use. Each file holds
// one built-in or family: its declaration, its docs and its argument conversion.
package builtins

import (
	"errors"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/fsutil"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/value"
	"github.com/starcheck/starcheck/interp"
)

// maxText bounds a file that a script reads, as a command's output is bounded.
const maxText = 256 << 20

// A Group is a family of built-ins, as the reference lists them.
type Group struct {
	Title    string
	Builtins []interp.Builtin
	Methods  []interp.Builtin // of the values that they return, for their docs
}

// A set is the built-ins of one run, which share its patterns.
type set struct {
	patterns *match.Library
	sources  sources
}

// Groups returns the standard built-ins by family. patterns adds named
// patterns, and may be nil; the error says that one of them is wrong.
func Groups(patterns map[string]string) ([]Group, error) {
	library, err := match.NewLibrary(patterns)
	if err != nil {
		return nil, err
	}
	s := &set{patterns: library}
	return []Group{
		{Title: "Commands", Builtins: s.commands()},
		{Title: "Checks", Builtins: guardStreams(slices.Concat(s.lineChecks(), s.goldenChecks(), s.assertions()))},
		{Title: "Go tests", Builtins: goTests()},
		{Title: "Control", Builtins: slices.Concat(control(), repetition())},
		{Title: "Live programs", Builtins: s.livePrograms(), Methods: (*program)(nil).methods()},
		{Title: "Files", Builtins: slices.Concat(fileWriters(), fileReaders(), s.sources.builtins())},
		{Title: "Environment", Builtins: environment()},
		{Title: "Text and data", Builtins: slices.Concat(text(), jsonModule(), s.reModule())},
	}, nil
}

// Standard returns the built-ins of Groups as one list.
func Standard(patterns map[string]string) ([]interp.Builtin, error) {
	groups, err := Groups(patterns)
	var all []interp.Builtin
	for _, group := range groups {
		all = append(all, group.Builtins...)
	}
	return all, err
}

// scope gives the names in this case's patterns their meaning.
func (s *set) scope(c *interp.Call) match.Scope {
	return match.Scope{Library: s.patterns, Dirs: c.World().Dirs()}
}

// failed makes the failure of a check, led by the call's msg argument if it has one.
func failed(c *interp.Call, message string) *event.Failure {
	if c.Given("msg") {
		message = value.Text(c.Value("msg")) + ": " + message
	}
	return &event.Failure{Kind: event.KindCheck, Message: message}
}

// limited marks an engine's refusal at one of its limits as that kind of failure.
func limited(err error) error {
	_, gaveUp := errors.AsType[*match.LimitError](err)
	if gaveUp || errors.Is(err, fsutil.ErrTooLarge) || errors.Is(err, value.ErrTooDeep) {
		return &event.Failure{Kind: event.KindLimit, Message: err.Error()}
	}
	return err
}
