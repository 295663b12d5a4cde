// Package match compares output with expected lines that may hold patterns,
// and explains the difference.
package match

import "github.com/starcheck/starcheck/event"

// A Scope gives the names in patterns their meaning.
type Scope struct {
	Library *Library
	Dirs    map[string]string // WORK, HOME, TMPDIR, ROOT and BIN
	Vars    map[string]string // literal texts; they hide directories and named patterns
}

// A Mode says how expected lines must correspond to the lines that came.
type Mode string

// The modes.
const (
	Exact     Mode = "exact"     // whole lines, one to one, in order
	Ordered   Mode = "ordered"   // whole lines, in order, among others
	Unordered Mode = "unordered" // whole lines, one to one, in any order
	Contains  Mode = "contains"  // each matches part of some line
	Absent    Mode = "absent"    // none matches part of any line
)

// Modes returns the names of the modes.
func Modes() []string {
	return []string{string(Exact), string(Ordered), string(Unordered), string(Contains), string(Absent)}
}

// Options adjust a check.
type Options struct {
	Mode   Mode // "" is Exact
	Strict bool // blank lines, all edge whitespace and the final newline count
	Window int  // for Ordered: how far a line may be from the one before; 0 is no limit
}

// An Expectation is the expected lines as the user gave them. In a strict
// check Text goes through Dedent, and each of Lines ends in a newline.
type Expectation struct {
	Text   string
	Lines  []string
	IsList bool
}

// An Outcome is the verdict of a check.
type Outcome struct {
	Captures map[string]string
	Lines    int       // the expected lines that count: not "...", nor ignored blank ones
	Mismatch *Mismatch // nil if the expectation holds
}

// A Mismatch explains why an expectation does not hold.
type Mismatch struct {
	// Message follows a subject such as "stdout" and a space.
	Message string
	// Index is the expected line at fault, or nearest to the fault: an index into
	// Lines, or into Text split at "\n". It is -1 if there is none.
	Index int
	Diff  event.Diff
	Notes []event.Note
}

// A PatternError is a fault in the expectation itself.
type PatternError struct {
	Index          int // as in Mismatch; 0 from Compile
	Offset, Length int // bytes within that line as given
	Message        string
}

func (e *PatternError) Error() string { return e.Message }

// A LimitError says that a check gave up without a verdict.
type LimitError struct{ Message string }

func (e *LimitError) Error() string { return e.Message }
