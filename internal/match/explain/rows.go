package explain

import (
	"strings"

	"github.com/starcheck/starcheck/event"
)

// Context is how many matching lines are shown on each side of a difference.
const Context = 3

// Limits on the rows of one run, and on all rows. trim keeps fewer, so lines past them are only counted.
const (
	maxRun  = 64
	maxRows = 1024
)

// Rows builds the rows of a report in bounded memory. Expected and Actual are called only for lines that may be
// shown. They give a row without its Op.
type Rows struct {
	Expected, Actual func(index int) event.DiffLine
	Diff             event.Diff // the rows so far, not trimmed

	op    event.Op // of the latest line
	run   int      // how many lines in a row have had op
	shown int      // the actual line after the latest that was added
}

// Want adds the expected lines [from, to) as missing.
func (r *Rows) Want(from, to int) { r.add(event.Want, r.Expected, from, to) }

// Got adds the actual lines [from, to) as unexpected.
func (r *Rows) Got(from, to int) {
	r.add(event.Got, r.Actual, from, to)
	r.shown = to
}

// ContextTo adds the lines since the last difference as context, up to line j, where the next difference is.
func (r *Rows) ContextTo(j int) {
	head := Context
	if len(r.Diff) == 0 {
		head = 0
	}
	r.Same(r.shown, j, head, Context)
	r.shown = j
}

// Same adds the actual lines [from, to) as context. All but the first head and the last tail are elided.
func (r *Rows) Same(from, to, head, tail int) {
	if hidden := to - from - head - tail; hidden > 1 {
		r.add(event.Same, r.Actual, from, from+head)
		r.Diff = keep(r.Diff, elided(event.Same, hidden))
		from, r.op, r.run = to-tail, event.Same, 0
	}
	r.add(event.Same, r.Actual, from, to)
}

// Hunks adds the hunks with their context, given the number of actual lines, and returns the trimmed rows.
func (r *Rows) Hunks(hunks []Hunk, lines int) event.Diff {
	for _, h := range hunks {
		r.hunk(h)
	}
	return r.Finish(lines)
}

func (r *Rows) hunk(h Hunk) {
	r.ContextTo(h.Lines.From)
	r.Want(h.Wants.From, h.Wants.To)
	r.Got(h.Lines.From, h.Lines.To)
}

// Finish adds the context after the last difference, given the number of actual lines, and returns the trimmed rows.
func (r *Rows) Finish(lines int) event.Diff {
	r.Same(r.shown, lines, Context, 0)
	return trim(r.Diff)
}

func (r *Rows) add(op event.Op, row func(int) event.DiffLine, from, to int) {
	if from < to && op != r.op {
		r.op, r.run = op, 0
	}
	for ; from < to && r.run < maxRun && len(r.Diff) < maxRows; from++ {
		line := row(from)
		line.Op, line.NoNewline = op, line.NoNewline && op != event.Same
		if op == event.Want {
			line.Line = 0
		}
		r.Diff, r.run = append(r.Diff, line), r.run+1
	}
	if from < to {
		r.Diff = keep(r.Diff, elided(op, to-from))
	}
}

// TextRows returns an Expected or Actual for the lines of text, without an index of them. Lines must be asked for in
// ascending order. They are numbered from 1, and with markEnd a last line without a newline is marked.
func TextRows(text string, markEnd bool) func(index int) event.DiffLine {
	r := newLineReader(text, 0)
	return func(index int) event.DiffLine {
		line, complete := strings.CutSuffix(r.line(index), "\n")
		return event.DiffLine{Text: line, Line: index + 1, NoNewline: markEnd && !complete}
	}
}
