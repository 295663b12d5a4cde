package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/store/verdict"
	"github.com/starcheck/starcheck/internal/sys/load"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

var errFailFast = errors.New("a case failed, under --fail-fast")

// A run is one pass over a session's plan.
type run struct {
	*Session
	whole     bool // the session's build, its history and its closing are part of the run
	reporters []event.Reporter
	scheduler *scheduler
	idle      func(wait func()) // see world.Host.With
	worlds    *world.Host
	recorder  *history.Recorder // nil unless the run is recorded
	updates   *updates          // nil unless updating
	stop      context.CancelCauseFunc

	mu     sync.Mutex // orders events, and guards what follows
	result Result
	err    error // the first reason why the run did not happen as asked
}

func (s *Session) newRun(reporters []event.Reporter, whole bool) *run {
	r := &run{Session: s, whole: whole, reporters: reporters}
	jobs := s.Jobs
	if jobs <= 0 && len(s.plan.Entries) == 1 && s.plan.Entries[0].Code.Rows == nil {
		jobs = 1
	} else if jobs <= 0 {
		jobs = load.CPUs()
	}
	r.scheduler = &scheduler{jobs: proc.RoomFor(jobs)}
	r.idle = r.scheduler.yield
	if s.World.Update {
		r.updates = newUpdates(s.plan.Root)
	}
	return r
}

func (r *run) tasks() []task {
	tasks := make([]task, len(r.plan.Entries))
	for i, e := range r.plan.Entries {
		tasks[i] = task{Case: e.Case, entry: e}
	}
	return tasks
}

func (r *run) runAll(caller context.Context) (Result, error) {
	tasks := r.tasks()
	ctx, end := r.begin(caller, casesOf(tasks))
	r.scheduler.stopped = ctx.Done()
	r.scheduler.do = func(t task) {
		if p := r.runTask(ctx, t); p.isTable {
			r.emit(event.Table{ID: t.ID, Rows: casesOf(p.rows)})
			r.scheduler.add(r.inStartingOrder(p.rows))
		}
	}
	r.schedule(r.scheduler, r.inStartingOrder(tasks))
	return end()
}

// schedule gives s its first tasks, and waits until it has done them all.
func (r *run) schedule(s *scheduler, tasks []task) {
	s.add(tasks)
	var watcher sync.WaitGroup
	done := make(chan struct{})
	if r.Jobs <= 0 {
		watcher.Go(func() { s.useIdleProcessors(proc.RoomFor(jobsPerCPU*s.jobs), done) })
	}
	s.all.Wait()
	close(done)
	watcher.Wait()
}

// begin opens the run, and returns the context of its cases. end closes it once they are over.
func (r *run) begin(caller context.Context, cases []event.Case) (ctx context.Context, end func() (Result, error)) {
	ctx, r.stop = context.WithCancelCause(caller)
	r.worlds = r.host.With(r.emit, r.idle)
	for _, reporter := range r.reporters {
		if follower, ok := reporter.(world.Follower); ok {
			r.worlds = r.worlds.FollowedBy(follower)
		}
	}
	start := event.RunStart{Time: time.Now(), Root: r.plan.Root, Jobs: r.scheduler.jobs, Seed: r.Shuffle, Plan: cases}
	finishRecord := r.record()
	r.emit(start)
	r.forget(r.plan.Gone)
	for _, warning := range slices.Compact(slices.Sorted(slices.Values(r.plan.Warnings))) {
		r.emit(event.Notice{Text: warning, Warning: true})
	}
	if r.whole && len(cases) > 0 && r.build(ctx, r.emit) != nil && ctx.Err() == nil {
		r.fail(fmt.Errorf("the build failed: %w", ErrReported))
		r.stop(errors.New("the build failed"))
	}

	return ctx, func() (Result, error) {
		defer r.stop(nil)
		if r.updates != nil {
			r.commit(caller)
		}
		var closing sync.WaitGroup // beside the recording, as both mostly wait for the file system
		var unclosed error
		if r.whole {
			closing.Go(func() { unclosed = r.Close() })
		}
		if err := finishRecord(); err != nil {
			text := "cannot record this run: " + err.Error() + " (--no-history turns recording off)"
			r.emit(event.Notice{Text: text, Warning: true})
		}
		if closing.Wait(); unclosed != nil {
			r.emit(event.Notice{Text: unclosed.Error()})
			r.fail(fmt.Errorf("%w: %w", unclosed, ErrReported))
		}
		if err := r.plan.ErrIfEmpty; err != nil && r.result.Total() == 0 && len(cases) > 0 && r.scheduler.do != nil {
			r.emit(event.Notice{Text: err.Error()})
			r.fail(fmt.Errorf("%w: %w", err, ErrReported))
		}
		end := event.RunEnd{Counts: r.result.Counts, Duration: time.Since(start.Time), Updated: r.result.Updated}
		if ctx.Err() != nil && (r.result.NotRun > 0 || caller.Err() != nil) {
			end.Stopped = context.Cause(ctx).Error()
		}
		r.emit(end)
		return r.result, cmp.Or(context.Cause(caller), r.err)
	}
}

// record adds the history's recorder to the reporters, if the run is to be recorded.
// finish is to be called just before RunEnd.
func (r *run) record() (finish func() error) {
	if !r.whole || !r.History {
		return func() error { return nil }
	} else if r.plan.History == nil {
		return func() error { return r.plan.HistoryErr }
	}
	partial, _ := r.plan.Partial()
	r.recorder = r.plan.History.Record(partial)
	r.recorder.KeepFlags(r.plan.Flags)
	r.reporters = append(slices.Clip(r.reporters), r.recorder)
	return r.recorder.Finalize
}

// emit gives an event to every reporter. One that fails stops the run.
func (r *run) emit(e event.Event) {
	e = r.host.Secrets.MaskEvent(e)
	r.mu.Lock()
	defer r.mu.Unlock()
	if end, ok := e.(event.CaseEnd); ok {
		verdict.Count(&r.result.Counts, &end)
		if r.recorder != nil {
			end = r.recorder.KeepOutputs(end)
		}
		e = end
	}
	for _, reporter := range r.reporters {
		if err := reporter.Report(e); err != nil {
			err = fmt.Errorf("cannot write the report: %w", err)
			r.err = cmp.Or(r.err, err)
			r.stop(err)
		}
	}
}

// fail records that the run did not happen as asked, without stopping it.
func (r *run) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = cmp.Or(r.err, err)
}
