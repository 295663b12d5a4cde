// Package report has the reporters of the starcheck command, for Config.Reporters.
package report

import (
	"io"

	"github.com/starcheck/starcheck/event"
	inner "github.com/starcheck/starcheck/internal/report"
)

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

// NewText returns the report for people.
func NewText(w io.Writer, o TextOptions) event.Reporter {
	return inner.NewText(w, inner.TextOptions(o))
}

// NewGitHub is NewText with annotations for GitHub Actions, whose paths start at workspace.
func NewGitHub(w io.Writer, o TextOptions, workspace string) event.Reporter {
	return inner.NewGitHub(w, inner.TextOptions(o), workspace)
}

// NewJSON returns a reporter that writes each event as a line of JSON.
func NewJSON(w io.Writer) event.Reporter { return inner.NewJSON(w) }

// NewTAP returns a reporter that writes TAP version 13.
func NewTAP(w io.Writer, o TextOptions) event.Reporter { return inner.NewTAP(w, inner.TextOptions(o)) }

// NewJUnit returns a reporter that writes JUnit XML when the run ends.
func NewJUnit(w io.Writer, o TextOptions) event.Reporter {
	return inner.NewJUnit(w, inner.TextOptions(o))
}

// NewHTML returns a reporter that writes one self-contained page when the run ends.
// It does not read the history, so the page has no strips of earlier verdicts.
func NewHTML(w io.Writer, o TextOptions) event.Reporter {
	return inner.NewHTML(w, inner.TextOptions(o), nil)
}

// FormatFailure gives one failure with its evidence, as the text report shows it.
func FormatFailure(f event.Failure, o TextOptions) string {
	return inner.FormatFailure(f, inner.TextOptions(o))
}
