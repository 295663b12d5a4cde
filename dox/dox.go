// Package dox reads the events of "go test -json", and turns the names of Go
// tests into sentences. It starts no process and prints nothing.
package dox

import (
	"fmt"
	"strings"
	"time"

	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A Status says how a test or a package ended.
type Status string

// The statuses. What never ended has failed.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip"
)

// A Test is every run of one test, subtest, example, fuzz seed or benchmark.
type Test struct {
	Name       string
	Sentence   string
	Status     Status        // Fail if any run failed, else Pass if any passed
	Elapsed    time.Duration // of all its runs together
	Runs       int
	Failures   []Failure // the runs that failed
	Unfinished bool      // a run had no result, as after a crash or a time-out
}

// A Failure is one failed run of a test.
type Failure struct {
	Run    int    // counted from 1
	Output string // without lines such as "=== RUN" and "--- FAIL"
}

// Output joins the output of the failed runs.
func (t Test) Output() string {
	var all strings.Builder
	for _, f := range t.Failures {
		all.WriteString(f.Output)
	}
	return all.String()
}

// A Package is the outcome of one package's tests.
type Package struct {
	Name   string // the import path
	Status Status
	Tests  []Test // sorted by sentence
	// Problem says what went wrong outside the tests, such as "the package failed
	// to build". It is empty if the failed tests explain the failure.
	Problem string
	Output  string // the evidence for Problem
	// Results holds the lines that -bench, -cover and -list asked for.
	Results string
}

// A Summary counts what a stream held. A test counts once, however often it ran.
type Summary struct {
	Packages                int
	Passed, Failed, Skipped int // tests
	Measured, Listed        int // results of benchmarks, and names from -list
	Broken                  int // packages that failed without a failed test
	Unfinished              int // packages with no result
	DamagedLine             int // the first line with only part of an event, or 0
	ExitStatus              int // go's own, for whoever ran it to fill in
}

// OK reports whether nothing went wrong, and a test passed, a benchmark ran or -list found a name.
func (s Summary) OK() bool { return s.Problem() == "" }

// Problem says why the run is not a success, or is empty.
func (s Summary) Problem() string {
	var problems []string
	if s.Failed > 0 {
		problems = append(problems, phrase.Count(s.Failed, "test")+" failed")
	}
	if s.Broken > 0 {
		problems = append(problems, phrase.Count(s.Broken, "package")+" failed")
	}
	if s.Unfinished > 0 {
		problems = append(problems, "the events of "+phrase.Count(s.Unfinished, "package")+" were cut short")
	}
	if s.DamagedLine > 0 {
		problems = append(problems, fmt.Sprintf("line %d is not a whole event", s.DamagedLine))
	}
	switch {
	case len(problems) > 0:
		return strings.Join(problems, "; ")
	case s.ExitStatus != 0:
		return fmt.Sprintf("go exited with status %d", s.ExitStatus)
	case s.Passed > 0 || s.Measured > 0 || s.Listed > 0:
		return ""
	case s.Skipped > 0:
		return "every test was skipped"
	case s.Packages > 0:
		return "no test ran"
	}
	return "there were no events from go test -json"
}
