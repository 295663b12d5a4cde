// Package format is the seam between the kinds of test file and the planner. A format says
// which paths it claims and which cases a file holds. Selection, worlds, limits, reports,
// history and updates are the same for all.
package format

import (
	"context"
	"io/fs"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/shell"
)

// A Format reads one kind of test file. Its methods may be called concurrently.
type Format interface {
	// Claim returns the absolute path of the file or directory that holds the cases at
	// path, or "" if path is not in this format. Nothing below a claimed directory is searched.
	Claim(path Path) string

	// Cases returns the cases of a claimed file, in the order written, and runs nothing.
	// An error makes the file one case, which fails.
	Cases(file File) ([]Case, error)
}

// A Commanded format has a subcommand, under which it claims more paths than in a plain run.
type Commanded interface {
	// ForCommand returns the format for its subcommand, and a description of what that claims.
	ForCommand() (f Format, claims string)
}

// A Path is a file or directory that the planner is visiting.
type Path struct {
	Abs     string
	Named   bool // the user named it; otherwise a search found it
	InNamed bool // it is an entry of a directory that the user named
	IsDir   bool
	Entries []fs.DirEntry // of a directory
	Warn    func(text string)
}

// A File is a claimed path.
type File struct {
	Name  string // from the project root
	Abs   string
	Given string // the path that the user wrote: this one, or a directory above it
}

// A Case is a test, or a table of them.
type Case struct {
	Name string // "" if the file is one case
	Tags []string

	// Run runs the case, or one of its rows, in a fresh world. It returns nil, a world.Skip,
	// a *event.Failure or several joined, or the cause of the world's context.
	Run func(w *world.World, row string) error

	// Prepare, unless it is nil, lays out the fresh world before the project's set-up runs in it.
	Prepare func(w *world.World) error

	// Rows, unless it is nil, lists a table's rows, for which it gets a world of its own.
	// It returns none if the case turns out to be no table.
	Rows func(w *world.World) ([]string, error)

	// KnownRows, unless it is nil, is Rows without a world or effects. It says whether it could tell.
	KnownRows func(ctx context.Context) (rows []string, known bool)

	// Locate, unless it is nil, points a failure at where the case is written.
	Locate func(*event.Failure)
}

// Whole returns the cases of a file that is one case.
func Whole(run func(*world.World) error) []Case {
	return []Case{{Run: func(w *world.World, _ string) error { return run(w) }}}
}

// A Definition is a format's entry in the list of formats.
type Definition struct {
	Name   string
	Claims string // describes what it claims, as in "a .star file"

	// Listed says that a search finds only the files that suite() lists, as globs for the parameter Name.
	Listed bool
	// Params declares further parameters of suite(), and Doc has a line for each, and for Name if Listed.
	Params, Doc string

	// New makes the format for one project. args is the call of suite(), or nil without one.
	New func(p *Project, args *eval.Call) Format
}

// A Project is what formats know of the project. It is complete once a format's methods are called.
type Project struct {
	Root        string
	Linked      bool // as world.Settings.LinkedProject
	Short       bool // the run asks for short tests, as go test -short does
	Patterns    map[string]string
	Interpreter *eval.Interpreter
	LookupEnv   func(name string) (string, bool) // in the caller's environment
	Build       Build                            // a format with a configuration file of its own may set it
}

// A Build is the shell text that runs once before any case.
type Build struct {
	Scripts []string
	Pos     event.Position // where they are written

	// Programs maps names in $BIN to the files that take their place once the scripts have run.
	Programs map[string]string

	// Places has, for each script where that is known, the source position of each of its sites.
	Places []map[shell.Site]event.Failure
}
