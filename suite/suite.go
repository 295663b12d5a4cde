// Package suite finds cases, schedules them and runs them.
package suite

import (
	"context"
	"io/fs"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/interp"
	"github.com/starcheck/starcheck/world"
)

// Config says how to run. Its zero value runs every case, and reports nothing.
type Config struct {
	Dir     string   // where relative paths start; "" is the current directory
	Env     []string // the caller's environment; nil is this process's
	CaseEnv []string // variables to add to every case, as NAME=VALUE

	Run  string // only cases whose id matches this regular expression
	Skip string // no cases whose id matches this one

	Tags  []string // only cases with each of these tags, and without each that follows a "!"
	Shard Shard    // only this part of those

	First        []event.Case  // start these cases before the others, and report them first
	Shuffle      *uint64       // start cases in the order that this seed gives
	Retries      int           // how many more times a failed case is tried
	Jobs         int           // how many cases run at once; 0 is the CPUs, and up to four times that while they are idle
	Timeout      time.Duration // per case, in place of the project's setting
	TimeoutScale float64       // multiplies every time limit; 0 means 1
	FailOnSkip   bool          // a skipped case fails
	FailFast     bool          // stop at the first failed case
	Update       bool          // write the golden files and expectations of cases that otherwise pass
	Keep         bool          // leave the directories of failed cases

	// Confine lets the cases' programs write only in their case's directories, /dev and
	// Writable. Where the system can't do that, it is an error. Both add to the project's settings.
	Confine  bool
	Writable []string // from the project root; $ROOT and $CALLER_HOME expand

	// History records the run under .starcheck in the project root, or where the
	// caller's STARCHECK_DIR says, and starts the slowest cases first.
	History      bool
	Failed       bool // only cases that last failed, were cut off or were not reached
	Unclassified bool // only cases that are unclassified; with Failed, those too

	Builtins  []interp.Builtin // besides the standard ones, which they can replace
	Libraries map[string]fs.FS // the modules of load("@name//file.star"), by name
	Reporters []event.Reporter

	// Setup, if set, runs first in every case, before the project's own set-up. It returns what a Func's Run does.
	Setup func(*world.World) error

	// AllowProgram, if set, is asked before any program starts, the build's shell
	// too, with its absolute path and its argv. An error forbids it and fails the case.
	AllowProgram func(path string, args []string) error

	// Abort, when closed, cuts short the deferred functions that a cancelled run still waits for.
	Abort <-chan struct{}
}

// A Shard is part Index, from 1, of Count parts of the selected cases. Its zero value is all of them.
type Shard = struct{ Index, Count int }

// Result is what came of a run.
type Result struct {
	event.Counts
	Updated []string // the files written, from the project root
}

// OK reports whether some case passed, and every other one was skipped.
func (r Result) OK() bool { return r.Pass > 0 && r.Pass+r.Skip == r.Total() }

// ErrReported is in an error whose cause the reporters have been told already.
var ErrReported = runner.ErrReported

// ErrNothingToRerun is in the error of a run for which Failed or Unclassified selects no case.
var ErrNothingToRerun = plan.ErrNothingToRerun

// Run runs the cases under paths, which may be ids too; with none, the
// project's own. A failed case is a result. An error says that the run could not
// happen as asked: a bad path or configuration (a *event.Failure if it has a
// place), a failed build, no case selected, a report or update that could not be
// written, or the end of ctx.
func Run(ctx context.Context, cfg Config, paths ...string) (Result, error) {
	result, err := project.Run(ctx, project.Config(cfg), project.Selection{Paths: paths})
	return Result(result), err
}
