// Package report turns the events of a run into reports.
package report

import "github.com/starcheck/starcheck/event"

// TextOptions shapes the text report. The zero value gives the default report,
// without escape codes.
type TextOptions struct {
	Verbose bool // show every command, check and print
	Quiet   bool // show only failures, notices and the summary; wins over Verbose
	Color   bool
	// Progress says that the writer is a terminal, on which to keep a live
	// progress line.
	Progress bool
	// Width gives the terminal's columns, for the progress line. It may be nil,
	// and is called from another goroutine.
	Width func() int
	// Dir is the user's current directory, as an absolute path. Files and ids
	// are shown so that they work from there. Empty means the project root.
	Dir string
	// Rerun, if not nil, gives the two commands that end a case's recap; an empty
	// one is left out. The target is the case's id as seen from Dir, unquoted.
	Rerun func(c event.Case, target string) (rerun, accept string)
	// HuntFlags are added to the starcheck repeat command that is suggested for a flaky case.
	HuntFlags []string
}
