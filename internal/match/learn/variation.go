package learn

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A Variation says why no expectation can be written for an output.
type Variation struct {
	Reason        string // a clause such as "the number of lines varies"
	First, Second string // the outputs; they are equal if the cause is a time
	Reordered     bool   // the lines are the same, in another order
	line          int    // of the outputs, from 0, that is to be shown
}

// shownLines is how many lines of each output a Variation shows.
const shownLines = 20

// Notes shows both outputs, or the part of them that matters. It shows nothing if they are equal.
func (v *Variation) Notes() []event.Note {
	if v.First == v.Second {
		return nil
	}
	excerpt := func(text string) string {
		lines := slices.Collect(strings.Lines(text))
		from := max(0, min(v.line-shownLines/4, len(lines)-shownLines))
		to := min(len(lines), from+shownLines)
		leftOut := func(n int) string {
			if n == 0 {
				return ""
			}
			return "(" + phrase.Count(n, "line") + " not shown)\n"
		}
		if text == "" {
			return "(empty)"
		}
		return leftOut(from) + strings.Join(lines[from:to], "") + leftOut(len(lines)-to)
	}
	return []event.Note{{Label: "run 1", Text: excerpt(v.First)}, {Label: "run 2", Text: excerpt(v.Second)}}
}

// Compare is for values that can hold no patterns, such as golden ones. It says how first and second differ, or returns
// nil. A time of the period counts as a difference, unless its line is also in old, the present value.
func Compare(first, second, old string, period Period) *Variation {
	if first == second {
		if now := period.currentTime(first, old); now != "" {
			return &Variation{Reason: fmt.Sprintf("%q is the time of this run", now), First: first, Second: second}
		}
		return nil
	}
	a, b := slices.Collect(strings.Lines(first)), slices.Collect(strings.Lines(second))
	if v := shapeVariation(a, b, first, second); v != nil {
		return v
	}
	line := firstDifference(a, b)
	return &Variation{Reason: "the output varies from run to run", First: first, Second: second, line: line}
}

// shapeVariation returns a variation if the lines a and b, which stand for the outputs, do not correspond one to one.
func shapeVariation(a, b []string, first, second string) *Variation {
	v := &Variation{First: first, Second: second}
	switch {
	case len(a) != len(b):
		v.Reason = "the number of lines varies"
	case reordered(a, b):
		v.Reason, v.Reordered = "the order of the lines varies", true
	default:
		return nil
	}
	v.line = firstDifference(strings.Split(first, "\n"), strings.Split(second, "\n"))
	return v
}

func firstDifference(a, b []string) (i int) {
	for i < min(len(a), len(b)) && a[i] == b[i] {
		i++
	}
	return i
}

// reordered reports whether the same lines come in another order, apart from the words in them that vary.
func reordered(a, b []string) bool {
	if slices.Equal(a, b) {
		return false
	}
	runs := map[string]int{} // a bit for each run that has the word
	for bit, lines := range [][]string{a, b} {
		for _, line := range lines {
			for _, w := range words(line) {
				runs[w] |= 1 << bit
			}
		}
	}
	for _, varies := range []func(string) bool{
		func(w string) bool { return runs[w] != 3 },
		func(w string) bool { return runs[w] != 3 || strings.ContainsFunc(w, isDigit) },
	} {
		shapes := func(lines []string) (all []string) {
			for _, line := range lines {
				all = append(all, strings.Join(slices.DeleteFunc(words(line), varies), " "))
			}
			return all
		}
		stays := func(w string) bool { return !varies(w) }
		x, y := shapes(a), shapes(b)
		if slices.Equal(x, y) {
			break
		}
		// Lines of which nothing is left are no evidence of order.
		vanishes := func(line string) bool { return len(words(line)) > 0 && !slices.ContainsFunc(words(line), stays) }
		if slices.Sort(x); slices.Equal(x, slices.Sorted(slices.Values(y))) && !slices.ContainsFunc(a, vanishes) {
			return true
		}
	}
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
