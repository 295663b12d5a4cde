// Package audit reruns passing cases to find those that prove little: it looks for checks that are
// never reached, changes the outputs that cases read, and replaces the programs under test.
package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/sys/load"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

// Options say how to audit.
type Options struct {
	Unconfined bool // do not confine the cases while their programs are stubs
	// Progress is told how far a stage has come, from any goroutine.
	Progress func(stage string, done, total int)
}

// A subject is a case that has passed.
type subject struct {
	event.Case
	entry *plan.Entry
	trace *trace
	limit time.Duration // of a rerun
}

type audit struct {
	Options
	session    *runner.Session
	baseline   *baseline
	subjects   []*subject
	slowest    time.Duration   // of the cases, with their waits for fixtures
	incomplete map[string]bool // the files and tests of which some case was not selected, or not audited

	mu       sync.Mutex // guards what follows
	result   report.AuditResult
	findings map[findingKey]*finding
	sources  map[string]string
}

// Run builds and audits the session's cases. The caller closes it. If an error cuts the audit short,
// the result holds what had been found.
func Run(ctx context.Context, session *runner.Session, o Options) (report.AuditResult, error) {
	a := &audit{Options: o, session: session, baseline: newBaseline(), findings: map[findingKey]*finding{}}
	a.sources, a.result.Root = map[string]string{}, session.Plan().Root
	a.Progress("building", 0, 0)
	if err := session.RunBuild(ctx); err != nil {
		return a.result, err
	}
	err := a.runBaseline(ctx)
	if err == nil {
		a.findUnreached()
		a.findUnchecked()
		a.mutateOutputs(ctx)
		err = a.stubPrograms(ctx)
	}
	a.listFindings()
	return a.result, cmp.Or(context.Cause(ctx), err)
}

// runBaseline runs every case as it is, and keeps those that pass as subjects.
func (a *audit) runBaseline(ctx context.Context) error {
	planned := a.session.Plan()
	partial, files := planned.Partial()
	a.incomplete = files
	for _, id := range partial {
		a.incomplete[id] = true
	}
	var ends []event.CaseEnd
	total, began := len(planned.Entries), map[string]time.Time{}
	view := a.session.Host().AuditedBy(a.baseline)
	_, err := a.session.On(view).Rerun(ctx, event.ReporterFunc(func(e event.Event) error {
		switch e := e.(type) {
		case event.Table:
			total += len(e.Rows) - 1
		case event.CaseStart:
			began[e.ID] = time.Now()
		case event.Step:
			a.baseline.traceOf(e.ID).noteStep(e)
		case event.Notice:
			a.result.Notes = append(a.result.Notes, e.Text)
		case event.CaseEnd:
			if start, ok := began[e.ID]; ok {
				a.slowest = max(a.slowest, time.Since(start))
			}
			e.Golden = nil
			a.baseline.release(e.ID)
			ends = append(ends, e)
		}
		a.Progress("running the cases", len(ends), total)
		return nil
	}))

	entries := map[[2]string]*plan.Entry{}
	for _, e := range planned.Entries {
		entries[[2]string{e.File, e.Name}] = e
	}
	slices.SortFunc(ends, func(x, y event.CaseEnd) int { return cmp.Compare(x.ID, y.ID) })
	for _, end := range ends {
		entry := entries[[2]string{end.File, end.Name}]
		if end.Verdict == event.Pass && end.Reason == "" {
			s := &subject{end.Case, entry, a.baseline.traceOf(end.ID), a.limitFor(end.Duration)}
			a.subjects = append(a.subjects, s)
		} else if end.Verdict != event.NotRun {
			a.result.LeftOut = append(a.result.LeftOut, end)
			a.incomplete[end.File], a.incomplete[entry.ID] = true, true
		}
	}
	a.result.Cases = len(a.subjects)
	return err
}

// limitFor returns the time limit for a rerun of work whose first run took this long.
func (a *audit) limitFor(took time.Duration) time.Duration {
	return 4*took + a.session.Host().Scaled(2*time.Second)
}

// findUnreached reports the checks, in the code of the subjects, that no case came to.
func (a *audit) findUnreached() {
	passed := map[string]map[string]bool{} // by file and test
	for _, s := range a.subjects {
		if passed[s.File] == nil {
			passed[s.File] = map[string]bool{}
		}
		passed[s.File][s.Name] = !a.incomplete[s.entry.ID]
	}
	for file, tests := range passed {
		if script := a.baseline.scripts[file]; script != nil {
			for _, pos := range script.Checks(func(test string) bool { return tests[test] }) {
				if !a.baseline.reached[pos] {
					a.addAtCall(pos, nil, unreached())
				}
			}
		}
	}
}

// findUnchecked reports the cases whose commands may all end in any way, and that check
// nothing else. No rerun could add to that, so they are subjects no longer.
func (a *audit) findUnchecked() {
	a.subjects = slices.DeleteFunc(a.subjects, func(s *subject) bool {
		unchecked := !s.trace.checks && s.trace.anyEnd.File != ""
		if unchecked {
			a.addAtCall(s.trace.anyEnd, s, checksNothing())
		}
		return unchecked
	})
}

// inParallel calls do for each item, as many at once as the session has jobs, until ctx ends.
func inParallel[T any](ctx context.Context, a *audit, stage string, items []T, do func(T)) {
	jobs := make(chan struct{}, proc.RoomFor(cmp.Or(a.session.Jobs, load.CPUs())))
	var all sync.WaitGroup
	done := 0
	a.Progress(stage, 0, len(items))
	for _, item := range items {
		if jobs <- struct{}{}; ctx.Err() != nil {
			break
		}
		all.Go(func() {
			defer func() { <-jobs }()
			do(item)
			a.mu.Lock()
			defer a.mu.Unlock()
			done++
			a.Progress(stage, done, len(items))
		})
	}
	all.Wait()
}

// ErrUnconfinable says that the programs were not replaced, as the cases could not be confined.
var ErrUnconfinable = errors.New("the programs in $BIN were not replaced")
