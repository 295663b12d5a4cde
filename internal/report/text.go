package report

import (
	"fmt"
	"io"
	"time"

	"github.com/starcheck/starcheck/event"
)

// Text is the report for people: cases as sentences in the plan's order, a recap
// of each failure, and a summary.
type Text struct {
	*formatter
	out       console // its lock guards the other fields
	cases     queue[textEntry]
	streaming *CaseLog // the case whose steps are written as they come
	following bool     // the output of its running command is being written as it comes
	followed  bool     // all the output of its latest command has been written
	recaps    []string
	heading   string // the file that the list is now under
	building  string // the build command that is running
	counts    event.Counts
	jobs      int
	began     time.Time
}

// A textEntry is what the report shows of one case.
type textEntry struct {
	heading string // the file to list it under; empty for a whole-file case
	lines   string // in the list
	recap   string
}

// NewText returns a reporter for one run. Text reaches w within a fraction of a
// second, possibly from another goroutine, until RunEnd has been reported.
func NewText(w io.Writer, o TextOptions) *Text {
	o.Verbose = o.Verbose && !o.Quiet
	t := &Text{formatter: newFormatter("", o), out: console{w: w}, began: time.Now()}
	if o.Progress && !o.Quiet {
		t.out.progress = t.progress
	}
	return t
}

// Report implements event.Reporter. Once a write has failed, every call returns
// that error.
func (t *Text) Report(e event.Event) error {
	t.out.lock()
	defer t.out.unlock()
	log := t.cases.Track(e)
	switch e := e.(type) {
	case event.RunStart:
		t.root, t.jobs, t.began = e.Root, e.Jobs, time.Now()
		if e.Seed != nil {
			t.out.print(fmt.Sprintf("shuffled: --shuffle=%d\n", *e.Seed))
		}
	case event.BuildStart:
		t.building = e.Script
		if t.options.Verbose {
			t.out.print(t.buildStart(e))
		}
	case event.BuildEnd:
		t.building = ""
		if e.Failure != nil {
			t.recaps = append(t.recaps, t.build(e))
		} else if t.options.Verbose {
			t.out.print(t.buildEnd(e))
		}
	case event.Table:
		t.cases.drain(false, t.show)
	case event.CaseStart:
		t.startCase(log)
	case event.Step:
		if log != nil && log == t.streaming {
			t.streamStep(e)
		} else if log != nil && t.options.Verbose {
			log.steps.add(t.step(e, log.File))
		}
	case event.CaseEnd:
		t.endCase(e, log)
	case event.Notice:
		t.out.print(t.notice(e))
	case event.RunEnd:
		t.endRun(e)
	}
	return t.out.err
}

func (t *Text) startCase(log *CaseLog) {
	alone := t.jobs == 1 || t.counts.Total()+len(t.cases.pending) == 1
	if t.options.Verbose && alone && t.cases.isNext(log.ID) {
		t.streaming = log
		line := " " + t.faint(">") + " " + t.title(log.Case) + "\n"
		t.show(textEntry{heading: headingOf(log.Case), lines: line})
	}
}

func (t *Text) endCase(e event.CaseEnd, log *CaseLog) {
	t.counts.Add(e.Verdict)
	entry := textEntry{heading: headingOf(e.Case)}
	if !t.options.Quiet && (!log.began.IsZero() || e.Verdict != event.NotRun) {
		entry.lines = t.verdict(e) + log.steps.join(stepIndent, "step")
	}
	if needsRecap(e.Verdict) {
		entry.recap = t.recap(e, log)
	} else if e.Flaky {
		entry.recap = t.flaky(e)
	}
	t.cases.put(e.ID, entry)
	t.cases.drain(false, t.show)
}

func headingOf(c event.Case) string {
	if c.Name == "" {
		return ""
	}
	return c.File
}

// show lists a case, and keeps its recap for the end.
func (t *Text) show(entry textEntry) {
	if entry.lines != "" {
		if entry.heading != t.heading && entry.heading != "" {
			t.out.print(t.strong(short(t.file(entry.heading))+":") + "\n")
		}
		t.heading = entry.heading
		t.out.print(entry.lines)
	}
	if entry.recap != "" {
		t.recaps = append(t.recaps, entry.recap)
	}
}

func (t *Text) endRun(e event.RunEnd) {
	t.cases.drain(true, t.show)
	if len(t.recaps) > 0 && t.out.started {
		t.out.print("\n")
	}
	for _, recap := range t.recaps {
		t.out.print(recap + "\n")
	}
	t.recaps = nil
	_ = t.out.close(t.closing(e)) // Report returns it
}
