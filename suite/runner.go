package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/proc"
	"github.com/starcheck/starcheck/world"
)

var errFailFast = errors.New("a case failed, under --fail-fast")

// A runner carries out one plan.
type runner struct {
	*Session
	reporters []event.Reporter
	worlds    *world.Host
	scheduler *scheduler
	updates   *updates // nil unless updating
	stop      context.CancelCauseFunc

	mu     sync.Mutex // orders events, and guards what follows
	result Result
	err    error // the first reason why the run did not happen as asked
}

func (s *Session) runner(reporters []event.Reporter) *runner {
	r := &runner{Session: s, reporters: reporters, scheduler: &scheduler{jobs: s.cfg.Jobs}}
	r.result.Shard = s.cfg.Shard
	if s.cfg.Jobs <= 0 {
		r.scheduler.jobs = runtime.NumCPU()
	}
	r.scheduler.jobs = proc.RoomFor(r.scheduler.jobs)
	if s.cfg.Update {
		r.updates = newUpdates(s.plan.root)
	}
	r.worlds = s.host.With(r.emit, r.scheduler.yield)
	return r
}

// run runs the plan. With whole, the session's build and its closing are part of the run.
func (r *runner) run(caller context.Context, whole bool) (Result, error) {
	_, end := r.begin(caller, whole)
	tasks := make([]task, len(r.plan.units))
	for i, u := range r.plan.units {
		tasks[i] = task{unit: new(*u), Case: u.Case} // a run narrows its own copy
	}
	r.scheduler.add(r.inStartingOrder(tasks))
	return end()
}

// begin opens the run, and returns the context of its cases. end closes it once they are over.
func (r *runner) begin(caller context.Context, whole bool) (ctx context.Context, end func() (Result, error)) {
	ctx, r.stop = context.WithCancelCause(caller)
	r.scheduler.stopped, r.scheduler.do = ctx.Done(), func(t task) { r.runTask(ctx, t) }
	start := event.RunStart{Time: time.Now(), Root: r.plan.root, Jobs: r.scheduler.jobs, Seed: r.cfg.Shuffle}
	for _, u := range r.plan.units {
		start.Plan = append(start.Plan, u.Case)
	}
	settle := func() {}
	if whole && r.cfg.History {
		settle = r.record()
	}
	r.emit(start)
	r.noteGone(r.plan.gone)
	for _, warning := range slices.Compact(slices.Sorted(slices.Values(r.plan.warnings))) {
		r.emit(event.Notice{Text: warning, Warning: true})
	}
	if whole && r.build(ctx, r.emit) != nil && ctx.Err() == nil {
		r.spoil(fmt.Errorf("the build failed: %w", ErrReported))
		r.stop(errors.New("the build failed"))
	}
	return ctx, func() (Result, error) {
		defer r.stop(nil)
		r.scheduler.all.Wait()
		if r.updates != nil {
			r.commit(caller.Err() == nil)
		}
		var closing sync.WaitGroup // beside settling, as both mostly wait for the file system
		var unclosed error
		if whole {
			closing.Go(func() { unclosed = r.Close() })
		}
		settle()
		if closing.Wait(); unclosed != nil {
			r.emit(event.Notice{Text: unclosed.Error()})
			r.spoil(fmt.Errorf("%w: %w", unclosed, ErrReported))
		}
		end := event.RunEnd{Counts: r.result.Counts, Duration: time.Since(start.Time), Updated: r.result.Updated}
		if ctx.Err() != nil && (r.result.NotRun > 0 || caller.Err() != nil) {
			end.Stopped = context.Cause(ctx).Error()
		}
		r.emit(end)
		return r.result, cmp.Or(context.Cause(caller), r.err)
	}
}

// emit gives an event to every reporter. One that fails stops the run.
func (r *runner) emit(e event.Event) {
	e = r.host.Mask(e)
	r.mu.Lock()
	defer r.mu.Unlock()
	if end, ok := e.(event.CaseEnd); ok {
		r.result.Add(end.Verdict)
		if end.Verdict == event.Pass && len(end.Retried) > 0 { // only here is the verdict final
			end.Flaky = true
			e = end
			r.result.Flaky++
		}
	}
	for _, reporter := range r.reporters {
		if err := reporter.Report(e); err != nil {
			err = fmt.Errorf("cannot write the report: %w", err)
			r.err = cmp.Or(r.err, err)
			r.stop(err)
		}
	}
}

// spoil records that the run did not happen as asked, without stopping it.
func (r *runner) spoil(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = cmp.Or(r.err, err)
}
