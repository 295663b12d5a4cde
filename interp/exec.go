// Package interp declares built-ins for scripts, and runs a script that is in memory.
package interp

import (
	"context"
	"io/fs"
	"os"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format/star"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

// Options say what a script can use.
type Options struct {
	Root     string    // the project that the script may read and load from; "" gives it none
	Builtins []Builtin // a later one replaces an earlier one of the same name

	// Libraries maps a name to the files that load("@name//file.star") finds,
	// unless the project's own directory of that name has the file. "stdlib" is always there.
	Libraries map[string]fs.FS

	Env      []string       // the caller's environment, whose PATH cases get; nil is this process's
	CaseEnv  []string       // variables to add to every case, as NAME=VALUE
	Timeout  time.Duration  // of each case; 0 is a minute
	Reporter event.Reporter // if set, it receives the run's events

	// AllowProgram, if set, can forbid any program by returning an error.
	AllowProgram func(path string, args []string) error
}

// Exec runs the cases of a script that is in memory, one after another, and returns how each ended, also if ctx
// ends first. name places it under o.Root. A failed case is a result; a script that does not compile is an error.
func Exec(ctx context.Context, o Options, name, source string) (ends []event.CaseEnd, err error) {
	if o.Root == "" {
		empty, err := proc.NewTempDir(os.TempDir(), "sc")
		if err != nil {
			return nil, err
		}
		defer func() { _ = empty.Remove() }() // only a program that wrote there could prevent it
		o.Root = empty.Path
	}
	if o.Root, err = fsutil.Real(o.Root); err != nil {
		return nil, err
	}
	options := eval.Options{Root: o.Root, Libraries: o.Libraries}
	for _, b := range o.Builtins {
		options.Builtins = append(options.Builtins, eval.Adapt(eval.Spec[Call](b), func(c *call) *Call { return (*Call)(c) }))
	}
	if err := eval.CheckDeclared(options.Builtins); err != nil {
		return nil, err
	}
	script, err := eval.New(options).Compile(name, source)
	if err != nil {
		return nil, err
	}
	session, err := runner.New(plan.Of(o.Root, name, star.Cases(script)), runner.Options{
		Jobs:  1,
		World: world.Settings{CallerEnv: o.Env, CaseEnv: o.CaseEnv, Timeout: o.Timeout, AllowProgram: o.AllowProgram},
	})
	if err != nil {
		return nil, err
	}
	_, err = session.Run(ctx, event.ReporterFunc(func(e event.Event) error {
		if end, ok := e.(event.CaseEnd); ok {
			ends = append(ends, end)
		}
		if o.Reporter != nil {
			return o.Reporter.Report(e)
		}
		return nil
	}))
	return ends, err
}
