package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/history"
)

const (
	// rankedCases is how many cases each list of the overview has.
	rankedCases = 10
	// recentRuns is how many timings make up "lately".
	recentRuns = 5
)

// History lays out recorded runs and the trends of cases.
type History struct{ *formatter }

// NewHistory returns the layout for the project at root.
func NewHistory(root string, o TextOptions) *History { return &History{newFormatter(root, o)} }

func date(t time.Time) string { return t.Local().Format(time.DateTime) }

// Heading is the line that introduces a recorded run.
func (h *History) Heading(r history.Run) string {
	return h.faint(fmt.Sprintf("run %d, %s", r.Number, date(r.Time))) + "\n"
}

// Overview gives a table of the runs, and then the cases that most need attention.
func (h *History) Overview(runs []history.Summary, trends []history.Trend) string {
	var p page
	const layout = "%5v  %-19v  %9v  %6v  %6v  %6v  %12v  %7v"
	head := fmt.Sprintf(layout, "run", "started", "time", "pass", "fail", "skip", "unclassified", "not_run")
	p.line(h.strong(head))
	for _, r := range runs {
		took, paint := seconds(r.Duration), h.good
		if r.Live {
			took = "running"
		} else if r.Duration == 0 {
			took = "cut off"
		}
		if r.Fail > 0 {
			paint = h.bad
		} else if r.Unclassified+r.NotRun > 0 {
			paint = h.warning
		}
		row := fmt.Sprintf(layout, r.Number, date(r.Time), took, r.Pass, r.Fail, r.Skip, r.Unclassified, r.NotRun)
		p.line(paint(row))
	}
	h.rank(&p, "failing", trends, func(t history.Trend) (float64, string) {
		if t.Verdict != event.Fail {
			return 0, ""
		}
		return float64(t.Since), fmt.Sprintf("since run %d", t.Since)
	})
	h.rank(&p, "flakiest", trends,
		func(t history.Trend) (float64, string) { return t.FlakeRate(), percent(t.FlakeRate()) })
	h.rank(&p, "slowest", trends, func(t history.Trend) (float64, string) {
		median := history.Median(t.Durations())
		return float64(median), seconds(median)
	})
	return p.String()
}

// rank lists the cases with the highest scores above zero.
func (h *History) rank(p *page, title string, trends []history.Trend, score func(history.Trend) (float64, string)) {
	type ranked struct {
		history.Trend
		score float64
		label string
	}
	var all []ranked
	for _, t := range trends {
		if n, label := score(t); n > 0 {
			all = append(all, ranked{t, n, label})
		}
	}
	if len(all) == 0 {
		return
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.score, a.score) })
	top, labels, strips := all[:min(len(all), rankedCases)], 0, 0
	for _, r := range top {
		labels, strips = max(labels, len(r.label)), max(strips, len(r.Points))
	}
	p.line()
	p.line(h.strong(title + ":"))
	for _, r := range top {
		p.line(fmt.Sprintf("  %*s  %*s", labels, r.label, strips-len(r.Points), ""), h.strip(r.Points), "  ",
			short(h.id(r.Case)))
	}
	if len(all) > len(top) {
		p.line("  ", notShown(len(all)-len(top), "case"))
	}
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func (h *History) strip(points []history.Point) (marks string) {
	for _, p := range points {
		if p.Verdict == event.Pass && p.Flaky {
			marks += h.warning("~")
		} else {
			marks += h.mark(p.Verdict)
		}
	}
	return marks
}

// Cases gives each case's verdicts, flake rate and timing.
func (h *History) Cases(runs []history.Summary, trends []history.Trend) string {
	var p page
	fact := func(label, text string) { p.line("  ", h.faint(fmt.Sprintf("%-11s", label+":")), " ", text) }
	for i, t := range trends {
		if i > 0 {
			p.line()
		}
		p.line(h.strong(short(h.id(t.Case))))
		since := fmt.Sprintf("%s since run %d", t.Verdict, t.Since)
		if at := slices.IndexFunc(runs, func(r history.Summary) bool { return r.Number == t.Since }); at >= 0 {
			since += ", " + date(runs[at].Time)
		}
		fact("latest", since)
		if len(t.Points) == 0 {
			continue
		}
		span := fmt.Sprintf("  (runs %d to %d)", t.Points[0].Run, t.Points[len(t.Points)-1].Run)
		fact("verdicts", h.strip(t.Points)+h.faint(span))
		fact("flake rate", percent(t.FlakeRate()))
		if times := t.Durations(); len(times) > 0 {
			fact("timing", timing(times))
		}
	}
	return p.String()
}

// timing draws times to scale from zero, and compares the latest with those before.
func timing(times []time.Duration) string {
	bars, longest := []rune("▁▂▃▄▅▆▇█"), max(slices.Max(times), 1)
	var text strings.Builder
	for _, d := range times {
		text.WriteRune(bars[int(float64(len(bars)-1)*float64(max(d, 0))/float64(longest))])
	}
	fmt.Fprintf(&text, "  median %s, last %s", seconds(history.Median(times)), seconds(times[len(times)-1]))
	if split := len(times) - min(recentRuns, len(times)/2); split < len(times) {
		fmt.Fprintf(&text, ", trend %s to %s", seconds(history.Median(times[:split])),
			seconds(history.Median(times[split:])))
	}
	return text.String()
}
