package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/dox"
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// Dox lays out the results of Go tests as sentences.
type Dox struct {
	style
	bare bool // no times and no output
}

// NewDox returns the layout with times, and with the output of what failed.
func NewDox(color bool) *Dox { return &Dox{style: newStyle(color)} }

// Package gives a package's heading, its sentences and a blank line, or ""
// if it has nothing to show.
func (d *Dox) Package(pkg dox.Package) string {
	if d.bare {
		pkg.Results = ""
	}
	if pkg.Problem == "" && pkg.Results == "" && !slices.ContainsFunc(pkg.Tests, hasSentence) {
		return ""
	}
	var p page
	p.Grow(80 * len(pkg.Tests))
	p.line(doxHeading(pkg))
	for _, t := range pkg.Tests {
		if hasSentence(t) {
			d.test(&p, t)
		}
	}
	doxOutput(&p, pkg.Results)
	d.problem(&p, pkg)
	p.line()
	return p.String()
}

// hasSentence reports whether t is listed. Benchmarks, examples and fuzz seeds
// describe no behaviour, so they are listed only when they fail.
func hasSentence(t dox.Test) bool {
	is := func(kind string) bool { return strings.HasPrefix(t.Name, kind) }
	return t.Status == dox.Fail || !is("Benchmark") && !is("Example") && !is("Fuzz")
}

// Verdict gives the last line of a run that is not a success, or else "".
func (d *Dox) Verdict(s dox.Summary) string {
	if s.OK() {
		return ""
	}
	return d.badHead("FAIL") + " " + s.Problem() + "\n"
}

// DoxDiagnostic gives a line of text that came beside the events, fit to show.
func DoxDiagnostic(line string) string { return wholeLine(line) + "\n" }

// DoxSentences gives the packages without times and output, which vary from run to run.
func DoxSentences(packages []dox.Package) string {
	d := Dox{style: newStyle(false), bare: true}
	var text strings.Builder
	for _, pkg := range packages {
		text.WriteString(d.Package(pkg))
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// maxDoxNotes bounds the failed Go tests that one case's failure shows.
const maxDoxNotes = 20

// DoxNotes gives what failed as the notes of a failure. Each has a note to
// itself, so that cutting a long trace hides no other sentence.
func DoxNotes(packages []dox.Package) (notes []event.Note) {
	d := NewDox(false)
	for _, pkg := range packages {
		var p page
		p.line(doxHeading(pkg))
		note := func() {
			notes = append(notes, event.Note{Text: p.String()})
			p.Reset()
		}
		for _, t := range pkg.Tests {
			if t.Status == dox.Fail {
				d.test(&p, t)
				note()
			}
		}
		if pkg.Problem != "" {
			d.problem(&p, pkg)
			note()
		}
	}
	if hidden := len(notes) - maxDoxNotes; hidden > 1 {
		notes = append(notes[:maxDoxNotes], event.Note{Text: notShown(hidden, "failure")})
	}
	return notes
}

func doxHeading(pkg dox.Package) string {
	return visible.Escape(cmp.Or(pkg.Name, "(unnamed package)")) + ":"
}

func (d *Dox) test(p *page, t dox.Test) {
	p.WriteString(" " + d.mark(event.Verdict(t.Status)) + " ") // each status is also a verdict
	p.WriteString(visible.Escape(cmp.Or(t.Sentence, t.Name)))
	facts := make([]string, 0, 3)
	if !d.bare && (!t.Unfinished || t.Runs > 1) {
		facts = append(facts, seconds(t.Elapsed))
	}
	if t.Status == dox.Fail && t.Runs > 1 {
		facts = append(facts, fmt.Sprintf("%d of %d runs failed", len(t.Failures), t.Runs))
	}
	if t.Unfinished {
		facts = append(facts, "did not finish")
	}
	if len(facts) > 0 {
		p.WriteString(" (" + strings.Join(facts, ", ") + ")")
	}
	p.WriteByte('\n')
	if !d.bare && t.Status == dox.Fail {
		d.failedRuns(p, t)
	}
}

// failedRuns adds each different output once.
func (d *Dox) failedRuns(p *page, t dox.Test) {
	times := map[string]int{}
	for _, f := range t.Failures {
		times[f.Output]++
	}
	for _, f := range t.Failures {
		n := times[f.Output]
		delete(times, f.Output)
		switch {
		case n == 0 || f.Output == "":
			continue
		case n > 1:
			p.line("   ", d.faint(fmt.Sprintf("run %d and %d more:", f.Run, n-1)))
		case t.Runs > 1:
			p.line("   ", d.faint(fmt.Sprintf("run %d:", f.Run)))
		}
		doxOutput(p, f.Output)
	}
}

func (d *Dox) problem(p *page, pkg dox.Package) {
	if pkg.Problem == "" {
		return
	}
	p.line(" ", d.bad("!"), " ", visible.Escape(pkg.Problem))
	if !d.bare {
		doxOutput(p, pkg.Output)
	}
}

// doxOutput adds output whole, and indented unless the testing package has done that.
func doxOutput(p *page, output string) {
	const margin = "    "
	indent := ""
	for line := range strings.Lines(output) {
		if !strings.HasPrefix(line, margin) {
			indent = margin
		}
	}
	for line := range strings.Lines(output) {
		p.line(indent, wholeLine(strings.TrimSuffix(line, "\n")))
	}
}

func wholeLine(line string) string { return visible.Line(line, math.MaxInt32) }
