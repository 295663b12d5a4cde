package clitest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
	"github.com/starcheck/starcheck/internal/text/visible"
)

const (
	maxQuoted   = 200  // bytes of a line that a note shows, and that are compared in search of the nearest
	maxFarLines = 2000 // lines that are searched for the nearest when the window has none
)

// A mismatch is an expectation that no line of its window met.
type mismatch struct {
	wanted, previous *expectation // previous is nil for the first
	matches          matcher
	start, at        cursor // of the output, and of the window
	done             *event.Command
}

func (m mismatch) failure(ctx context.Context) *event.Failure {
	searched, after := m.at.take(window)
	f := m.wanted.failure(event.KindCheck, m.headline(searched), 0, len(m.wanted.text))
	f.Command = m.done
	if m.previous != nil {
		f.Trace = []event.Frame{{
			Label: fmt.Sprintf("output line %d matched", m.at.line),
			Pos:   event.Position{File: m.previous.file, Line: m.previous.line},
		}}
	}
	f.Notes = m.hintElsewhere(ctx, after)
	nearest := m.nearest(searched)
	if nearest.Line != 0 {
		f.Notes = append(f.Notes, m.difference(nearest)...)
	} else if f.Notes == nil {
		first, _ := m.start.take(maxFarLines)
		if far := m.nearest(first); far.Line != 0 {
			text := fmt.Sprintf("line %d, outside the window: %s", far.Line, visible.Line(far.Text, maxQuoted))
			f.Notes = []event.Note{{Label: "nearest", Text: text}}
		}
	}
	f.Notes = append(f.Notes, m.wanted.syntaxHints()...)
	f.Diff = m.diff(searched, nearest.Line)
	// Output that the window shows whole is not shown again.
	if m.previous == nil && after.rest == "" && m.done.Stderr == "" {
		f.Stream = "stdout"
	}
	return f
}

// take returns up to n lines from c on, and the place after them.
func (c cursor) take(n int) (lines event.Diff, after cursor) {
	for number, text := range c.lines() {
		if lines = append(lines, event.DiffLine{Text: text, Line: number}); len(lines) == n {
			break
		}
	}
	return lines, c
}

func (m mismatch) headline(searched event.Diff) string {
	switch {
	case m.start.rest == "":
		return "act.sh printed nothing, and this line is expected"
	case len(searched) == 0:
		return fmt.Sprintf("the output ends at line %d, and this line is still expected", m.at.line)
	case len(searched) == 1:
		return fmt.Sprintf("this line does not match line %d of the output", searched[0].Line)
	}
	return fmt.Sprintf("this line matches none of lines %d to %d of the output", searched[0].Line,
		searched[len(searched)-1].Line)
}

// diff sets the wanted line against the nearest one, or else after the window.
func (m mismatch) diff(searched event.Diff, nearest int) event.Diff {
	if len(searched) == 0 {
		return nil
	}
	r := explain.Rows{
		Expected: func(int) event.DiffLine { return event.DiffLine{Text: m.wanted.text} },
		Actual:   func(j int) event.DiffLine { return searched[j] },
	}
	at, n := len(searched), len(searched)
	if nearest > 0 {
		at = nearest - searched[0].Line
	}
	r.Same(0, at, window, 0)
	r.Want(0, 1)
	r.Got(at, min(at+1, n))
	r.Same(at+1, n, window, 0)
	return r.Diff
}

// hintElsewhere says where outside the window the line does occur.
func (m mismatch) hintElsewhere(ctx context.Context, after cursor) []event.Note {
	for number, text := range after.lines() {
		if ctx.Err() != nil {
			return nil
		}
		if m.matches(text) {
			return phrase.Hints("it occurs at line %d, outside the %d-line window; "+
				"expect a line in between to move the window on", number, window)
		}
	}
	before := 0
	for number, text := range m.start.lines() {
		if number > m.at.line || ctx.Err() != nil {
			break
		}
		if m.matches(text) {
			before = number
		}
	}
	stdoutLines := strings.Count(m.done.Stdout, "\n")
	switch {
	case before == 0:
		return nil
	case before == m.at.line:
		return phrase.Hints("it occurs at line %d, which the expectation before it has used", before)
	case before <= stdoutLines && m.at.line > stdoutLines && m.done.Stderr != "":
		return phrase.Hints("it occurs earlier, at line %d: all of stdout comes before stderr, unless act.sh has 2>&1",
			before)
	}
	return phrase.Hints("it occurs earlier, at line %d; lines must come in the order of assert.txt", before)
}

