package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// title names a case in the list: as a sentence, or by its path if it is a whole file.
func (m *formatter) title(c event.Case) string {
	title := sentence(c.Name)
	if c.Name == "" {
		title = m.file(c.File)
	}
	if c.Row != "" {
		return short(title) + ": " + short(c.Row)
	}
	return short(title)
}

func sentence(name string) string {
	words := strings.ReplaceAll(strings.TrimPrefix(name, "test_"), "_", " ")
	if strings.TrimSpace(words) == "" {
		return name
	}
	first, size := utf8.DecodeRuneInString(words)
	return string(unicode.ToTitle(first)) + words[size:]
}

// verdict gives a case's entry in the list.
func (m *formatter) verdict(e event.CaseEnd) string {
	because := func(what string) string {
		if e.Reason == "" {
			return what
		}
		return what + ": " + short(e.Reason)
	}
	mark, detail := m.mark(e.Verdict), seconds(e.Duration)
	switch e.Verdict {
	case event.Pass:
		if e.Reason != "" {
			detail += ", " + because("expected failure")
		}
		if e.Flaky {
			mark = m.warning("✔")
			detail += fmt.Sprintf(", flaky: passed at attempt %d", len(e.Retried)+1)
		}
	case event.Skip:
		detail = because("skipped")
	case event.NotRun:
		detail += ", " + because("cut off")
	}
	var p page
	p.line(" ", mark, " ", m.title(e.Case), " ", m.faint("("+detail+")"+tagList(" [", e.Tags, "]")))
	if !needsRecap(e.Verdict) {
		m.advice(&p, 3, "kept:", e.Kept)
	}
	return p.String()
}

// tagList gives tags between two texts, or "" if there are none.
func tagList(before string, tags []string, after string) string {
	if len(tags) == 0 {
		return ""
	}
	return before + short(strings.Join(tags, ", ")) + after
}

func needsRecap(v event.Verdict) bool { return v == event.Fail || v == event.Unclassified }

// stepIndent is the column of a step's text, after its line number.
const stepIndent = 8

// step gives the verbose text of a step of a case in file.
func (m *formatter) step(s event.Step, file string) string {
	place := ""
	if s.Pos.File != "" && s.Pos.File != file {
		place = "   " + m.position(event.Position{File: s.Pos.File, Line: s.Pos.Line})
	} else if s.Pos.Line > 0 {
		place = strconv.Itoa(s.Pos.Line)
	}
	lead := m.faint(fmt.Sprintf("%*s", stepIndent-2, place)) + "  "

	var p page
	switch {
	case s.Command != nil && s.Command.Stopped == running:
		m.command(&p, lead, stepIndent, s.Command.Text, running)
	case s.Command != nil:
		m.command(&p, lead, stepIndent, s.Command.Text, timedOutcome(s.Command))
		m.streams(&p, stepIndent, s.Command, "", longLimit())
	case s.Check != "":
		p.hanging(lead+m.good("ok:")+" ", stepIndent+len("ok: "), visible.Lines(s.Check, shortLimit()))
	default:
		p.hanging(lead+m.faint("print:")+" ", stepIndent+len("print: "), visible.Lines(s.Print, longLimit()))
	}
	return p.String()
}

func timedOutcome(c *event.Command) string { return outcome(c) + ", " + seconds(c.Duration) }

// buildStart and buildEnd give the verbose text of a build command.
func (m *formatter) buildStart(e event.BuildStart) string {
	var p page
	m.command(&p, m.strong("build:")+" ", len("build: "), e.Script, "")
	return p.String()
}

func (m *formatter) buildEnd(e event.BuildEnd) string {
	var p page
	m.streams(&p, 3, &e.Command, "", longLimit())
	p.line(" ", m.good("✔"), " Built ", m.faint("("+seconds(e.Command.Duration)+")"))
	return p.String()
}
