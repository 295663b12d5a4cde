package littlecheck

import (
	"math"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/diff"
)

// Of a run of lines at either end, and of all runs, diff.Trim keeps fewer than these.
const (
	maxRun  = 64
	maxRows = 1024
)

// diff aligns the checks with the output. The first difference is from at to next.
func (c *comparison) diff(at, next place) event.Diff {
	shown := len(c.output) - 1 // the added newline makes no line of its own
	between := func(from, to place) string { return c.output[min(from.offset, shown):min(to.offset, shown)] }
	var r rows
	r.same(between(place{}, at))
	for {
		for i, missing := range c.checks[at.check:next.check] {
			r.add(event.Want, missing.text, i < maxRun)
		}
		r.got(between(at, next))
		at = c.follow(next, math.MaxInt)
		r.same(between(next, at))
		if at == c.end() {
			return diff.Trim(r.diff)
		}
		next = c.resume(at)
	}
}

// rows builds a Diff in bounded memory.
type rows struct {
	diff event.Diff
	line int // of the output
}

func (r *rows) same(lines string) {
	first, last := r.line, r.line+strings.Count(lines, "\n")
	for line := range strings.Lines(lines) {
		r.line++
		r.add(event.Same, line, r.line-first <= maxRun || last-r.line < maxRun)
	}
}

// got adds the lines that are not blank, as only they are differences.
func (r *rows) got(lines string) {
	n := 0
	for line := range strings.Lines(lines) {
		if r.line++; !isBlank(line) {
			r.add(event.Got, line, n < maxRun)
			n++
		}
	}
}

// add appends a line if it is to be kept and there is room, and otherwise counts it.
func (r *rows) add(op event.Op, text string, keep bool) {
	if keep && len(r.diff) < maxRows {
		row := event.DiffLine{Op: op, Text: strings.TrimSuffix(text, "\n")}
		if op != event.Want {
			row.Line = r.line
		}
		r.diff = append(r.diff, row)
		return
	}
	if r.diff[len(r.diff)-1].Op != event.Elided {
		r.diff = append(r.diff, event.DiffLine{Op: event.Elided})
	}
	elided := &r.diff[len(r.diff)-1]
	if elided.Count++; op != event.Same {
		elided.Differing++
	}
}
