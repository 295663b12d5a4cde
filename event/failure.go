package event

import (
	"fmt"
	"time"
)

// A Kind says what sort of thing went wrong.
type Kind string

// The kinds of failure.
const (
	KindCheck   Kind = "check"   // a check did not hold
	KindStatus  Kind = "status"  // a command ended in a way that was not expected
	KindCrash   Kind = "crash"   // a command crashed, by a signal or with a runtime's report
	KindNew     Kind = "new"     // a golden value has no file yet
	KindTimeout Kind = "timeout" // a command or a case ran out of time
	KindLimit   Kind = "limit"   // a stated limit was passed
	KindError   Kind = "error"   // the script or its surroundings are wrong
)

// A Position is a place in a file. Line and Col count from 1, Col in runes;
// either is 0 when unknown.
type Position struct {
	File string
	Line int
	Col  int
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Col == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col)
}

// A Failure is one thing that went wrong, with its evidence. Only Kind and
// Message are always set.
type Failure struct {
	Kind    Kind
	Message string // a headline that stands alone
	Pos     Position
	Source  string  // the line at Pos, without its line end
	Width   int     // how many runes of Source are at fault, from Pos.Col
	Trace   []Frame // other places that matter, innermost first
	Diff    Diff
	Command *Command // the command whose outcome or output is at fault
	// Stream is "stdout" or "stderr" if Diff already shows that stream of Command.
	Stream string
	// From says where a checked value came from, if it is known not to be Command's output.
	From Provenance
	// Actual is the whole text that Diff may show only in part, if that is not Stream. JSON leaves it out.
	Actual string
	Notes  []Note
	// Golden is the File of the case's Golden value that this is about, if any.
	Golden string
	// Acceptable says that an update would make the actual value the expected one.
	Acceptable bool
}

// A Provenance is the origin of a checked value that no command gave.
type Provenance string

// The provenances.
const (
	// FromEffects is something that commands may have changed, such as a file.
	// The failure's Command is then nil, or only the last that ran before it was read.
	FromEffects Provenance = "effects"
	// FromScript is the script itself, so that no command bears on the failure.
	FromScript Provenance = "script"
)

// Error gives the place and the headline, so that a *Failure can travel as an error.
func (f *Failure) Error() string {
	if f.Pos.File == "" {
		return f.Message
	}
	return f.Pos.String() + ": " + f.Message
}

// A Frame is a further place behind a failure.
type Frame struct {
	Label string // such as "called from" or "inside check_json"
	Pos   Position
}

// A Note is a labelled fact or piece of advice, such as "hint" or "PATH". Its
// text may have several lines.
type Note struct {
	Label  string
	Text   string
	IsFile bool // Text is a file's path from the root
	// Colored is set if Text shows a terminal's screen that has colours or attributes.
	// It is the same note with them, as SGR escape sequences.
	Colored string
}

// A Command is a program's run.
type Command struct {
	Text     string // as one would type it into a shell
	Stdout   string
	Stderr   string
	Status   int    // the exit status; 128+N after signal N
	Signal   string // the signal that ended it, such as "SIGSEGV"
	Stopped  string // why starcheck ended it, such as "timed out after 1s"
	Duration time.Duration
}
