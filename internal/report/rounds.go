package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/repeat"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// Rounds is the report of `starcheck repeat`. With Verbose it shows every round's
// output, with Quiet none, and otherwise that of the first failure of each cause.
type Rounds struct {
	*formatter
	planned        int // 0 if unknown
	began          time.Time
	out            console // its lock guards the counts
	passed, failed int
}

// NewRounds starts a report, which End must finish. planned is the number of rounds, or 0.
func NewRounds(w io.Writer, planned int, o TextOptions) *Rounds {
	r := &Rounds{formatter: newFormatter("", o), planned: planned, began: time.Now(), out: console{w: w}}
	if o.Progress {
		r.out.lock()
		defer r.out.unlock() // starts the timer
		r.out.progress = r.progress
	}
	return r
}

func (r *Rounds) progress() string {
	done, elapsed := r.passed+r.failed, time.Since(r.began).Seconds()
	rounds := phrase.Count(done, "round")
	if r.planned > 0 {
		rounds = fmt.Sprintf("%d/%d rounds", done, r.planned)
	}
	rate := float64(done) / elapsed
	return r.statusLine(fmt.Sprintf("%s, %d failed, %.1fs, %.0f a second", rounds, r.failed, elapsed, rate))
}

// Round reports one round, with its group if it failed.
func (r *Rounds) Round(round repeat.Round, group *repeat.Group) error {
	r.out.lock()
	defer r.out.unlock()
	if group == nil {
		r.passed++
	} else {
		r.failed++
	}
	if !r.options.Quiet && (r.options.Verbose || group != nil && group.Count == 1) {
		r.out.print(r.round(round))
	}
	return r.out.err
}

func (r *Rounds) round(round repeat.Round) string {
	var p page
	title := fmt.Sprintf(" round %d (%s)", round.Number, seconds(round.Duration))
	if round.Verdict == event.Pass {
		p.line(r.good("ok"), title)
	} else {
		p.line(r.badHead("FAIL"), title, ": ", short(round.Failures[0].Message))
	}
	for _, stream := range [][2]string{{"stdout", round.Stdout}, {"stderr", round.Stderr}} {
		if stream[1] != "" {
			p.line(r.faint(stream[0] + ":"))
			p.hanging("  ", 2, visible.Lines(stream[1], visible.Limit{Head: 5000, Tail: 5000, LineBytes: 2000}))
		}
	}
	return p.String()
}

// End sums up. stopped says why the rounds ended early, if they did.
func (r *Rounds) End(s *repeat.Summary, stopped string) error {
	r.out.lock()
	defer r.out.unlock()
	var p page
	if r.out.started {
		p.line()
	}
	if stopped != "" {
		p.line("stopped: ", short(stopped))
	}
	if s.Skipped {
		p.line("skipped: ", short(s.SkipReason))
	}
	if len(s.Groups) > 0 && !r.options.Quiet {
		p.line(r.strong(phrase.Count(len(s.Groups), "cause") + " of failure:"))
		width := len(fmt.Sprint(s.Groups[0].Count))
		for _, g := range s.Groups {
			count := r.bad(fmt.Sprintf("  %*dx", width, g.Count))
			p.line(count, fmt.Sprintf(" first in round %d: ", g.First), short(g.Cause))
		}
	}
	p.line("failure rate: ", s.Rate())
	if d := &s.Durations; s.Runs() > 0 {
		p.line(fmt.Sprintf("time: min %s, median %s, p95 %s, max %s; %s in all", threeDigits(d.Min),
			threeDigits(d.Percentile(50)), threeDigits(d.Percentile(95)), threeDigits(d.Max), threeDigits(s.Elapsed)))
	}
	if s.CutOff > 0 {
		p.line("cut off: ", phrase.Count(s.CutOff, "round"))
	}
	paint := r.good
	if s.Failed > 0 || s.Passed == 0 {
		paint = r.badHead
	}
	p.line(paint(fmt.Sprintf("%d/%d PASSED", s.Passed, s.Runs())))
	return r.out.close(p.String())
}

// threeDigits shows a duration to three digits.
func threeDigits(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return strings.Replace(d.Round(unit).String(), "µ", "u", 1)
}
