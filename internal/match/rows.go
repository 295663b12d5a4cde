package match

import (
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/diff"
)

const (
	contextLines = 3
	sampleLines  = 10 // of an output in which nothing is near what was wanted
	// Of a run of lines, and of all runs, more than these could not be shown.
	maxRun  = 64
	maxRows = 1024
)

// rows builds a Diff without making a row for each line of a long output.
type rows struct {
	m    *matcher
	diff event.Diff
}

func (r *rows) want(i int) {
	if len(r.diff) >= maxRows {
		r.elide(1, 1)
		return
	}
	w := &r.m.wants[i]
	r.diff = append(r.diff, event.DiffLine{Op: event.Want, Text: w.text, NoNewline: r.m.Strict && r.m.Mode == Exact && !w.newline})
}

func (r *rows) wants(s span) {
	shown := min(s.to, s.from+maxRun)
	for i := s.from; i < shown; i++ {
		r.want(i)
	}
	r.elide(s.to-shown, s.to-shown)
}

func (r *rows) got(s span) {
	shown := min(s.to, s.from+maxRun)
	r.lines(event.Got, span{s.from, shown})
	r.elide(s.to-shown, s.to-shown)
}

// same adds lines that are no difference, the first head and the last tail of them in full.
func (r *rows) same(s span, head, tail int) {
	if hidden := s.to - s.from - head - tail; hidden > 1 {
		r.lines(event.Same, span{s.from, s.from + head})
		r.elide(hidden, 0)
		s.from = s.to - tail
	}
	r.lines(event.Same, s)
}

func (r *rows) lines(op event.Op, s span) {
	out := r.m.out
	for j := s.from; j < s.to; j++ {
		switch {
		case len(r.diff) < maxRows:
			r.diff = append(r.diff, event.DiffLine{Op: op, Text: out.line(j), Line: out.number(j), NoNewline: op == event.Got && out.unterminated(j)})
		case op == event.Got:
			r.elide(1, 1)
		default:
			r.elide(1, 0)
		}
	}
}

func (r *rows) elide(count, differing int) {
	if count <= 0 {
		return
	}
	if len(r.diff) < maxRows || r.diff[len(r.diff)-1].Op != event.Elided {
		r.diff = append(r.diff, event.DiffLine{Op: event.Elided})
	}
	last := &r.diff[len(r.diff)-1]
	last.Count, last.Differing = last.Count+count, last.Differing+differing
}

func (r *rows) trimmed() event.Diff { return diff.Trim(r.diff) }

// beside shows the expected line i against line j, in its context.
func (m *matcher) beside(i, j int) event.Diff {
	r := rows{m: m}
	r.same(span{0, j}, 0, contextLines)
	r.want(i)
	r.got(span{j, j + 1})
	r.same(span{j + 1, m.out.len()}, contextLines, 0)
	return r.diff
}

// before shows the expected line i where it was looked for, from line j on.
func (m *matcher) before(i, j int) event.Diff {
	r := rows{m: m}
	r.same(span{0, j}, 0, contextLines)
	r.want(i)
	r.same(span{j, m.out.len()}, sampleLines, 0)
	return r.diff
}
