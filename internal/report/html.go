package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report/htmlpage"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// Bounds on a page, in bytes of coloured text. Each kind has its own, so that the steps of cases
// that passed cannot crowd out a failure.
const (
	htmlEvidenceBytes    = 256 << 10 // one case's failures, or one screen
	htmlFailedStepsBytes = 64 << 10  // the steps of one case that has a failure
	htmlOtherStepsBytes  = 8 << 10   // the steps of any other
	htmlAllEvidenceBytes = 8 << 20
	htmlAllStepsBytes    = 4 << 20 // of each of the two kinds
	htmlAllNoticesBytes  = 1 << 20
)

// htmlPastRuns is the length of a case's strip of verdicts.
const htmlPastRuns = 20

// A Past gives the trends of cases, in their order, over the runs before the one being reported.
type Past func(cases []event.Case) ([]history.Trend, error)

// NewHTML returns a reporter that writes one run to w as a page, when the run ends.
// Of o, only Dir, Rerun and HuntFlags matter. past may be nil.
func NewHTML(w io.Writer, o TextOptions, past Past) event.Reporter {
	return &html{
		formatter: newFormatter("", TextOptions{Color: true, Dir: o.Dir, Rerun: o.Rerun, HuntFlags: o.HuntFlags}),

		w: w, past: past,
		evidence:    byteBudget{left: htmlAllEvidenceBytes, each: htmlEvidenceBytes},
		failedSteps: byteBudget{left: htmlAllStepsBytes, each: htmlFailedStepsBytes},
		otherSteps:  byteBudget{left: htmlAllStepsBytes, each: htmlOtherStepsBytes},
		warnings:    byteBudget{left: htmlAllNoticesBytes, each: htmlEvidenceBytes},
	}
}

type html struct {
	*formatter
	w     io.Writer
	past  Past
	cases queue[htmlCase]
	run   htmlpage.Run

	evidence, failedSteps, otherSteps, warnings byteBudget
}

type htmlCase struct {
	name event.Case
	htmlpage.Case
}

func (h *html) Report(e event.Event) error {
	log := h.cases.Track(e)
	switch e := e.(type) {
	case event.RunStart:
		h.begin(e)
	case event.BuildEnd:
		h.endBuild(e)
	case event.Step:
		if log != nil {
			log.steps.add(h.step(e, log.File))
		}
	case event.CaseEnd:
		h.cases.put(e.ID, htmlCase{e.Case, h.endCase(e, log)})
	case event.Notice:
		if !e.Warning {
			h.addRunError("The run failed", h.notice(e))
		} else if text := h.warnings.take(h.notice(e)); text != "" {
			h.run.Notices = append(h.run.Notices, htmlpage.Notice{Text: text, Warning: true})
		}
	case event.RunEnd:
		h.end(e)
		return htmlpage.Write(h.w, &h.run)
	}
	return nil
}

func (h *html) begin(e event.RunStart) {
	h.root, h.run.Began = e.Root, e.Time.Local()
	if e.Root != "" {
		h.run.Project = short(filepath.Base(e.Root))
	}
	if e.Jobs > 0 {
		h.run.Facts = append(h.run.Facts, phrase.Count(e.Jobs, "job"))
	}
	if e.Seed != nil {
		h.run.Facts = append(h.run.Facts, fmt.Sprintf("--shuffle=%d", *e.Seed))
	}
}

func (h *html) endBuild(e event.BuildEnd) {
	var from time.Duration // the build comes first, one command after another
	if n := len(h.run.Builds); n > 0 {
		from = h.run.Builds[n-1].To
	}
	h.run.Builds = append(h.run.Builds, htmlpage.Interval{From: from, To: from + e.Command.Duration})
	if e.Failure != nil {
		h.addRunError("The build failed", h.build(e))
	}
}

// addRunError shows an error that belongs to no case. The first gives the page its headline.
func (h *html) addRunError(headline, text string) {
	h.run.RunError = cmp.Or(h.run.RunError, headline)
	h.run.Notices = append(h.run.Notices, htmlpage.Notice{Text: htmlpage.Colored(cutMiddle(text, htmlEvidenceBytes))})
}

func htmlStatus(v event.Verdict, flaky bool) htmlpage.Status {
	if flaky && v == event.Pass {
		return htmlpage.Flaky
	}
	return htmlpage.Status(v)
}

func (h *html) endCase(e event.CaseEnd, log *CaseLog) htmlpage.Case {
	c := htmlpage.Case{
		ID: visible.Short(h.id(e.Case), 2*nameBytes), File: short(h.file(e.File)),
		Title:  h.title(e.Case) + tagList(" [", e.Tags, "]"),
		Status: htmlStatus(e.Verdict, e.Flaky), Remark: short(e.Reason), Duration: e.Duration,
	}
	if c.Status == htmlpage.Pass && e.Reason != "" {
		c.Status = htmlpage.XFail
	}
	if start := log.startTime; !start.IsZero() && !e.Time.IsZero() {
		from := max(start.Sub(h.run.Began), 0)
		c.Ran = &htmlpage.Interval{From: from, To: from + max(e.Time.Sub(start), 0)}
	}

	var advice page
	steps := &h.otherSteps
	if needsRecap(e.Verdict) {
		h.advise(&advice, e)
	} else {
		h.advice(&advice, 2, "kept:", e.Kept)
	}
	if c.Advice = htmlpage.Colored(advice.String()); c.Status.HasEvidence() {
		steps = &h.failedSteps
		h.explain(&c, e, log)
	}
	text := log.steps.join(stepIndent, "step")
	if c.Steps = steps.take(text); c.Steps == "" && text != "" {
		c.Steps = "[... steps not shown]\n"
	}
	return c
}

