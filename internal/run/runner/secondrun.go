package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/learn"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/store/update"
	"github.com/starcheck/starcheck/internal/store/verdict"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// clockLag is how far the coarse clock that stamps files, and that time(2) reads, may be behind.
const clockLag = 20 * time.Millisecond

// runAgain runs each held case a second time, to learn what varies. It first drops the fixtures and waits for the next
// second, so that values which come from a fixture or from the clock differ.
func (r *run) runAgain(ctx context.Context) {
	if len(r.updates.held) == 0 {
		return
	}
	if r.whole { // else other runs may be using the fixtures
		if err := r.ResetFixtures(); err != nil {
			r.emit(event.Notice{Text: err.Error()})
			r.fail(fmt.Errorf("%w: %w", err, ErrReported))
		}
	}
	if AwaitNextSecond(ctx, r.updates.latest); ctx.Err() != nil {
		return
	}
	s := &scheduler{jobs: r.scheduler.jobs, stopped: ctx.Done()}
	host := r.host.With(func(event.Event) {}, s.yield)
	var tasks []task
	held := map[string]*heldCase{}
	for _, h := range r.updates.held {
		tasks, held[h.task.ID] = append(tasks, h.task), h
	}
	s.do = func(t task) {
		if ctx.Err() != nil {
			return
		}
		var second secondRun
		second.Outcome = r.withRetries(ctx, func(event.Event) {}, func(n int) world.Outcome {
			return r.inWorld(ctx, host.ForAttempt(n), t.Case, func(w *world.World) error {
				err := t.entry.Code.Run(w, t.row)
				second.zone, _ = w.LookupEnv("TZ")
				second.skip, second.skipped = errors.AsType[world.Skip](err)
				return err
			})
		})
		if second.Kept != "" {
			_ = fsutil.RemoveAll(second.Kept) // at worst it stays, as was asked
		}
		if ctx.Err() == nil {
			held[t.ID].reconcile(ctx, second, r.updates.began)
		}
	}
	r.schedule(s, tasks)
	var values [][]world.Value
	for _, h := range r.updates.held {
		if acceptable(h.Outcome) {
			values = append(values, h.Values)
		}
	}
	update.Harmonize(values)
}

// A secondRun is how a held case ended when it ran again.
type secondRun struct {
	world.Outcome
	zone    string // its $TZ
	skipped bool   // which the verdict does not say if a value differed first
	skip    world.Skip
}

// reconcile makes the case's values hold for its second run too, or gives it a failure that no update removes.
func (h *heldCase) reconcile(ctx context.Context, second secondRun, began time.Time) {
	var other *event.Failure
	switch i := slices.IndexFunc(second.Failures, func(f event.Failure) bool { return !f.Acceptable }); {
	case second.skipped || second.Verdict == event.Skip:
		reason := cmp.Or(string(second.skip), second.Reason)
		other = &event.Failure{Kind: event.KindError, Message: "the case was skipped: " + reason, Pos: second.Pos}
	case i >= 0:
		other = &second.Failures[i]
	default:
		other = update.Reconcile(ctx, h.Values, second.Values, learn.NewPeriod(began, time.Now(), second.zone))
	}
	// A case's failures start with the mismatches of its values.
	next := 0
	for _, v := range h.Values {
		if v.Mismatch != nil {
			h.Failures[next], next = *v.Mismatch, next+1
		}
	}
	if other != nil {
		f := *other
		f.Message = "in a second run, " + f.Message
		f.Acceptable, f.Golden, f.Command = false, "", cmp.Or(f.Command, second.LastCommand)
		if f.Kind == event.KindNew {
			f.Kind = event.KindCheck
		}
		f.Notes = append(slices.Clip(f.Notes), event.Note{
			Label: "not updated", Text: "--update runs a case twice, and this did not happen the first time",
		})
		h.Failures = append(h.Failures, f)
	}
	h.Verdict = verdict.Of(h.Verdict, h.Failures)
}
