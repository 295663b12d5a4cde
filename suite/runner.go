package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/world"
)

var errFailFast = errors.New("a case failed, under --fail-fast")

// A runner carries out one plan.
type runner struct {
	cfg       Config
	plan      *plan
	host      *world.Host
	scheduler *scheduler
	updates   *updates // nil unless updating
	stop      context.CancelCauseFunc

	mu     sync.Mutex // orders events, and guards what follows
	result Result
	err    error // the first reason why the run did not happen as asked
}

func newRunner(cfg Config, p *plan) *runner {
	if cfg.Jobs <= 0 {
		cfg.Jobs = runtime.NumCPU()
	}
	r := &runner{cfg: cfg, plan: p, scheduler: &scheduler{jobs: cfg.Jobs}}
	if cfg.Update {
		r.updates = newUpdates(p.root)
	}
	return r
}

func (r *runner) run(caller context.Context) (Result, error) {
	ctx, stop := context.WithCancelCause(caller)
	defer stop(nil)
	r.stop, r.scheduler.stopped = stop, ctx.Done()
	var err error
	if r.host, err = world.NewHost(r.settings()); err != nil {
		return Result{}, err
	}
	start := event.RunStart{Time: time.Now(), Root: r.plan.root, Jobs: r.cfg.Jobs}
	tasks := make([]task, len(r.plan.units))
	for i, u := range r.plan.units {
		start.Plan, tasks[i] = append(start.Plan, u.Case), task{unit: u, Case: u.Case}
	}
	r.emit(start)
	r.build(ctx)
	r.scheduler.do = func(t task) { r.runTask(ctx, t) }
	r.scheduler.add(tasks)
	r.scheduler.all.Wait()

	if r.updates != nil {
		r.commit(caller.Err() == nil)
	}
	if err := r.host.Close(); err != nil {
		r.emit(event.Notice{Text: "cannot remove the run's directories: " + err.Error()})
		r.spoil(fmt.Errorf("%w: %w", err, ErrReported))
	}
	end := event.RunEnd{Counts: r.result.Counts, Duration: time.Since(start.Time), Updated: r.result.Updated}
	if ctx.Err() != nil && (r.result.NotRun > 0 || caller.Err() != nil) {
		end.Stopped = context.Cause(ctx).Error()
	}
	r.emit(end)
	return r.result, cmp.Or(context.Cause(caller), r.err)
}

func (r *runner) settings() world.Settings {
	s := r.plan.settings
	s.CallerEnv, s.Keep, s.Abort = r.cfg.Env, r.cfg.Keep, r.cfg.Abort
	s.Timeout = cmp.Or(r.cfg.Timeout, s.Timeout)
	s.Report = func(step event.Step) { r.emit(step) }
	s.Idle = r.scheduler.yield
	return s
}

// emit gives an event to every reporter. One that fails stops the run.
func (r *runner) emit(e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if end, ok := e.(event.CaseEnd); ok {
		r.result.Add(end.Verdict)
	}
	for _, reporter := range r.cfg.Reporters {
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

// build runs the project's build commands, and stops the run at one that fails.
func (r *runner) build(ctx context.Context) {
	for _, script := range r.plan.build {
		if ctx.Err() != nil {
			return
		}
		r.emit(event.BuildStart{Script: script})
		done, err := r.host.Build(ctx, script)
		failure, _ := errors.AsType[*event.Failure](err)
		if err == nil && done.Status != 0 {
			failure = &event.Failure{Kind: event.KindStatus, Message: fmt.Sprintf("the build exited with status %d", done.Status), Command: &done}
		}
		if failure != nil {
			failure.Pos = event.Position{File: configFile}
			r.spoil(fmt.Errorf("the build failed: %w", ErrReported))
			r.stop(errors.New("the build failed"))
		}
		r.emit(event.BuildEnd{Command: done, Failure: failure})
	}
}
