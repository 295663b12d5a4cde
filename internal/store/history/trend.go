package history

import (
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

// A Point is how a case ended in one run.
type Point struct {
	Run      int
	Verdict  event.Verdict
	Duration time.Duration
	Flaky    bool // it passed, at a retry
}

// A Trend is a case's latest entry, and its verdicts in the runs on file, oldest first.
type Trend struct {
	*Entry
	Points []Point
}

// A Summary is a run and its counts as they were recorded.
type Summary struct {
	Run
	event.Counts
}

// Trends returns the runs on file, and the trends of entries.
func (s *Store) Trends(entries []*Entry) ([]Summary, []Trend, error) {
	runs, err := s.Runs()
	summaries, trends := make([]Summary, len(runs)), make([]Trend, len(entries))
	byCase := make(map[caseid.ID]*Trend, len(entries))
	for i, e := range entries {
		trends[i].Entry, byCase[caseid.Of(e.Case)] = e, &trends[i]
	}
	for i, r := range runs {
		eachLine(s.verdicts(&r), nil, func(kind string, f []string) {
			if kind == lineFlaky && len(f) == 3 {
				if t := byCase[idOf(f)]; t != nil && len(t.Points) > 0 {
					t.Points[len(t.Points)-1].Flaky = true
				}
			} else if kind == lineCase && len(f) >= entryFields && isVerdict(event.Verdict(f[3])) {
				v := event.Verdict(strings.Clone(f[3])) // a substring would keep the whole file in memory
				summaries[i].Add(v)
				if t := byCase[idOf(f)]; t != nil {
					t.Points = append(t.Points, Point{Run: r.Number, Verdict: v, Duration: microseconds(f[6])})
				}
			}
		})
		summaries[i].Run = r
	}
	return summaries, trends, err
}

// FlakeRate is the share of steps from one pass or failure to the next at which
// the verdict changed. A pass at a retry is a failure and then a pass. Without
// such a pass, one change is a break or a fix, and gives 0.
func (t Trend) FlakeRate() float64 {
	var attempts []event.Verdict
	retried := false
	for _, p := range t.Points {
		if p.Flaky {
			attempts, retried = append(attempts, event.Fail), true
		}
		if p.Verdict == event.Pass || p.Verdict == event.Fail {
			attempts = append(attempts, p.Verdict)
		}
	}
	steps := len(attempts) - 1
	changes := len(slices.Compact(attempts)) - 1
	if changes < 1 || changes == 1 && !retried {
		return 0
	}
	return float64(changes) / float64(steps)
}

// Durations returns the times of the runs in which the case went to its end, oldest first.
func (t Trend) Durations() (times []time.Duration) {
	for _, p := range t.Points {
		if p.Verdict != event.Skip && p.Verdict != event.NotRun {
			times = append(times, p.Duration)
		}
	}
	return times
}

// Median returns the middle one of times, or 0 if there are none.
func Median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
