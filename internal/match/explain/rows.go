package explain

import (
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/diff"
)

// Context is how many matching lines are shown on each side of a difference.
const Context = 3

// diff.Trim keeps fewer rows than these, of one run and in all, so further lines are only counted.
const (
	maxRun  = 64
	maxRows = 1024
)

// Rows builds the rows of a report in bounded memory. Expected and Actual are called only for lines that may be
// shown. They give a row without its Op.
type Rows struct {
	Expected, Actual func(index int) event.DiffLine
	Diff             event.Diff // the rows so far, not trimmed

	op  event.Op // of the latest line
	run int      // how many lines in a row have had op
}

// RowsOf returns the Rows for lines that are shown as they are, the actual ones numbered from 1.
func RowsOf(expected, actual []string) *Rows {
	return &Rows{
		Expected: func(i int) event.DiffLine { return event.DiffLine{Text: expected[i]} },
		Actual:   func(j int) event.DiffLine { return event.DiffLine{Text: actual[j], Line: j + 1} },
	}
}

// Want adds the expected lines [from, to) as missing.
func (r *Rows) Want(from, to int) { r.add(event.Want, r.Expected, from, to) }

// Got adds the actual lines [from, to) as unexpected.
func (r *Rows) Got(from, to int) { r.add(event.Got, r.Actual, from, to) }

// Same adds the actual lines [from, to) as context. All but the first head and the last tail are elided.
func (r *Rows) Same(from, to, head, tail int) {
	if hidden := to - from - head - tail; hidden > 1 {
		r.add(event.Same, r.Actual, from, from+head)
		r.elide(event.Same, hidden)
		from, r.op, r.run = to-tail, event.Same, 0
	}
	r.add(event.Same, r.Actual, from, to)
}

// Hunks adds the hunks with their context, given the number of actual lines, and returns the trimmed rows.
func (r *Rows) Hunks(hunks []Hunk, lines int) event.Diff {
	shown := 0
	for _, h := range hunks {
		r.Same(shown, h.Lines.From, Context, Context)
		r.Want(h.Wants.From, h.Wants.To)
		r.Got(h.Lines.From, h.Lines.To)
		shown = h.Lines.To
	}
	r.Same(shown, lines, Context, 0)
	return r.Trimmed()
}

// Trimmed returns the rows cut down to about a screen.
func (r *Rows) Trimmed() event.Diff { return diff.Trim(r.Diff) }

func (r *Rows) add(op event.Op, row func(int) event.DiffLine, from, to int) {
	if from < to && op != r.op {
		r.op, r.run = op, 0
	}
	for ; from < to && r.run < maxRun && len(r.Diff) < maxRows; from++ {
		line := row(from)
		line.Op, line.NoNewline = op, line.NoNewline && op != event.Same
		r.Diff, r.run = append(r.Diff, line), r.run+1
	}
	if from < to {
		r.elide(op, to-from)
	}
}

func (r *Rows) elide(op event.Op, count int) {
	row := event.DiffLine{Op: event.Elided, Count: count}
	if op != event.Same {
		row.Differing = count
	}
	r.Diff = diff.Elide(r.Diff, row)
}
