// Package repeat runs rounds of anything until enough have passed or too many
// have failed, and sums them up in memory that does not grow with their number.
package repeat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

// Options say when to stop. With neither N nor Duration, only failure or the context does.
type Options struct {
	N             int
	Duration      time.Duration
	Parallel      int // 0 means 1
	AllowFailures int
	KeepGoing     bool // go on past AllowFailures

	// Observe, if set, sees each round that counts, one call at a time, with the
	// group of a failed one. Its error ends the rounds, and Run returns it.
	Observe func(Round, *Group) error
}

// A Round is the result of one attempt.
type Round struct {
	Number int // from 1; Run fills it in
	// Verdict is Pass or Fail; NotRun if it was cut off; or Skip, which ends the rounds.
	Verdict  event.Verdict
	Reason   string // for Skip
	Duration time.Duration
	Failures []event.Failure // at least one for Fail
	// Stdout and Stderr are the round's whole output, if it has such a thing.
	Stdout, Stderr string
}

var errCutOff = errors.New("the rounds have ended")

// Run calls try for each round, from as many goroutines as o.Parallel. Rounds
// still running at the end are cut off through their context, and waited for.
func Run(ctx context.Context, o Options, try func(ctx context.Context, number int) Round) (*Summary, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if o.Duration > 0 {
		defer time.AfterFunc(o.Duration, func() { stop(errCutOff) }).Stop()
	}
	l := &loop{Options: o, stop: stop, summary: Summary{byKey: map[string]*Group{}}}
	workers := proc.RoomFor(max(o.Parallel, 1))
	if o.N > 0 {
		workers = min(workers, o.N)
	}
	began := time.Now()
	var started atomic.Int64
	var all sync.WaitGroup
	for range workers {
		all.Go(func() {
			for ctx.Err() == nil {
				number := int(started.Add(1))
				if o.N > 0 && number > o.N {
					return
				}
				round := try(ctx, number)
				round.Number = number
				l.record(round)
			}
		})
	}
	all.Wait()
	l.summary.Elapsed = time.Since(began)
	slices.SortFunc(l.summary.Groups, func(a, b *Group) int { return cmp.Or(b.Count-a.Count, a.First-b.First) })
	return &l.summary, l.err
}

type loop struct {
	Options
	stop context.CancelCauseFunc

	mu      sync.Mutex
	summary Summary
	err     error
}

func (l *loop) record(round Round) {
	var cause Cause
	if round.Verdict == event.Fail {
		cause = causeOf(round.Failures[0]) // before the lock, as it may read much output
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	s := &l.summary
	var group *Group
	switch round.Verdict {
	case event.Pass:
		s.Passed++
	case event.Fail:
		group = s.addFailure(cause, round)
		if s.Failed > l.AllowFailures && !l.KeepGoing {
			l.stop(errCutOff)
		}
	case event.Skip:
		s.Skipped, s.SkipReason = true, round.Reason
		l.stop(errCutOff)
		return
	default:
		s.CutOff++
		return
	}
	s.Durations.add(round.Duration)
	if l.Observe != nil && l.err == nil {
		if l.err = l.Observe(round, group); l.err != nil {
			l.stop(errCutOff)
		}
	}
}
