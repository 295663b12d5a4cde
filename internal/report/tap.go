package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/event"
)

// NewTAP returns a reporter that writes one run to w as TAP version 13, in the
// plan's order. Of o, only Dir and Rerun matter.
func NewTAP(w io.Writer, o TextOptions) event.Reporter {
	return &tap{ledger: newLedger(o), out: bufio.NewWriter(w)}
}

// A tap keeps "ok" or "not ok" in a slot's heading, and what follows the number in its entry.
type tap struct {
	ledger
	out     *bufio.Writer // it keeps its first error
	points  int
	trouble string // why the run is no success, whatever its cases did
	bailed  bool
}

func (t *tap) Report(e event.Event) error {
	if t.bailed {
		return t.out.Flush()
	}
	t.follow(e)
	switch e := e.(type) {
	case event.RunStart:
		t.print("TAP version 13\n")
		if e.Seed != nil {
			t.comment(fmt.Sprintf("shuffled with --shuffle=%d\n", *e.Seed))
		}
	case event.BuildEnd:
		if e.Failure != nil {
			t.comment(t.build(e))
			t.bail("the build failed")
		}
	case event.CaseEnd:
		t.endCase(e)
	case event.Notice:
		t.comment(t.notice(e))
		if !e.Warning && t.trouble == "" {
			t.trouble = e.Text
		}
	case event.RunEnd:
		t.endRun(e)
	}
	return t.out.Flush()
}

func (t *tap) endCase(e event.CaseEnd) {
	s, a := t.finish(e.Case)
	s.heading, s.entry = "not ok", tapText(t.id(e.Case))
	switch {
	case e.Verdict == event.Skip:
		s.heading = "ok"
		s.entry += strings.TrimRight(" # SKIP "+tapText(e.Reason), " ") + "\n"
	case e.Verdict == event.NotRun:
		s.entry += t.diagnostics("not_run", event.Failure{Message: whyNotRun(e)}, "")
	case e.Verdict != event.Pass:
		s.entry += t.diagnostics(string(e.Verdict), chiefFailure(e), t.recap(e, a))
	case e.Reason != "":
		s.entry += " # TODO " + tapText(e.Reason) + "\n"
	case e.Flaky && len(e.Retried) > 0:
		s.heading = "ok"
		s.entry += t.diagnostics("flaky", e.Retried[0], t.account(e.Retried[0]))
	default:
		s.heading = "ok"
		s.entry += "\n"
	}
	t.drain(false, t.point)
}

func (t *tap) point(s *slot) {
	t.points++
	t.print(s.heading + " " + strconv.Itoa(t.points) + " - " + s.entry)
}

// diagnostics ends a test's line and adds its YAML, in the subset that prove reads.
func (t *tap) diagnostics(verdict string, f event.Failure, account string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n  ---\n  verdict: %s\n  message: %s\n", verdict, yamlText(short(f.Message)))
	if f.Pos.File != "" {
		fmt.Fprintf(&b, "  file: %s\n", yamlText(short(t.file(f.Pos.File))))
	}
	if f.Pos.Line > 0 {
		fmt.Fprintf(&b, "  line: %d\n", f.Pos.Line)
	}
	// A block takes its indentation from its first line, and prove needs it on empty lines too.
	if account = strings.TrimLeft(account, " \n"); account != "" {
		b.WriteString("  report: |\n")
		for line := range strings.Lines(account) {
			b.WriteString("    " + line)
		}
	}
	return b.String() + "  ...\n"
}

func (t *tap) endRun(e event.RunEnd) {
	t.drain(true, t.point)
	t.comment(t.closing(e))
	switch {
	case e.Stopped != "":
		t.bail(e.Stopped)
	case t.trouble != "":
		t.bail(t.trouble)
	case t.points == 0:
		t.print("1..0 # SKIP no case to run\n")
	default:
		t.print("1.." + strconv.Itoa(t.points) + "\n")
	}
}

func (t *tap) bail(reason string) {
	t.print("Bail out! " + tapText(reason) + "\n")
	t.bailed = true
}

func (t *tap) comment(lines string) {
	for line := range strings.Lines(lines) {
		t.print("# " + line)
	}
}

func (t *tap) print(lines string) { _, _ = t.out.WriteString(defuse(portable(lines))) }

// tapText fits any text into a test's line, where "#" would start a directive.
func tapText(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(portable(short(s)), `\`, `\\`), "#", `\#`)
}

// yamlText quotes escaped text. Within single quotes only the quote is special.
func yamlText(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
