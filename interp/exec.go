// Package interp declares built-ins for scripts, and runs a script that is in memory.
package interp

import (
	"context"
	"io/fs"
	"path/filepath"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format/star"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// Options say what a script can use.
type Options struct {
	Root     string    // the project root; "" is the current directory
	Builtins []Builtin // a later one replaces an earlier one of the same name

	// Libraries maps a name to the files that load("@name//file.star") finds,
	// unless the project's own directory of that name has the file. "stdlib" is always there.
	Libraries map[string]fs.FS

	// AllowProgram, if set, can forbid any program by returning an error.
	AllowProgram func(path string, args []string) error
}

// Exec runs the cases of a script that is in memory, one after another, and returns how each ended.
// name places it under o.Root. A failed case is a result; a script that does not compile is an error.
func Exec(ctx context.Context, o Options, name, source string) (ends []event.CaseEnd, err error) {
	if o.Root, err = filepath.Abs(o.Root); err != nil {
		return nil, err
	}
	if o.Root, err = filepath.EvalSymlinks(o.Root); err != nil {
		return nil, err
	}
	options := eval.Options{Root: o.Root, Libraries: o.Libraries}
	for _, b := range o.Builtins {
		options.Builtins = append(options.Builtins, eval.Adapt(eval.Spec[Call](b), func(c *call) *Call { return (*Call)(c) }))
	}
	script, err := eval.New(options).Compile(name, source)
	if err != nil {
		return nil, err
	}
	session, err := runner.New(plan.Of(o.Root, name, star.Cases(script)), runner.Options{
		Jobs: 1, World: world.Settings{AllowProgram: o.AllowProgram},
	})
	if err != nil {
		return nil, err
	}
	_, err = session.Run(ctx, event.ReporterFunc(func(e event.Event) error {
		if end, ok := e.(event.CaseEnd); ok {
			ends = append(ends, end)
		}
		return nil
	}))
	return ends, err
}