// nearest returns the line most like the wanted one. Its number is 0 if none is much like it.
func (m mismatch) nearest(lines event.Diff) event.DiffLine {
	fixed := placeholder().Split(m.wanted.text[:min(len(m.wanted.text), maxQuoted)], -1)
	j := explain.Nearest(fixed, true, explain.Similar, func(yield func(int, string) bool) {
		for j, line := range lines {
			if !yield(j, line.Text[:min(len(line.Text), maxQuoted)]) {
				return
			}
		}
	})
	if j < 0 {
		return event.DiffLine{}
	}
	return lines[j]
}

// difference names what keeps a line from matching, if that is easy to miss.
func (m mismatch) difference(line event.DiffLine) []event.Note {
	literal, ignoring := m.wanted.placeholders() == nil, explain.Literal(m.wanted.text, line.Text)
	only := explain.Only(line.Text,
		func(edited string) bool { return m.matches(strings.TrimSpace(edited)) },
		func(d explain.Difference) bool { return literal && ignoring(d) })
	var hint string
	switch {
	case only == explain.Whitespace:
		hint = "line %d differs only in inner whitespace, which counts in a line without a placeholder"
	case only != "" && only != explain.ExtraText:
		hint = "line %d differs only in " + string(only)
	case literal && m.joinsStreams(line.Line):
		hint = "stdout has no final newline, so line %d joins its end to the start of stderr"
	case only == explain.ExtraText:
		hint = "it is only part of line %d; a line without a placeholder must match whole"
	default:
		return nil
	}
	return phrase.Hints(hint, line.Line)
}

func (m mismatch) joinsStreams(line int) bool {
	out := m.done.Stdout
	return out != "" && m.done.Stderr != "" && !strings.HasSuffix(out, "\n") && line == strings.Count(out, "\n")+1
}

// syntaxHints names the first thing that looks like a placeholder and is taken literally.
func (e *expectation) syntaxHints() []event.Note {
	for _, at := range e.placeholders() {
		regexpFor, known := e.regexpFor(at)
		if !known {
			near := suggest.Hint(e.text[at[2]:at[3]], slices.Collect(maps.Keys(e.patterns)))
			return phrase.Hints("%s names no pattern, so it stands for itself%s",
				visible.Line(e.text[at[0]:at[1]], maxQuoted), near)
		}
		if at[4] >= 0 && strings.Contains(regexpFor, "{") {
			return phrase.Hints(braceRule)
		}
	}
	_, rest, _ := strings.Cut(placeholder().ReplaceAllLiteralString(e.text, ""), "{{")
	if strings.Contains(rest, ":") && strings.Contains(rest, "}}") {
		return phrase.Hints(braceRule)
	}
	return nil
}

const braceRule = "the regex in {{name:regex}} cannot hold a }; define it under patterns instead"

// scriptHints looks outside assert.txt for the cause of a mismatch.
func scriptHints(w *world.World, o Options, done *event.Command) []event.Note {
	notes := lineEndHints(o.Dir)
	if !strings.Contains(done.Stdout, "not found") && !strings.Contains(done.Stderr, "not found") {
		return notes
	}
	for _, pattern := range append([]string{o.Binary}, o.CopyGlobs...) {
		if matches, _ := glob(w.Root(), pattern); pattern != "" && len(matches) == 0 {
			notes = append(notes, phrase.Hintf("%s matches no file in the project root, so it was not copied", pattern))
		}
	}
	return notes
}

func lineEndHints(dir string) []event.Note {
	if !strings.Contains(readScript(dir), "\r\n") {
		return nil
	}
	return phrase.Hints("act.sh has CRLF line ends, and a shell takes the CR as part of each line; save it with LF")
}
