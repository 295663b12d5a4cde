// Package world is what a built-in or a Go function sees of the case that it runs in: its
// directories, environment, commands and checks.
package world

import (
	"context"
	"time"

	"github.com/starcheck/starcheck/event"
	inner "github.com/starcheck/starcheck/internal/run/world"
)

// A World is what one case has. It belongs to the goroutine that runs the case.
type World state

type state = inner.World

func (w *World) state() *state { return (*state)(w) }

// Skip is the error that ends a case as skipped. Its text is the reason.
type Skip string

func (s Skip) Error() string { return string(s) }

// Unwrap gives the form in which the runner knows a skip.
func (s Skip) Unwrap() error { return inner.Skip(s) }

// Case names the case.
func (w *World) Case() event.Case { return w.state().Case() }

// Context ends when the case must: at its time limit, or when the run stops. A
// function that blocks watches it, and then returns its [Cause].
func (w *World) Context() context.Context { return w.state().Context() }

// Cause returns why ctx ended, or nil.
func Cause(ctx context.Context) error { return inner.Cause(ctx) }

// Sleep waits for d, or returns why the case must end first.
func (w *World) Sleep(d time.Duration) error { return w.state().Sleep(d) }

// Checked reports a check that held, in words such as "stdout matches 3 lines".
func (w *World) Checked(what string) { w.state().Checked(what) }

// Print reports a line, which -v and a failure show.
func (w *World) Print(text string) { w.state().Print(text) }

// Defer adds work for the case's end, however that comes. The last added runs first.
func (w *World) Defer(work func() error) { w.state().Defer(work) }

// Root is the absolute path of the project root.
func (w *World) Root() string { return w.state().Root() }

// Dirs maps WORK, HOME, TMPDIR, ROOT and BIN to their paths. Callers must not change it.
func (w *World) Dirs() map[string]string { return w.state().Dirs() }

// Abs joins path to the case's current directory, unless it is absolute.
func (w *World) Abs(path string) string { return w.state().Abs(path) }

// Chdir changes the case's current directory.
func (w *World) Chdir(path string) error { return w.state().Chdir(path) }

// Readable returns the real path of path, which need not exist, if the sandbox lets a script read there.
func (w *World) Readable(path string) (string, error) { return w.state().Readable(path) }

// Writable returns the real path of path, which need not exist, if the sandbox lets a script write there.
func (w *World) Writable(path string) (string, error) { return w.state().Writable(path) }

// LookupEnv returns a variable of the case's environment.
func (w *World) LookupEnv(name string) (string, bool) { return w.state().LookupEnv(name) }

// Setenv sets a variable for the commands that follow.
func (w *World) Setenv(name, value string) error { return w.state().Setenv(name, value) }

// Unsetenv removes a variable for the commands that follow.
func (w *World) Unsetenv(name string) { w.state().Unsetenv(name) }

// LookPath finds a program on the case's PATH.
func (w *World) LookPath(name string) (string, error) { return w.state().LookPath(name) }

// A Command says what to run. Only Args is needed.
type Command struct {
	Args    []string          // the program, looked up on the command's PATH, and its arguments
	Text    string            // how reports show it; by default Args, quoted
	Dir     string            // from the case's current directory
	Env     map[string]string // variables to add
	Unset   []string          // variables to remove
	Stdin   string
	Merge   bool          // send stderr into stdout
	Timeout time.Duration // 0 leaves only the case's limit
}

// Shell is the command that runs script in plain /bin/sh -e, with args as $1 and on.
func Shell(script string, args ...string) Command {
	cmd := inner.Shell(script, args...)
	return Command{Args: cmd.Args, Text: cmd.Text}
}

// Run runs a command to its end and reports it as a step. How it exited is the caller's
// to judge. The error says that it could not start or had to be stopped.
func (w *World) Run(c Command) (event.Command, error) {
	return w.state().Run(inner.Command{
		Args: c.Args, Text: c.Text, Dir: c.Dir, Env: c.Env, Unset: c.Unset,
		Stdin: c.Stdin, Merge: c.Merge, Timeout: c.Timeout,
	})
}
