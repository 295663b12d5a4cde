package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// FormatFailure gives one failure's evidence as lines that each end in a newline,
// without a case's header or rerun commands. Only o.Color matters: files are
// named from the project root.
func FormatFailure(f event.Failure, o TextOptions) string {
	return newFormatter("", o).details(f)
}

// details returns the text of one failure.
func (m *formatter) details(f event.Failure) string {
	var p page
	m.failure(&p, f, nil, shortLimit())
	return p.String()
}

// shortLimit bounds a piece of evidence to about a screenful.
func shortLimit() visible.Limit { return visible.Limit{Head: 15, Tail: 25, LineBytes: 400} }

// longLimit bounds output that the user has asked to see.
func longLimit() visible.Limit { return visible.Limit{Head: 500, Tail: 500, LineBytes: 2000} }

// A formatter turns events into text. It has no state that changes during a run.
type formatter struct {
	style
	paths
	options TextOptions
}

// newFormatter takes the project's root, or "" if a RunStart will give it.
func newFormatter(root string, o TextOptions) *formatter {
	if o.Rerun == nil {
		o.Rerun = RerunWith()
	}
	return &formatter{style: newStyle(o.Color), paths: paths{root: root, dir: o.Dir}, options: o}
}

// failure adds f to the page. shown lists the commands of the failures above it.
func (m *formatter) failure(p *page, f event.Failure, shown []event.Command, output visible.Limit) {
	message := visible.Lines(f.Message, shortLimit())
	if len(message) == 0 {
		message = []string{short(string(f.Kind))}
	}
	message[0] = m.strong(message[0])
	place := ""
	if f.Pos.File != "" {
		place = m.position(f.Pos) + ": "
	}
	p.hanging(place, 2, message)
	m.source(p, f)
	m.trace(p, f.Trace)
	m.diff(p, f.Diff)

	if c := f.Command; c != nil && f.From == event.FromEffects {
		if !slices.Contains(shown, *c) {
			m.lastCommand(p, c)
		}
	} else if c != nil && (len(shown) == 0 || shown[len(shown)-1] != *c) {
		m.command(p, "  ", 2, c.Text, outcome(c))
		if !slices.Contains(shown, *c) {
			m.streams(p, 2, c, f.Stream, output)
		}
	}
	for _, n := range f.Notes {
		if n.IsFile {
			n.Text = m.file(n.Text)
		}
		// A note has a generous limit, as it may be a PATH or a value that nothing else shows.
		limit := visible.Limit{Head: 30, Tail: 30, LineBytes: 2000}
		m.labelled(p, 2, short(n.Label), visible.Lines(cmp.Or(n.Text, "\n"), limit))
	}
}

func (m *formatter) source(p *page, f event.Failure) {
	if f.Source == "" || f.Pos.Line <= 0 {
		return
	}
	text, carets := visible.Underline(f.Source, f.Pos.Col, f.Width)
	number := fmt.Sprintf("  %3d", f.Pos.Line)
	p.line(m.faint(number+" |"), " ", text)
	if f.Pos.Col > 0 {
		pad := strings.Count(carets, " ")
		margin := strings.Repeat(" ", len(number))
		p.line(margin, m.faint(" |"), " ", carets[:pad], m.badHead(carets[pad:]))
	}
}

// traceEnds is how many frames are kept at each end of a deep recursion.
const traceEnds = 8

func (m *formatter) trace(p *page, frames []event.Frame) {
	if hidden := len(frames) - 2*traceEnds; hidden > 1 {
		m.trace(p, frames[:traceEnds])
		p.line("  ", notShown(hidden, "frame"))
		frames = frames[traceEnds+hidden:]
	}
	for _, f := range frames {
		p.line("  ", m.faint(short(f.Label)), " ", m.position(f.Pos))
	}
}

func notShown(n int, noun string) string { return "[... " + phrase.Count(n, noun) + " not shown]" }

// command adds "$ text   (status)" after lead, which is indent columns wide.
func (m *formatter) command(p *page, lead string, indent int, text, status string) {
	lines := visible.Lines(cmp.Or(text, "\n"), visible.Limit{Head: 20, Tail: 10, LineBytes: 2000})
	if status != "" {
		lines[len(lines)-1] += "   " + m.faint("("+status+")")
	}
	p.hanging(lead+m.strong("$")+" ", indent+2, lines)
}

func outcome(c *event.Command) string {
	switch {
	case c.Stopped != "":
		return short(c.Stopped)
	case c.Signal != "":
		return "killed by " + short(c.Signal)
	}
	return "exit " + strconv.Itoa(c.Status)
}

// streams adds what c wrote, except on the stream named omit.
func (m *formatter) streams(p *page, indent int, c *event.Command, omit string, limit visible.Limit) {
	if omit != "stdout" {
		m.labelled(p, indent, "stdout", visible.Lines(c.Stdout, limit))
	}
	if omit != "stderr" {
		m.labelled(p, indent, "stderr", visible.Lines(c.Stderr, limit))
	}
}

// labelled adds lines, if there are any, in a column after "label: ".
func (m *formatter) labelled(p *page, indent int, label string, lines []string) {
	lead := strings.Repeat(" ", indent)
	if label != "" {
		lead += m.faint(label+":") + " "
		indent += utf8.RuneCountInString(label) + len(": ")
	}
	p.hanging(lead, indent, lines)
}
