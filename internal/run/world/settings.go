package world

import (
	"time"

	"github.com/starcheck/starcheck/event"
)

// DefaultTimeout is a case's time limit unless something sets another.
const DefaultTimeout = time.Minute

// Settings are what the worlds of one run have in common. Only Root is needed.
type Settings struct {
	Root         string            // the project root: absolute, without links
	CallerEnv    []string          // the caller's environment; nil means this process's
	Path         []string          // more directories for PATH, from Root; see CheckExpansion
	Env          map[string]string // more variables; see CheckExpansion
	PassEnv      []string          // names or globs of variables taken from the caller
	Timeout      time.Duration     // per case; 0 means DefaultTimeout
	TimeoutScale float64           // multiplies every time limit; 0 means 1
	CaseEnv      []string          // NAME=VALUE, added last and as it is
	Keep         bool              // leave the directories of failed cases
	Update       bool              // the run accepts what differs, so cases should go on past it

	// Confine lets the cases' programs write only in their case's directories, /dev,
	// the caller's $GOCOVERDIR and Writable: paths from Root, in which $ROOT and
	// $CALLER_HOME expand.
	Confine  bool
	Writable []string

	// Shell, with its first arguments, runs the text of sh() and of the build; nil is /bin/sh.
	Shell []string

	// TempDir, if set, is where the run's directories go, however long its path.
	TempDir string
	// LinkedProject says that the project's files are links to elsewhere, and belong to it all the same.
	LinkedProject bool
	// AllowProgram, if set, can forbid any program by returning an error.
	AllowProgram func(path string, args []string) error

	// Partial holds the files of which the run leaves out some cases.
	Partial map[string]bool

	// Report receives each case's steps and warnings, from the case's goroutine.
	Report func(event.Event)
	// Abort cuts deferred work short when it is closed.
	Abort <-chan struct{}
}
