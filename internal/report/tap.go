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
	return &tap{formatter: plainFormatter(o), out: bufio.NewWriter(w)}
}

// A tapPoint is a test point that has no number yet.
type tapPoint struct {
	status string // "ok" or "not ok"
	rest   string // what follows the number
}

type tap struct {
	*formatter
	cases    queue[tapPoint]
	out      *bufio.Writer // it keeps its first error
	points   int
	runError string // why the run is no success, whatever its cases did
	bailed   bool
}

func (t *tap) Report(e event.Event) error {
	if t.bailed {
		return t.out.Flush()
	}
	log := t.cases.Track(e)
	switch e := e.(type) {
	case event.RunStart:
		t.root = e.Root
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
		point := t.point(e, log)
		point.rest += tagList("# tags: ", e.Tags, "\n")
		t.cases.put(e.ID, point)
		t.cases.drain(false, t.printPoint)
	case event.Notice:
		t.comment(t.notice(e))
		if !e.Warning && t.runError == "" {
			t.runError = e.Text
		}
	case event.RunEnd:
		t.endRun(e)
	}
	return t.out.Flush()
}

func (t *tap) point(e event.CaseEnd, log *CaseLog) tapPoint {
	id := tapText(t.id(e.Case))
	switch {
	case e.Verdict == event.Skip:
		return tapPoint{"ok", id + strings.TrimRight(" # SKIP "+tapText(e.Reason), " ") + "\n"}
	case e.Verdict == event.NotRun:
		return tapPoint{"not ok", id + t.diagnostics("not_run", event.Failure{Message: whyNotRun(e)}, "")}
	case e.Verdict != event.Pass:
		return tapPoint{"not ok", id + t.diagnostics(string(e.Verdict), primaryFailure(e), t.recap(e, log))}
	case e.Reason != "":
		return tapPoint{"not ok", id + " # TODO " + tapText(e.Reason) + "\n"}
	case e.Flaky && len(e.Retried) > 0:
		return tapPoint{"ok", id + t.diagnostics("flaky", e.Retried[0], t.details(e.Retried[0]))}
	}
	return tapPoint{"ok", id + "\n"}
}

func (t *tap) printPoint(p tapPoint) {
	t.points++
	t.print(p.status + " " + strconv.Itoa(t.points) + " - " + p.rest)
}

// diagnostics ends a test's line and adds its YAML, in the subset that prove reads.
func (t *tap) diagnostics(verdict string, f event.Failure, details string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n  ---\n  verdict: %s\n  message: %s\n", verdict, yamlText(short(f.Message)))
	if f.Pos.File != "" {
		fmt.Fprintf(&b, "  file: %s\n", yamlText(short(t.file(f.Pos.File))))
	}
	if f.Pos.Line > 0 {
		fmt.Fprintf(&b, "  line: %d\n", f.Pos.Line)
	}
	// A block takes its indentation from its first line, and prove needs it on empty lines too.
	if details = strings.TrimLeft(details, " \n"); details != "" {
		b.WriteString("  report: |\n")
		for line := range strings.Lines(details) {
			b.WriteString("    " + line)
		}
	}
	return b.String() + "  ...\n"
}

func (t *tap) endRun(e event.RunEnd) {
	t.cases.drain(true, t.printPoint)
	t.comment(t.closing(e))
	switch {
	case e.Stopped != "":
		t.bail(e.Stopped)
	case t.runError != "":
		t.bail(t.runError)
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

func (t *tap) print(lines string) { _, _ = t.out.WriteString(defuse(escapeForXMLAndYAML(lines))) }

// tapText fits any text into a test's line, where "#" would start a directive.
func tapText(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(escapeForXMLAndYAML(short(s)), `\`, `\\`), "#", `\#`)
}

// yamlText quotes escaped text. Within single quotes only the quote is special.
func yamlText(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
