package report

import (
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// A ledger follows a run for a report that programs read: the order of the
// cases, and what the running ones have done.
type ledger struct {
	*formatter
	queue   queue
	running map[string]*activity
}

func newLedger(o TextOptions) ledger {
	return ledger{formatter: newFormatter(TextOptions{Dir: o.Dir, Rerun: o.Rerun}), running: map[string]*activity{}}
}

// follow takes every event. The caller deals with a CaseEnd, through finish.
func (l *ledger) follow(e event.Event) {
	switch e := e.(type) {
	case event.RunStart:
		l.root = e.Root
		l.queue.insert(nil, e.Plan...)
	case event.Table:
		delete(l.running, e.ID)
		l.queue.insert(l.queue.finish(event.Case{ID: e.ID}), e.Rows...)
	case event.CaseStart:
		l.running[e.ID] = newActivity(e.Case)
	case event.Step:
		if a := l.running[e.ID]; a != nil && e.Command != nil {
			a.lastCommand = e.Command
		} else if a != nil && e.Print != "" {
			a.prints.add(strings.Join(visible.Lines(e.Print, briefly()), "\n") + "\n")
		}
	}
}

// finish returns the slot to fill for a case that has ended, and what the case did.
func (l *ledger) finish(c event.Case) (*slot, *activity) {
	a := l.running[c.ID]
	if a == nil {
		a = &activity{}
	}
	delete(l.running, c.ID)
	return l.queue.finish(c), a
}

// drain visits the filled slots whose turn has come, or with all, every one.
func (l *ledger) drain(all bool, visit func(*slot)) {
	for s := l.queue.pop(all); s != nil; s = l.queue.pop(all) {
		if s.entry != "" {
			visit(s)
		}
	}
}

// account gives one failure's evidence.
func (l *ledger) account(f event.Failure) string {
	var p page
	l.failure(&p, f, nil, briefly())
	return p.String()
}

// chiefFailure is the failure that best explains a verdict.
func chiefFailure(e event.CaseEnd) event.Failure {
	for _, f := range e.Failures {
		if f.Kind != event.KindNew || e.Verdict == event.Unclassified {
			return f
		}
	}
	if len(e.Failures) > 0 {
		return e.Failures[0]
	}
	return event.Failure{Kind: event.KindError, Message: string(e.Verdict)}
}

// whyNotRun explains the verdict NotRun.
func whyNotRun(e event.CaseEnd) string {
	if e.Reason == "" {
		return "not run: the run ended first"
	}
	return "not run: " + e.Reason
}

// portable spells out what is left in escaped text that XML or YAML forbids, or
// takes for the end of a line.
func portable(s string) string {
	for _, pair := range [...][2]string{{"\ufffe", `\ufffe`}, {"\uffff", `\uffff`}, {"\u2028", `\u2028`}, {"\u2029", `\u2029`}} {
		s = strings.ReplaceAll(s, pair[0], pair[1])
	}
	return s
}

// firstLines cuts whole lines to about limit bytes, saying how many it leaves out.
func firstLines(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := strings.LastIndexByte(text[:max(limit, 0)], '\n') + 1
	return text[:kept] + notShown(strings.Count(text[kept:], "\n"), "line") + "\n"
}
