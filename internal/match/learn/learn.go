// Package learn compares the outputs of two runs, and covers what varies with the narrowest named patterns.
package learn

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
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
	// File is the text round the expectation, if a new capture would give {{name}} in it a meaning.
	File string
	// Spell returns New with the holes made, in the syntax of its file and as an expectation.
	Spell func(holes []Hole) (source string, want match.Expectation, ok bool)
}

// A Hole is a pattern that takes the place of some bytes of a Draft's New, all on one line.
type Hole struct {
	Start, End int
	Pattern    string
}

// Fill returns text with the holes made. They are in order.
func Fill(text string, holes []Hole) string {
	var out strings.Builder
	done := 0
	for _, h := range holes {
		out.WriteString(text[done:h.Start] + h.Pattern)
		done = h.End
	}
	return out.String() + text[done:]
}

// Holds reports whether want matches the draft's output.
func (d *Draft) Holds(ctx context.Context, want match.Expectation) bool {
	outcome, err := d.Scope.Check(ctx, d.Actual, want, match.Options{Strict: d.Strict})
	return err == nil && outcome.Mismatch == nil
}

// A Lesson is an expectation that holds for two runs.
type Lesson struct {
	Source string
	Want   match.Expectation
}

// Lines returns the first draft with patterns where the second differs, and where it has a new line
// with a time of the period. The result has been checked against both outputs.
func Lines(ctx context.Context, first, second *Draft, period Period) (Lesson, *Variation) {
	holes, variation := findHoles(first, second, period)
	if variation == nil {
		if source, want, ok := first.Spell(holes); ok && first.Holds(ctx, want) && second.Holds(ctx, want) {
			return Lesson{source, want}, nil
		}
	}
	// The drafts can differ where one of them serves for both, as a pattern that is there fits more than it must.
	for _, d := range []*Draft{first, second} {
		holes, _ := findHoles(d, d, period)
		if source, want, ok := d.Spell(holes); ok && first.Holds(ctx, want) && second.Holds(ctx, want) {
			return Lesson{source, want}, nil
		}
	}
	if variation == nil {
		variation = &Variation{
			First: first.Actual, Second: second.Actual,
			Reason: "no named patterns make one expectation of both outputs",
			line:   firstDifference(strings.Split(first.Actual, "\n"), strings.Split(second.Actual, "\n")),
		}
	}
	return Lesson{}, variation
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

func findHoles(first, second *Draft, period Period) ([]Hole, *Variation) {
	a, offsets := expectedLines(first.New)
	b, _ := expectedLines(second.New)
	if v := reshaped(a, b, first.Actual, second.Actual); v != nil {
		return nil, v
	}
	n := namer{first: first, second: second, taken: map[string]int{}}
	f := newFitter(first.Scope.Library, period, n.isVariable)
	old := lineSet(first.Old)
	var all []gap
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
		for _, g := range gaps {
			g.start, g.end = g.start+offsets[i], g.end+offsets[i]
			all = append(all, g)
		}
	}
	return n.holes(all), nil
}

// A namer gives names to the values that recur.
type namer struct {
	first, second *Draft
	taken         map[string]int // for each name, the highest number that it has been given
}

func (n namer) isVariable(name string) bool {
	_, isVar := n.first.Scope.Vars[name]
	_, isCapture := n.first.Captures[name]
	return isVar || isCapture
}

// holes returns the patterns for gaps. A value that has a name goes by it, and one that recurs gets one.
func (n namer) holes(gaps []gap) (holes []Hole) {
	type values struct{ first, second string }
	count, names := map[values]int{}, map[values]string{}
	known := map[string]int{} // from which offset a name has its value
	for _, g := range gaps {
		count[values{g.first, g.second}]++
	}
	for _, name := range slices.Sorted(maps.Keys(n.first.Scope.Vars)) {
		if _, captured := n.first.Captures[name]; !captured {
			names[values{n.first.Scope.Vars[name], n.second.Scope.Vars[name]}] = name
		}
	}
	for _, name := range slices.Sorted(maps.Keys(n.first.Captures)) {
		names[values{n.first.Captures[name], n.second.Captures[name]}] = name
		known[name] = strings.Index(n.first.New, "{{"+name+":")
	}
	for _, g := range gaps {
		key, pattern := values{g.first, g.second}, g.pattern
		switch name := names[key]; {
		case g.recursByChance():
		case name != "" && known[name] <= g.start:
			pattern = "{{" + name + "}}"
		case name == "" && count[key] > 1:
			names[key] = n.fresh(n.first.New[max(0, g.start-maxName):g.start])
			pattern = "{{" + names[key] + ":" + g.name + "}}"
		}
		holes = append(holes, Hole{g.start, g.end, pattern})
	}
	return holes
}

// recursByChance reports whether equal values are no sign of one value. Two readings of a clock
// are mostly equal, and a capture would fail when it ticks between them.
func (g gap) recursByChance() bool {
	const preciseFloat = 8
	return g.isTime || g.name == "" || g.name == "duration" || g.name == "float" && len(g.first) < preciseFloat
}

// maxName is how far before a value its name is sought.
const maxName = 24

// fresh returns an unused name for a capture: the word before it, if that will do.
func (n namer) fresh(before string) string {
	base := "id"
	before = strings.TrimRight(before, ` :=#"'-_(`)
	head := strings.TrimRightFunc(before, func(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' })
	label := strings.ToLower(before[len(head):])
	if len(label) > 2 && len(label) < maxName/2 && !endsIn(head, isWord) && n.first.Scope.Library.Expr(label) == "" {
		base = label
	}
	name := base
	for n.taken[name] > 0 || n.isVariable(name) || n.first.Scope.Library.Expr(name) != "" ||
		strings.Contains(n.first.File, "{{"+name+"}}") {
		n.taken[base] = max(n.taken[base], 1) + 1
		name = base + strconv.Itoa(n.taken[base])
	}
	n.taken[name] = max(n.taken[name], 1)
	return name
}
