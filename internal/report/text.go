package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// Text is the report for people: cases as sentences in the plan's order, a recap
// of each failure, and a summary.
type Text struct {
	*formatter
	ticks sync.WaitGroup

	mu       sync.Mutex // guards the rest against the timer
	timer    *time.Timer
	out      console
	queue    queue
	running  map[string]*activity
	recaps   []string
	heading  string // the file that the list is now under
	building string // the build command that is running
	counts   event.Counts
	jobs     int
	began    time.Time
	ended    bool
}

// NewText returns a reporter for one run. Text reaches w within a fraction of a
// second, possibly from another goroutine, until RunEnd has been reported.
func NewText(w io.Writer, o TextOptions) *Text {
	o.Verbose = o.Verbose && !o.Quiet
	return &Text{formatter: newFormatter(o), out: console{w: w}, running: map[string]*activity{}, began: time.Now()}
}

// Report implements event.Reporter. Once a write has failed, every call returns
// that error.
func (t *Text) Report(e event.Event) error {
	if _, last := e.(event.RunEnd); last {
		defer t.ticks.Wait()
	}
	t.mu.Lock()
	defer t.mu.Unlock()

	switch e := e.(type) {
	case event.RunStart:
		t.root, t.jobs, t.began = e.Root, e.Jobs, time.Now()
		t.queue.insert(nil, e.Plan...)
		if e.Seed != nil {
			t.out.print(fmt.Sprintf("shuffled: --shuffle=%d\n", *e.Seed))
		}
	case event.BuildStart:
		t.building = e.Script
		if t.options.Verbose {
			t.out.print(t.buildStart(e))
		}
	case event.BuildEnd:
		t.endBuild(e)
	case event.Table:
		delete(t.running, e.ID)
		t.queue.insert(t.queue.finish(event.Case{ID: e.ID}), e.Rows...)
		t.release(false)
	case event.CaseStart:
		t.startCase(e.Case)
	case event.Step:
		t.addStep(e)
	case event.CaseEnd:
		t.endCase(e)
	case event.Notice:
		t.out.print(t.notice(e))
	case event.RunEnd:
		t.endRun(e)
	}
	t.schedule()
	return t.out.err
}

func (t *Text) endBuild(e event.BuildEnd) {
	t.building = ""
	if e.Failure != nil {
		t.recaps = append(t.recaps, t.build(e))
	} else if t.options.Verbose {
		t.out.print(t.buildEnd(e))
	}
}

func (t *Text) startCase(c event.Case) {
	a := newActivity(c)
	t.running[c.ID] = a
	alone := t.jobs == 1 || t.counts.Total()+len(t.queue.open) == 1
	if s := t.queue.open[c.ID]; t.options.Verbose && alone && s != nil && s == t.queue.first {
		a.streaming = true
		t.list(headingOf(c), " "+paint(t.faint, ">")+" "+t.title(c)+"\n")
	}
}

func (t *Text) addStep(s event.Step) {
	a := t.running[s.ID]
	if a == nil {
		return
	}
	if s.Command != nil {
		a.lastCommand = s.Command
	} else if s.Print != "" {
		a.prints.add(strings.Join(visible.Lines(s.Print, briefly()), "\n") + "\n")
	}
	if a.streaming {
		t.out.print(t.step(s, a.File))
	} else if t.options.Verbose {
		a.steps.add(t.step(s, a.File))
	}
}

func (t *Text) endCase(e event.CaseEnd) {
	a, started := t.running[e.ID]
	if !started {
		a = &activity{}
	}
	delete(t.running, e.ID)
	t.counts.Add(e.Verdict)

	s := t.queue.finish(e.Case)
	if !t.options.Quiet && (started || e.Verdict != event.NotRun) {
		s.heading = headingOf(e.Case)
		s.entry = t.verdict(e) + a.steps.text(func(n int) string {
			return strings.Repeat(" ", stepIndent) + notShown(n, "step") + "\n"
		})
	}
	if needsRecap(e.Verdict) {
		s.recap = t.recap(e, a)
	} else if e.Flaky {
		s.recap = t.flaky(e)
	}
	t.release(false)
}

func headingOf(c event.Case) string {
	if c.Name == "" {
		return ""
	}
	return c.File
}

// release lists the cases whose turn has come, or with all, every one that has ended.
func (t *Text) release(all bool) {
	for s := t.queue.pop(all); s != nil; s = t.queue.pop(all) {
		if s.entry != "" {
			t.list(s.heading, s.entry)
		}
		if s.recap != "" {
			t.recaps = append(t.recaps, s.recap)
		}
	}
}

func (t *Text) list(heading, entry string) {
	if heading != t.heading && heading != "" {
		t.out.print(paint(t.strong, short(t.file(heading))+":") + "\n")
	}
	t.heading = heading
	t.out.print(entry)
}

func (t *Text) endRun(e event.RunEnd) {
	t.stopTicking()
	t.release(true)
	if len(t.recaps) > 0 && t.out.started {
		t.out.print("\n")
	}
	for _, recap := range t.recaps {
		t.out.print(recap)
		t.out.print("\n")
	}
	t.recaps = nil
	t.out.print(t.closing(e))
	t.out.flush("")
}
