package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// recapFailures bounds the failures shown for a case, unless the report is verbose.
const recapFailures = 20

// recap gives the details of a case that failed or is unclassified.
func (m *formatter) recap(e event.CaseEnd, log *CaseLog) string {
	var p page
	head := m.badHead("FAIL")
	if e.Verdict == event.Unclassified {
		head = m.warningHead("UNCLASSIFIED")
	}
	took := seconds(e.Duration)
	if len(e.Retried) > 0 {
		took += fmt.Sprintf(", attempt %d", len(e.Retried)+1)
	}
	m.headline(&p, head, short(m.id(e.Case)), took)

	var shown []event.Command
	unexplained := false
	for i, f := range e.Failures {
		if i == recapFailures && !m.options.Verbose {
			p.line(notShown(len(e.Failures)-i, "failure"))
			break
		}
		m.failure(&p, f, shown, shortLimit())
		if f.Command == nil {
			unexplained = unexplained || f.From == ""
		} else {
			shown = append(shown[max(len(shown)-recapFailures, 0):], *f.Command)
		}
	}
	if c := log.lastCommand; unexplained && c != nil && !slices.Contains(shown, *c) {
		m.lastCommand(&p, c)
	}
	if printed := log.prints.join(0, "print"); printed != "" {
		m.labelled(&p, 2, "printed", strings.Split(strings.TrimSuffix(printed, "\n"), "\n"))
	}
	m.advise(&p, e)
	return p.String()
}

// lastCommand adds a command that is not known to be at fault, with what it complained of.
func (m *formatter) lastCommand(p *page, c *event.Command) {
	const label = "last command:"
	m.command(p, "  "+m.faint(label)+" ", len(label)+3, c.Text, outcome(c))
	m.streams(p, 2, c, "stdout", shortLimit())
}

func (m *formatter) headline(p *page, status, name, remark string) {
	p.line(status, " ", m.strong(name), " ", m.faint("("+remark+")"))
}

// flaky shows how a case failed before it passed.
func (m *formatter) flaky(e event.CaseEnd) string {
	var p page
	times := phrase.Count(len(e.Retried), "time")
	m.headline(&p, m.warningHead("FLAKY"), short(m.id(e.Case)), "failed "+times+" first")
	for _, f := range e.Retried[:min(len(e.Retried), 1)] {
		m.failure(&p, f, nil, shortLimit())
	}
	hunt := []string{"starcheck", "repeat", "-n", "100", m.target(e.Case)}
	m.advice(&p, 2, "hunt:", cmdline.Join(append(hunt, m.options.HuntFlags...)))
	return p.String()
}

// RerunWith returns the TextOptions.Rerun for cases that run as `starcheck WORDS... TARGET`.
func RerunWith(words ...string) func(c event.Case, target string) (rerun, accept string) {
	return func(_ event.Case, target string) (rerun, accept string) {
		line := cmdline.Join(slices.Concat([]string{"starcheck"}, words, []string{target}))
		return line + " -v", line + " --update"
	}
}

// advise says where to look and what to type next.
func (m *formatter) advise(p *page, e event.CaseEnd) {
	rerun, accept := m.options.Rerun(e.Case, m.target(e.Case))
	if len(e.Failures) == 0 || slices.ContainsFunc(e.Failures, func(f event.Failure) bool { return !f.Acceptable }) {
		accept = ""
	}
	m.advice(p, 2, "kept:", e.Kept)
	m.advice(p, 2, "rerun:", rerun)
	m.advice(p, 2, "accept:", accept)
}

// advice adds text that is meant to be copied, and so is never cut.
func (m *formatter) advice(p *page, indent int, label, text string) {
	if text != "" {
		pad := strings.Repeat(" ", len("accept: ")-len(label))
		p.line(strings.Repeat(" ", indent), m.faint(label), pad, visible.Escape(text))
	}
}

// build gives the details of a failed build.
func (m *formatter) build(e event.BuildEnd) string {
	var p page
	m.headline(&p, m.badHead("FAIL"), "build", seconds(e.Command.Duration))
	f := *e.Failure
	if f.Command == nil && e.Command.Text != "" {
		f.Command = &e.Command
	}
	m.failure(&p, f, nil, longLimit()) // no case can be rerun to show more
	return p.String()
}

func (m *formatter) notice(e event.Notice) string {
	var p page
	lead := m.badHead("starcheck:") + " "
	if e.Warning {
		lead = m.warningHead("starcheck: warning:") + " "
	}
	p.hanging(lead, 2, visible.Lines(e.Text, longLimit()))
	return p.String()
}

// closing gives the lines that end the report.
func (m *formatter) closing(e event.RunEnd) string {
	var p page
	if e.Stopped != "" {
		p.hanging(m.warningHead("stopped:")+" ", 2, visible.Lines(e.Stopped, shortLimit()))
	}
	for _, file := range e.Updated {
		p.line("updated: ", visible.Escape(m.file(file)))
	}

	c := e.Counts
	summary := fmt.Sprintf("SUMMARY pass=%d fail=%d", c.Pass, c.Fail)
	optional := func(name string, n int) {
		if n != 0 {
			summary += fmt.Sprintf(" %s=%d", name, n)
		}
	}
	optional("skip", c.Skip)
	optional("unclassified", c.Unclassified)
	optional("flaky", c.Flaky)
	optional("not_run", c.NotRun)
	paint := m.good
	if c.Fail > 0 {
		paint = m.badHead
	} else if c.Pass == 0 || c.Unclassified+c.NotRun > 0 || e.Stopped != "" {
		paint = m.warningHead
	}
	p.line(paint(summary))
	return p.String()
}
