package event

// A Diff aligns wanted lines with the lines that came. Whoever makes one bounds
// its length, putting an Elided line in place of what is left out.
type Diff []DiffLine

// An Op is the role of a line in a Diff.
type Op string

// The roles. In a run of differences, the Want lines come before the Got lines.
const (
	Same   Op = "same"   // a line that came and is no difference
	Want   Op = "want"   // a wanted line that did not come
	Got    Op = "got"    // a line that came and was not wanted
	Elided Op = "elided" // Count lines that are left out
)

// A DiffLine is one line of a Diff.
type DiffLine struct {
	Op   Op
	Text string // without its "\n"; a "\r" before that stays
	// Line numbers the line among those that came, from 1. It is 0 for Want and Elided.
	Line  int
	Count int // for Elided
	// Differing is how many of an Elided line's Count are differences.
	Differing int
	// NoNewline marks a last line that lacks "\n", where that matters.
	NoNewline bool
}
