package match

import (
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
)

// sampleLines is how much is shown of an output in which nothing resembles the expected line.
const sampleLines = 10

func (m *matcher) rows() *explain.Rows {
	return &explain.Rows{
		Expected: func(i int) event.DiffLine {
			return event.DiffLine{Text: m.wants[i].text, NoNewline: m.Strict && m.Mode == Exact && !m.wants[i].newline}
		},
		Actual: func(j int) event.DiffLine {
			return event.DiffLine{Text: m.out.line(j), Line: m.out.number(j), NoNewline: m.out.unterminated(j)}
		},
	}
}

// around shows line j in its context, against the expected lines in wants.
func (m *matcher) around(wants span, j int) event.Diff {
	r := m.rows()
	r.Same(0, j, 0, explain.Context)
	r.Want(wants.From, wants.To)
	r.Got(j, j+1)
	r.Same(j+1, m.out.len(), explain.Context, 0)
	return r.Diff
}

// before shows the expected line i where it was looked for, from line j on.
func (m *matcher) before(i, j int) event.Diff {
	r := m.rows()
	r.Same(0, j, 0, explain.Context)
	r.Want(i, i+1)
	r.Same(j, m.out.len(), sampleLines, 0)
	return r.Diff
}
