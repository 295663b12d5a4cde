package htmlpage

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// timelineWidth is the width of the drawing, in its own units. A lane is one unit high.
	timelineWidth = 1000
	// narrowBar is the width below which neighbours with one status are drawn as one bar.
	narrowBar = 4
	// thinnestBar keeps the shortest case in sight.
	thinnestBar = 1.5
)

// A timeline shows when each case ran. Cases that overlap are in different lanes.
type timeline struct {
	Bars          []bar
	Lanes, Height int // Height is in pixels
	Ticks         []string
}

type bar struct {
	Class, Title string
	Case         int // the place of its first case in Run.Cases, or -1 for a build
	Lane         int
	X, Width     float64
	cases        int
}

// newTimeline returns nil if no case has times.
func newTimeline(run *Run) *timeline {
	var order []int
	whole := max(run.Duration, 1)
	for i, c := range run.Cases {
		if c.Ran != nil {
			order, whole = append(order, i), max(whole, c.Ran.To)
		}
	}
	if order == nil {
		return nil
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(run.Cases[a].Ran.From, run.Cases[b].Ran.From)
	})
	scale := func(d time.Duration) float64 { return timelineWidth * float64(d) / float64(whole) }
	t := &timeline{}
	for _, b := range run.Builds {
		d := b.To - b.From
		t.Bars = append(t.Bars, bar{
			Class: "build", Title: "build, " + took(d), Case: -1, X: scale(b.From), Width: scale(d),
		})
	}
	type lane struct {
		free time.Duration
		last int // in t.Bars
	}
	var lanes []lane
	for _, i := range order {
		c := &run.Cases[i]
		b := bar{Class: string(c.Status), Case: i, X: scale(c.Ran.From), Width: scale(c.Ran.To - c.Ran.From), cases: 1}
		if b.Lane = slices.IndexFunc(lanes, func(l lane) bool { return l.free <= c.Ran.From }); b.Lane < 0 {
			b.Lane, lanes = len(lanes), append(lanes, lane{last: -1})
		}
		l := &lanes[b.Lane]
		if l.free = c.Ran.To; l.last < 0 || !t.Bars[l.last].absorb(b) {
			b.Title = c.ID + ": " + c.Status.Label() + ", " + took(c.Ran.To-c.Ran.From)
			l.last, t.Bars = len(t.Bars), append(t.Bars, b)
		}
	}
	t.finish(len(run.Builds), len(lanes), whole)
	return t
}

// absorb widens b to take in next, if both fit in a narrow bar. That bounds the bars of a lane.
func (b *bar) absorb(next bar) bool {
	width := next.X + next.Width - b.X
	if b.Class != next.Class || width > narrowBar {
		return false
	}
	b.Width = width
	b.cases++
	return true
}

func (t *timeline) finish(builds, lanes int, whole time.Duration) {
	for i := range t.Bars {
		b := &t.Bars[i]
		b.Width = max(b.Width, thinnestBar)
		if b.X = min(b.X, timelineWidth-b.Width); b.cases > 1 {
			b.Title += fmt.Sprintf(", and %d more", b.cases-1)
		}
	}
	// The most pressing come last, so that no other bar covers them.
	cases := t.Bars[builds:]
	slices.SortStableFunc(cases, func(a, b bar) int { return Status(b.Class).rank() - Status(a.Class).rank() })
	const laneHeight, mostHeight, ticks = 16, 256, 4
	t.Lanes, t.Height, t.Ticks = lanes, min(lanes*laneHeight, mostHeight), []string{"0"}
	for i := range time.Duration(ticks) {
		t.Ticks = append(t.Ticks, took(whole*(i+1)/ticks))
	}
}
