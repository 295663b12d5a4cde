package report

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// maxListed is how many cases or places a list shows.
const maxListed = 10

// A Finding is a place that proves little, and the cases, if any, in which it does.
type Finding struct {
	event.Failure
	Cases []event.Case
}

// An AuditResult is what came of an audit.
type AuditResult struct {
	Root     string
	Findings []Finding
	LeftOut  []event.CaseEnd // the cases that did not pass, or were expected to fail
	Notes    []string

	// These were not judged.
	PassedOn []event.Position // commands on whose output later ones depend
	Stopped  []event.Case     // cases whose later commands depend on the programs' output
	Denied   []event.Case     // cases that confinement may have failed, and not the stubs

	Cases, Accepted, Reruns int
	TimedOut                int // reruns that failed by a time limit
}

// Failed counts the cases that were left out because they failed or are unclassified.
func (r AuditResult) Failed() (n int) {
	for _, end := range r.LeftOut {
		if len(end.Failures) > 0 {
			n++
		}
	}
	return n
}

// Audit is the report of `starcheck audit`.
type Audit struct {
	*formatter
	began time.Time
	out   console // its lock guards stage
	stage string
}

// NewAudit starts a report, which End must finish.
func NewAudit(w io.Writer, o TextOptions) *Audit {
	a := &Audit{formatter: newFormatter("", o), began: time.Now(), out: console{w: w}}
	if o.Progress {
		a.out.progress = func() string {
			return a.statusLine(fmt.Sprintf("%s, %.1fs", a.stage, time.Since(a.began).Seconds()))
		}
	}
	return a
}

// Progress says how far a stage has come. It is safe for concurrent use.
func (a *Audit) Progress(stage string, done, total int) {
	a.out.lock()
	defer a.out.unlock()
	if a.stage = stage; total > 0 {
		a.stage = fmt.Sprintf("%s: %d/%d", stage, done, total)
	}
}

// End gives the findings and sums up. If the audit is not complete, it gives only the findings.
func (a *Audit) End(r AuditResult, complete bool) error {
	a.out.lock()
	defer a.out.unlock()
	a.root = r.Root
	var p page
	for _, f := range r.Findings {
		a.failure(&p, f.Failure, nil, shortLimit())
		a.labelled(&p, 2, "in", firstFew(f.Cases, a.id, "case"))
		p.line()
	}
	if complete {
		a.sumUp(&p, r)
	}
	return a.out.close(p.String())
}

func (a *Audit) sumUp(p *page, r AuditResult) {
	for _, end := range r.LeftOut {
		why := a.warning("is expected to fail") + ": " + short(end.Reason)
		if len(end.Failures) > 0 {
			why = a.bad("fails") + ": " + short(end.Failures[0].Message)
		} else if end.Verdict == event.Skip {
			why = a.warning("is skipped") + ": " + short(end.Reason)
		}
		p.line("not audited: ", short(a.id(end.Case)), " ", why)
	}
	note := func(text string) { p.line(a.faint("note:"), " ", short(text)) }
	unjudged := func(heading string, names []string) {
		if len(names) > 0 {
			note(heading)
			p.hanging("  ", 2, names)
		}
	}
	unjudged("these outputs were not judged, as later commands depend on them:",
		firstFew(r.PassedOn, a.position, "place"))
	unjudged("these cases were not judged with programs that do nothing, as later commands depend on those:",
		firstFew(r.Stopped, a.id, "case"))
	unjudged("these cases were denied a write while the programs did nothing; if they need it, pass --writable:",
		firstFew(r.Denied, a.id, "case"))
	for _, text := range r.Notes {
		note(text)
	}
	if r.TimedOut > 0 {
		note(phrase.Count(r.TimedOut, "rerun") + " ran out of time, which counts as noticing")
	}
	if len(r.Findings) > 0 {
		note(`to accept a finding, put "# audit: ok" and the reason on its line`)
	}
	paint := a.good
	if len(r.Findings) > 0 || r.Failed() > 0 || r.Cases == 0 {
		paint = a.badHead
	}
	p.line(paint(fmt.Sprintf("AUDIT findings=%d accepted=%d audited=%d not_audited=%d reruns=%d",
		len(r.Findings), r.Accepted, r.Cases, len(r.LeftOut), r.Reruns)))
}

// firstFew returns the first of the items' distinct names, sorted, and says how many more there are.
func firstFew[T any](items []T, name func(T) string, noun string) (names []string) {
	for _, item := range items {
		names = append(names, short(name(item)))
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > maxListed+1 {
		return append(names[:maxListed], notShown(len(names)-maxListed, noun))
	}
	return names
}
