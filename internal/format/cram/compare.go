package cram

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/shell"
)

// An outcome is what a block's command gave.
type outcome struct {
	block
	done  event.Command
	lines []string // of outputLines, and the status
}

// A comparison is an outcome together with its expected lines and their differences.
type comparison struct {
	*runner
	outcome
	expected []*expectation
	hunks    []explain.Hunk
}

// judge compares an outcome with its block. It hands a mismatch to the world, and returns any other failure.
func (r *runner) judge(o outcome) error {
	c := comparison{runner: r, outcome: o}
	for _, l := range o.wants {
		c.expected = append(c.expected, newExpectation(l.text))
	}
	forms, ctx := make([]actual, len(o.lines)), r.w.Context()
	c.hunks = explain.Align(len(o.wants), len(o.lines), func(i, j int) bool {
		if forms[j] == nil {
			forms[j] = newActual(r.indent, o.lines[j], r.tmp)
		}
		// After the time limit patterns stop matching, since only they can be slow.
		return (c.expected[i].pattern == nil || ctx.Err() == nil) && c.expected[i].matches(forms[j])
	})
	if len(c.hunks) == 0 {
		r.w.Checked("the output is as written")
		return nil
	}
	if err := world.Cause(ctx); err != nil {
		return r.located(err, o.first)
	}
	for i, e := range c.expected {
		if e.undecided != nil {
			return r.located(&event.Failure{Kind: event.KindLimit, Command: &o.done,
				Message: "cannot tell whether this line matches: " + e.undecided.Error()}, o.wants[i])
		}
	}
	failure := c.explain()
	value, refusal := c.rewrite()
	if failure.Kind != event.KindCheck {
		refusal = "a crash or a missing program is never accepted; if it is meant, write the lines by hand"
	}
	if failure.Acceptable = refusal == ""; refusal != "" {
		if r.w.Updating() {
			failure.Notes = append(failure.Notes, event.Note{Label: "not updated", Text: refusal})
		}
		return failure
	}
	value.Mismatch = failure
	return r.w.Compare(value)
}

// explain describes the hunks, and points at the first.
func (c comparison) explain() *event.Failure {
	show := render
	if c.w.SecretIn(c.done.Stdout) != "" { // once escaped, it would not be masked
		show = func(text string) string { return text }
	}
	want := func(i int) string { return c.wants[i].text[len(c.indent):] }
	rows := explain.Rows{
		Expected: func(i int) event.DiffLine { return event.DiffLine{Text: want(i)} },
		Actual:   func(j int) event.DiffLine { return event.DiffLine{Text: show(c.lines[j]), Line: j + 1} },
	}
	f := &event.Failure{
		Kind: event.KindCheck, Command: &c.done, Stream: "stdout", Diff: rows.Hunks(c.hunks, len(c.lines)),
	}
	h := c.hunks[0]
	i, j := h.Wants.From, h.Lines.From
	kind, how, broken := c.findCrash()
	switch {
	case broken:
		f.Kind, f.Message = kind, how
	case j < h.Lines.To && c.lines[j] == statusLine(c.done.Status) && c.done.Status != 0:
		f.Message = fmt.Sprintf("the command exited with status %d", c.done.Status)
	case j == len(c.lines) && i == len(c.wants)-1 && c.done.Status == 0 && isStatusLine(want(i)):
		f.Message = "the command succeeded, but this line wants it to fail"
	case i == h.Wants.To:
		f.Message = fmt.Sprintf("output line %d is not expected", j+1)
	case j == h.Lines.To:
		f.Message = "the command did not give this line"
	default:
		f.Message = fmt.Sprintf("output line %d does not match", j+1)
		matches := func(text string) bool { return c.expected[i].matches(newActual(c.indent, text, c.tmp)) }
		if only := explain.Only(c.lines[j], matches, explain.Literal(want(i), c.lines[j])); only != "" {
			f.Message += ": it differs only in " + string(only)
		}
	}
	if i == h.Wants.To {
		return c.span(c.first).Locate(f)
	}
	if err := c.expected[i].invalid; err != nil {
		f.Notes = append(f.Notes, event.Note{Label: "bad pattern", Text: err.Error()})
	}
	return c.span(c.wants[i]).Locate(f)
}

