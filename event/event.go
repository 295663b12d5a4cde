// Package event defines the events of a run, as plain data. One stream
// of these events feeds every report.
//
// Texts are whole and raw: they may be huge, and hold control or invalid bytes.
// Whoever shows or stores one cuts and escapes it. Files are named by their
// slash-separated path from the project root.
package event

import "time"

// An Event is one of the types in this file, by value.
type Event interface{ event() }

// A Reporter receives the events of a run, one call at a time. The first is
// RunStart and the last is RunEnd. An error stops the run.
type Reporter interface {
	Report(Event) error
}

// ReporterFunc lets a function serve as a Reporter.
type ReporterFunc func(Event) error

// Report calls f.
func (f ReporterFunc) Report(e Event) error { return f(e) }

// A Case names one case, or a table whose rows are not known yet.
type Case struct {
	ID   string // File, then "::" and Name, then "/" and Row
	File string
	Name string // the test_ name; empty when the whole file is the case
	Row  string // empty outside a table
}

// WithRow returns the case for one row of the table c.
func (c Case) WithRow(row string) Case {
	c.ID, c.Row = c.ID+"/"+row, row
	return c
}

// RunStart opens the stream.
type RunStart struct {
	Time time.Time
	Root string // the absolute path of the project root
	Jobs int
	Seed *uint64 // of the order in which cases start, if that is shuffled
	// Plan lists the selected cases in the order in which to show them. Each
	// gets exactly one CaseEnd, or a Table and then a CaseEnd for each row.
	Plan []Case
}

// BuildStart announces one of the suite's build commands.
type BuildStart struct {
	Script string
}

// BuildEnd follows a BuildStart. After a failed build no case runs.
type BuildEnd struct {
	Command Command
	Failure *Failure // nil if it succeeded
}

// Table replaces the entry ID of the plan with its rows.
type Table struct {
	ID   string
	Rows []Case
}

// CaseStart says that a case is running. A case that is never reached has none.
type CaseStart struct {
	Case
	Time time.Time // zero in a run recorded by 0.1.0
}

// A Step is something that a running case did. Exactly one of Command, Check
// and Print is set.
type Step struct {
	ID      string
	Pos     Position
	Command *Command // a command that has ended
	Check   string   // a check that held, such as "stdout matches 3 lines"
	Print   string   // what the script printed, with its final newline
}

// CaseEnd gives a case's verdict.
type CaseEnd struct {
	Case
	Verdict  Verdict
	Duration time.Duration
	// Reason says why the case was skipped, was cut off, or was expected to fail.
	Reason string
	// Failures is not empty when the verdict is Fail or Unclassified.
	Failures []Failure
	// Retried holds the first failure of each earlier attempt, and Flaky says that
	// the case passed after them.
	Retried []Failure
	Flaky   bool
	// Golden lists the case's golden values, those that matched too.
	Golden []Golden
	// Kept is the absolute path of the case's directories, if they were left.
	Kept string
	// Time is when its last attempt ended. It is zero if CaseStart has none, or there was no CaseStart.
	Time time.Time
	// Tags are the case's own and its file's.
	Tags []string
}

// A Golden is a value that a case compared with a file.
type Golden struct {
	File   string
	Exists bool
	Old    string // the file's content then, or after an update that wrote it
	New    string // the actual value
}

// A Notice is an error or warning that belongs to no case.
type Notice struct {
	Text    string
	Warning bool // true if it does not change the outcome of the run
}

// RunEnd closes the stream.
type RunEnd struct {
	Counts   Counts
	Duration time.Duration
	Stopped  string   // why the run ended early, such as "interrupted by SIGINT"
	Updated  []string // the files that an update wrote, sorted
}

func (RunStart) event()   {}
func (BuildStart) event() {}
func (BuildEnd) event()   {}
func (Table) event()      {}
func (CaseStart) event()  {}
func (Step) event()       {}
func (CaseEnd) event()    {}
func (Notice) event()     {}
func (RunEnd) event()     {}
