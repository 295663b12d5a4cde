// Package learn compares the outputs of two runs, and covers what varies with the narrowest named patterns.
package learn

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/match"
)

// A Draft is an exact expectation that holds for the output of one run.
type Draft struct {
	Scope    match.Scope
	Strict   bool
	HasModes bool // its format can also check lines in any order
	Actual   string
	Captures map[string]string
	// Old and New are the expectation before and after the update. The lines of a list are joined by newlines.
	Old, New string
	// File is the text of a Markdown page, in whose commands a new capture would replace {{name}}.
	File string
	// Script is other text that the output may quote, such as the source of the case.
	Script string
	// Isolated says that the later checks of the case do not see what this one captures.
	Isolated bool
	// Spell returns New with the holes filled in, both as source for its file and as an expectation.
	Spell func(holes []Hole) (source string, want match.Expectation, ok bool)
}

// A Hole is a pattern that takes the place of some bytes of a Draft's New, all on one line.
type Hole struct {
	Start, End int
	Pattern    string
}

// Fill returns text with each hole replaced by its pattern. The holes must be in order.
func Fill(text string, holes []Hole) string {
	var out strings.Builder
	done := 0
	for _, h := range holes {
		out.WriteString(text[done:h.Start] + h.Pattern)
		done = h.End
	}
	return out.String() + text[done:]
}

// match checks the draft's output against want, and returns the captures. earlier holds those of earlier checks.
func (d *Draft) match(
	ctx context.Context, want match.Expectation, earlier map[string]string,
) (map[string]string, bool) {
	scope := d.Scope
	if len(earlier) > 0 {
		scope.Vars = maps.Clone(earlier)
		maps.Copy(scope.Vars, d.Scope.Vars)
	}
	outcome, err := scope.Check(ctx, d.Actual, want, match.Options{Strict: d.Strict})
	return outcome.Captures, err == nil && outcome.Mismatch == nil
}

// A Lesson is an expectation that holds for several runs.
type Lesson struct {
	Source string // in the syntax of its file
	// Standalone is Source without the captures that Capture has added to tie it to other lessons.
	Standalone string

	want  match.Expectation
	draft *Draft
	gaps  []gap // of draft.New
}

// HoldsFor reports whether the lesson, as Lines returned it, matches the output of d.
func (l *Lesson) HoldsFor(ctx context.Context, d *Draft) bool {
	_, ok := d.match(ctx, l.want, nil)
	return ok
}

// Lines returns the first draft with patterns where the second differs, and where it has a new line
// with a time of the period. The result has been checked against both outputs. It has no new captures; see Capture.
func Lines(ctx context.Context, first, second *Draft, period Period) (*Lesson, *Variation) {
	try := func(d *Draft, gaps []gap) *Lesson {
		source, want, ok := d.Spell(holesOf(gaps))
		if l := (&Lesson{source, source, want, d, gaps}); ok && l.HoldsFor(ctx, first) && l.HoldsFor(ctx, second) {
			return l
		}
		return nil
	}
	gaps, variation := findGaps(first, second, period)
	if variation == nil {
		if l := try(first, gaps); l != nil {
			return l, nil
		}
		variation = &Variation{
			First: first.Actual, Second: second.Actual,
			Reason: "no named patterns make one expectation of both outputs",
			line:   firstDifference(strings.Split(first.Actual, "\n"), strings.Split(second.Actual, "\n")),
		}
	}
	// One draft may serve for both outputs as it is, if a pattern that it has kept is wide enough.
	for _, d := range []*Draft{first, second} {
		times, _ := findGaps(d, d, period)
		if l := try(d, times); l != nil {
			return l, nil
		}
	}
	return nil, variation
}

func holesOf(gaps []gap) (holes []Hole) {
	for _, g := range gaps {
		holes = append(holes, Hole{g.start, g.end, g.pattern})
	}
	return holes
}

// expectedLines returns the lines of an expectation that are not blank, trimmed, and the offset of each.
func expectedLines(text string) (lines []string, offsets []int) {
	at := 0
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			lines, offsets = append(lines, trimmed), append(offsets, at+strings.Index(line, trimmed))
		}
		at += len(line)
	}
	return lines, offsets
}

// findGaps returns the parts of first.New that need a pattern, or says why no patterns will do.
func findGaps(first, second *Draft, period Period) (all []gap, _ *Variation) {
	a, offsets := expectedLines(first.New)
	b, _ := expectedLines(second.New)
	if v := shapeVariation(a, b, first.Actual, second.Actual); v != nil {
		return nil, v
	}
	f := newFitter(first.Scope.Library, period, func(name string) bool {
		_, isVar := first.Scope.Vars[name]
		_, isCapture := first.Captures[name]
		return isVar || isCapture
	})
	old, today := lineSet(first.Old), f.todayGaps(a, cmp.Or(first.Script, first.File))
	for i, line := range a {
		if line == b[i] && old[line] {
			continue
		}
		gaps, stuck := f.gaps(line, b[i])
		if stuck >= 0 {
			v := &Variation{First: first.Actual, Second: second.Actual, line: i}
			v.Reason = fmt.Sprintf("no named pattern fits both %.80q and %.80q", line, b[i])
			return nil, v
		}
		for _, name := range today[i] {
			at, _ := slices.BinarySearchFunc(gaps, name.start+1, func(g gap, at int) int { return g.end - at })
			if at == len(gaps) || name.end <= gaps[at].start {
				gaps = slices.Insert(gaps, at, name)
			}
		}
		for _, g := range gaps {
			g.start, g.end = g.start+offsets[i], g.end+offsets[i]
			all = append(all, g)
		}
	}
	return all, nil
}