// explain gives c the text report's account of its failures, with their screens set apart.
func (h *html) explain(c *htmlpage.Case, e event.CaseEnd, log *CaseLog) {
	var recap string
	var screens []event.Note
	primary := primaryFailure(e)
	if c.Status == htmlpage.Flaky {
		c.Remark = fmt.Sprintf("passed at attempt %d", len(e.Retried)+1)
		if len(e.Retried) > 0 {
			primary = e.Retried[0]
		}
		e.Retried, screens = withoutScreens(e.Retried, 1)
		recap = h.flaky(e)
	} else {
		if len(e.Retried) > 0 {
			c.Remark = "failed " + phrase.Count(len(e.Retried)+1, "time")
		}
		e.Failures, screens = withoutScreens(e.Failures, recapFailures)
		recap = strings.TrimSuffix(h.recap(e, log), string(c.Advice))
	}
	_, recap, _ = strings.Cut(recap, "\n") // the page has its own headline
	if c.Evidence = h.evidence.take(recap); c.Evidence == "" {
		headline := h.details(event.Failure{Kind: primary.Kind, Message: short(primary.Message), Pos: primary.Pos})
		c.Evidence = htmlpage.Colored(headline + "[... details not shown]\n")
		return
	}
	for _, n := range screens {
		text := htmlpage.Colored(cutMiddle(n.Colored, htmlEvidenceBytes))
		if h.evidence.left <= 0 {
			text = "[... screen not shown]\n"
		}
		h.evidence.left -= len(text)
		c.Screens = append(c.Screens, htmlpage.Screen{Caption: short(n.Label), Text: text})
	}
}

// withoutScreens takes the notes that show a terminal out of a copy of the first n failures.
func withoutScreens(failures []event.Failure, n int) (rest []event.Failure, screens []event.Note) {
	rest = slices.Clone(failures)
	for i := range rest[:min(n, len(rest))] {
		rest[i].Notes = nil
		for _, note := range failures[i].Notes {
			if note.Colored == "" && note.Label == "screen" {
				note.Colored = note.Text
			}
			if note.Colored == "" {
				rest[i].Notes = append(rest[i].Notes, note)
			} else {
				screens = append(screens, note)
			}
		}
	}
	return rest, screens
}

func (h *html) end(e event.RunEnd) {
	var names []event.Case
	h.cases.drain(true, func(c htmlCase) { names, h.run.Cases = append(names, c.name), append(h.run.Cases, c.Case) })
	h.run.Duration, h.run.Stopped = e.Duration, e.Stopped != ""
	// The text report's last lines, but for the counts.
	closing := strings.TrimSuffix(h.closing(e), "\n")
	if text := cutMiddle(closing[:strings.LastIndexByte(closing, '\n')+1], htmlOtherStepsBytes); text != "" {
		h.run.Notices = append(h.run.Notices, htmlpage.Notice{Text: htmlpage.Colored(text), Warning: true})
	}
	cut := func(n int, noun, what string) {
		if n > 0 {
			h.run.Cut = append(h.run.Cut, "To keep this page quick, it leaves out "+what+phrase.Count(n, noun)+".")
		}
	}
	cut(h.evidence.refused, "failure", "all but the headline of ")
	cut(h.failedSteps.refused+h.otherSteps.refused, "case", "the steps of ")
	cut(h.failedSteps.shortened+h.otherSteps.shortened, "case", "the middle of the steps of ")
	cut(h.warnings.refused, "warning", "")
	h.addPast(names)
}

func (h *html) addPast(names []event.Case) {
	if h.past == nil || len(names) == 0 {
		return
	}
	trends, err := h.past(names)
	if err != nil {
		h.run.Cut = append(h.run.Cut, "Earlier verdicts are not shown: "+short(err.Error()))
		return
	}
	for i, t := range trends {
		for _, p := range t.Points[max(len(t.Points)-htmlPastRuns, 0):] {
			h.run.Cases[i].Past = append(h.run.Cases[i].Past, htmlStatus(p.Verdict, p.Flaky))
		}
	}
}

// A byteBudget shares a number of bytes among texts, first come first served.
type byteBudget struct {
	left, each         int // the bytes that remain, and the most for one text
	shortened, refused int // how many texts were cut, and how many were left out
}

// take returns as much of some lines as one text may have, or "" once nothing is left.
func (a *byteBudget) take(lines string) htmlpage.Colored {
	if lines != "" && a.left <= 0 {
		a.refused++
		return ""
	}
	if len(lines) > a.each {
		a.shortened++
	}
	lines = cutMiddle(lines, a.each)
	a.left -= len(lines)
	return htmlpage.Colored(lines)
}

// cutMiddle cuts whole lines from the middle of text to leave about limit bytes, saying how many.
func cutMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head := strings.LastIndexByte(text[:limit/2], '\n') + 1
	_, tail, _ := strings.Cut(text[len(text)-limit/2:], "\n")
	return text[:head] + notShown(strings.Count(text[head:len(text)-len(tail)], "\n"), "line") + "\n" + tail
}
