package world

import (
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
)

// This file serves formats whose files expect the surroundings that another runner gives them.

// ReplaceDefaults removes the variables named in unset and sets those in vars. It leaves alone
// each one that the project or the run has asked for.
func (w *World) ReplaceDefaults(vars map[string]string, unset ...string) {
	s := &w.host.settings
	passed := w.host.passed(environment{}) // by a glob too, unless every case has that variable
	asked := func(name string) bool {
		_, inEnv := s.Env[name]
		value, isPassed := passed[name]
		return inEnv || isPassed && value == w.env[name] ||
			slices.ContainsFunc(s.CaseEnv, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	}
	for _, name := range unset {
		if !asked(name) {
			delete(w.env, name)
		}
	}
	for name, value := range vars {
		if !asked(name) {
			w.env[name] = value
		}
	}
}

// Environ returns the case's variables as sorted NAME=VALUE entries.
func (w *World) Environ() []string { return w.env.list() }

// Enter is Chdir for an absolute directory that may lie anywhere.
func (w *World) Enter(dir string) { w.cwd = dir }

// Query is Run for a command that is starcheck's own business, and so is not reported.
func (w *World) Query(cmd Command) (event.Command, error) {
	spec, err := w.spec(cmd)
	if err != nil {
		return event.Command{Text: cmd.shown()}, err
	}
	return runSpec(w.ctx, &w.procs, spec, cmd.shown())
}