func statusLine(status int) string { return "[" + strconv.Itoa(status) + "]" }

func isStatusLine(text string) bool {
	status, err := strconv.Atoi(strings.Trim(text, "[]"))
	return err == nil && status > 0 && text == statusLine(status)
}

// unexpected returns the lines of output that match no expectation.
func (c comparison) unexpected() (lines []string) {
	for _, h := range c.hunks {
		lines = append(lines, c.lines[h.Lines.From:h.Lines.To]...)
	}
	return lines
}

// findCrash reports a crash or a missing program among the unexpected lines.
func (c comparison) findCrash() (kind event.Kind, message string, found bool) {
	lines := c.unexpected()
	text, newStatus := strings.Join(lines, "\n")+"\n", slices.Contains(lines, statusLine(c.done.Status))
	if report, found := crash.Find(c.done.Status, text); found {
		return event.KindCrash, "the command crashed with " + report.String(), true
	}
	if kind, how := world.Ending(c.done, true); newStatus && kind != event.KindStatus {
		return kind, "the command " + how, true
	}
	if words, found := crash.NoticeOfShell(text); found {
		return event.KindCrash, "a program that the command ran crashed: " + words, true
	}
	return event.KindError, "the shell did not find a program", slices.ContainsFunc(lines, shell.SaysNotFound)
}

// rewrite returns the block's expected lines as an update would leave them, or why it must not.
func (c comparison) rewrite() (v world.Value, refusal string) {
	taken, size := c.unexpected(), 0
	for _, text := range taken {
		size += len(c.eol) + len(c.indent) + len(text)
	}
	const tooLarge = "the file would pass the limit of 16 MiB"
	if size > maxFile {
		return v, tooLarge
	}
	// A CR inside a secret has ended a line and been marked (no-eol), so undo that first.
	if name := c.w.SecretIn(strings.ReplaceAll(strings.Join(taken, "\n"), "\r"+noEOL+"\n", "\r")); name != "" {
		return v, "it holds the value of $" + name + ", which is never stored"
	}
	part := world.Part{Start: c.last.to, End: c.last.to}
	var kept []string
	for _, l := range c.wants {
		kept, part.End = append(kept, c.source[l.from:l.to]), l.to
	}
	text := strings.Join(explain.Rewrite(kept, c.hunks, func(j int) string {
		return c.eol + c.indent + c.spell(c.lines[j])
	}), "")
	if c.growth += len(text) - (part.End - part.Start); len(c.source)+c.growth > maxFile {
		return v, tooLarge
	}
	return world.Value{Path: c.path, Exists: true, Old: c.source, New: text, Part: &part}, ""
}

// spell returns an expected line that matches a line of output, in this run and in the next.
func (r *runner) spell(text string) string {
	text = strings.ReplaceAll(text, r.tmp, "$TMPDIR")
	written := render(text)
	isShell := strings.HasPrefix(text, "$ ") || strings.HasPrefix(text, "> ")
	dirs := r.w.Dirs()
	unstable := []string{dirs["WORK"], dirs["HOME"], dirs["BIN"]}      // differ between runs
	if testDir := filepath.Dir(r.path); filepath.Dir(testDir) != "/" { // differs between checkouts
		unstable = append(unstable, testDir)
	}
	if slices.ContainsFunc(unstable, func(dir string) bool { return strings.Contains(text, dir) }) {
		quote := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`).Replace
		glob := quote(written)
		for _, dir := range unstable {
			glob = strings.ReplaceAll(glob, quote(strings.TrimSuffix(render(dir), escSuffix)), "*")
		}
		if isShell {
			glob = "?" + glob[1:]
		}
		return glob + globSuffix
	}
	switch {
	case isShell:
		return fmt.Sprintf(`\x%02x`, text[0]) + escape(text[1:])
	case strings.HasSuffix(text, reSuffix), strings.HasSuffix(text, globSuffix):
		return escape(text) // or it would match other lines too
	}
	return written
}
