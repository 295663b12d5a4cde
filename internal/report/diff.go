package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// contextBytes bounds the length of an unchanged line.
const contextBytes = 200

func (m *formatter) diff(p *page, d event.Diff) {
	last := 0
	for _, l := range d {
		last = max(last, l.Line)
	}
	digits := len(strconv.Itoa(last))
	width := len("got ") + digits
	remark := func(text string) {
		p.line("  ", strings.Repeat(" ", width), " ", m.warning(`\ `+text))
	}

	differences, partners := pairUp(d)
	shown, doubled := visible.Contrast(differences)
	next, caretRows := 0, 0
	for _, l := range d {
		switch l.Op {
		case event.Same:
			number := fmt.Sprintf("%*s", width, lineNumber(l))
			p.line("  ", m.faint(number), "   ", visible.Line(l.Text, contextBytes))
		case event.Elided:
			p.line("  ", m.faint(fmt.Sprintf("%*s   %s", width, "", elision(l))))
		case event.Want, event.Got:
			label, whole, part := fmt.Sprintf("%-*s -", width, "want"), m.bad, m.badPart
			if l.Op == event.Got {
				label, whole, part = fmt.Sprintf("got %*s +", digits, lineNumber(l)), m.good, m.goodPart
			}
			s := shown[next]
			if partners[next] < 0 || s.Before == "" && s.After == "" {
				s = visible.Contrasted{Before: s.String()} // no part stands out
			}
			text := whole(s.Before) + part(s.Differing) + whole(s.After)
			p.line("  ", whole(label), " ", text)
			// Carets go under what came, or under what was wanted if something is only missing.
			if other := partners[next]; other >= 0 && !m.options.Color && caretRows < maxCaretRows &&
				(l.Op == event.Got || shown[other].Differing == "") {
				if row := carets(shown[next], shown[other]); row != "" {
					p.line("  ", strings.Repeat(" ", width+len(" + ")), row)
					caretRows++
				}
			}
			next++
		}
		if l.NoNewline {
			remark("no newline at the end")
		}
	}
	if doubled {
		remark(`above, \\ is a backslash and a single \ starts an escape`)
	}
}

func lineNumber(l event.DiffLine) string {
	if l.Line == 0 {
		return ""
	}
	return strconv.Itoa(l.Line)
}

func elision(l event.DiffLine) string {
	if l.Differing == 0 {
		return notShown(l.Count, "line")
	}
	return fmt.Sprintf("[... %s not shown, with %s]",
		phrase.Count(l.Count, "line"), phrase.Count(l.Differing, "difference"))
}

// pairUp lists the Want and Got lines of d. In each run of differences it pairs the nth wanted
// line with the nth actual one, and gives the index of each line's partner. A line left over
// has -1, but is still contrasted with the last line of the other side.
func pairUp(d event.Diff) (differences []visible.Difference, partners []int) {
	var wants, gots []int // the current run, as indexes of differences
	match := func(side, others []int) {
		for n := len(others); n > 0 && n < len(side); n++ {
			differences[side[n]].Other = differences[others[len(others)-1]].Text
		}
	}
	endRun := func() {
		for n := range min(len(wants), len(gots)) {
			want, got := &differences[wants[n]], &differences[gots[n]]
			want.Other, got.Other = counterparts(want.Text, got.Text)
			partners[wants[n]], partners[gots[n]] = gots[n], wants[n]
		}
		match(wants, gots)
		match(gots, wants)
		wants, gots = nil, nil
	}
	for _, l := range d {
		if l.Op == event.Same || l.Op == event.Want && len(gots) > 0 {
			endRun()
		}
		switch l.Op {
		case event.Want:
			wants = append(wants, len(differences))
		case event.Got:
			gots = append(gots, len(differences))
		default:
			continue
		}
		differences = append(differences, visible.Difference{Text: l.Text, Other: l.Text})
		partners = append(partners, -1)
	}
	endRun()
	return differences, partners
}
