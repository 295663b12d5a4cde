package history

import (
	"slices"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/eventjson"
)

// A tableBuilder follows a run's events, live or from its file, and makes its table of verdicts.
type tableBuilder struct {
	run      int
	partial  map[string]bool // the files and tables of which the run has only a part
	planned  []event.Case
	open     map[string]event.Case // planned, and without an end
	lines    []byte
	duration time.Duration
}

func newTableBuilder(run int) *tableBuilder {
	return &tableBuilder{run: run, partial: map[string]bool{}, open: map[string]event.Case{}}
}

func (t *tableBuilder) add(e event.Event, golden []eventjson.Golden) {
	switch e := e.(type) {
	case event.RunStart:
		t.plan(e.Plan)
		tests := map[string][]string{}
		for _, c := range e.Plan {
			if c.Name != "" && !t.partial[c.File] {
				tests[c.File] = append(tests[c.File], c.Name)
			}
		}
		for _, c := range e.Plan {
			if names := tests[c.File]; names != nil {
				t.lines = appendLine(t.lines, lineMembers, append([]string{c.File, ""}, names...)...)
				delete(tests, c.File)
			}
		}
	case event.Table:
		if table, ok := t.open[e.ID]; ok && !t.partial[e.ID] {
			fields := []string{table.File, table.Name}
			for _, row := range e.Rows {
				fields = append(fields, row.Row)
			}
			t.lines = appendLine(t.lines, lineMembers, fields...)
		}
		delete(t.open, e.ID)
		t.plan(e.Rows)
	case event.CaseEnd:
		if isVerdict(e.Verdict) {
			delete(t.open, e.ID)
			entry := newEntry(t.run, e, golden)
			if t.lines = entry.appendTo(t.lines); e.Flaky {
				t.lines = appendLine(t.lines, lineFlaky, e.File, e.Name, e.Row)
			}
		}
	case event.RunEnd:
		t.duration = e.Duration
	}
}

func (t *tableBuilder) plan(cases []event.Case) {
	t.planned = append(t.planned, cases...)
	for _, c := range cases {
		t.open[c.ID] = c
	}
}

// unfinished lists the cases that were planned and have no end.
func (t *tableBuilder) unfinished() []event.Case {
	return slices.DeleteFunc(slices.Clone(t.planned), func(c event.Case) bool { return t.open[c.ID] != c })
}

// verdicts gives the table, in which the unfinished cases are not run.
func (t *tableBuilder) verdicts() string {
	for _, c := range t.unfinished() {
		t.add(event.CaseEnd{Case: c, Verdict: event.NotRun}, nil)
	}
	return string(t.lines)
}
