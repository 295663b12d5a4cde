package event

// A Diff aligns expected lines with actual lines. Its producer bounds
// its length, putting an Elided line in place of what is left out.
type Diff []DiffLine

// An Op is the role of a line in a Diff.
type Op string

// The roles. In a run of differences, the Want lines come before the Got lines.
const (
	Same   Op = "same"   // an actual line that matches
	Want   Op = "want"   // an expected line that is missing
	Got    Op = "got"    // an actual line that was not expected
	Elided Op = "elided" // Count lines that are left out
)

// A DiffLine is one line of a Diff.
type DiffLine struct {
	Op   Op
	Text string // without its "\n"; a "\r" before that stays
	// Line numbers the line among the actual lines, from 1. It is 0 for Want and Elided.
	Line  int
	Count int // for Elided
	// Differing is how many of an Elided line's Count are differences.
	Differing int
	// NoNewline marks a last line that lacks "\n", where that matters.
	NoNewline bool
}
