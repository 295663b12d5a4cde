// Package runner carries out a plan: it builds, gives each case a world, schedules cases
// and rows, retries, writes updates, and tells the reporters.
package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/world"
)

// Options say how to run a plan.
type Options struct {
	World world.Settings
	Build format.Build
	SetUp []func(*world.World) error // run first in every case's world

	Jobs                 int // 0 is the number of CPUs, and more while they are idle
	Retries              int
	FailFast, FailOnSkip bool
	Shuffle              *uint64
	First                []event.Case
	History              bool // record the run, and start the slowest cases first
}

// Result is what came of a run.
type Result struct {
	event.Counts
	Updated []string // the files written, from the project root
}

// ErrReported is in an error whose cause the reporters have been told already.
var ErrReported = errors.New("see the report")

// A Session is a plan that is ready to run: once with Run, or many times after RunBuild with Rerun.
type Session struct {
	Options
	plan    *plan.Plan
	host    *world.Host
	timings func() map[string]time.Duration

	releaseCache func() // set while the programs under test need the build's cache
}

// New makes the session's directories. The caller must call Run, Drive or Close.
func New(p *plan.Plan, o Options) (*Session, error) {
	if o.World.Root = p.Root; o.World.Update {
		_, o.World.Partial = p.Partial()
	}
	host, err := world.NewHost(o.World)
	if err != nil {
		return nil, err
	}
	if len(o.Build.Scripts) == 0 { // a build may yet make them
		if err := host.CheckDirectories(); err != nil {
			return nil, errors.Join(err, host.Close())
		}
	}
	return &Session{Options: o, plan: p, host: host, timings: sync.OnceValue(func() map[string]time.Duration {
		files := map[string]bool{}
		for _, e := range p.Entries {
			files[e.File] = true
		}
		return p.History.Timings(files)
	})}, nil
}

// Run builds, runs the cases and closes the session. A failed case is a result. An error says
// that the run could not happen as asked.
func (s *Session) Run(ctx context.Context, reporters ...event.Reporter) (Result, error) {
	return s.newRun(reporters, true).runAll(ctx)
}

// Rerun runs the cases after RunBuild. Several runs may be under way at a time; locks hold across them.
func (s *Session) Rerun(ctx context.Context, reporters ...event.Reporter) (Result, error) {
	return s.newRun(reporters, false).runAll(ctx)
}

// ResetFixtures tears the fixtures down, so that the next case to ask for one builds it anew. No case may be running.
func (s *Session) ResetFixtures() (err error) {
	for _, f := range s.host.TearDown() {
		err = errors.Join(err, errors.New(strings.TrimSpace(report.FormatFailure(f, report.TextOptions{}))))
	}
	return err
}

// Close tears the fixtures down, ends what the build left running, and removes the session's directories.
func (s *Session) Close() error {
	err := s.ResetFixtures()
	if s.releaseCache != nil {
		defer s.releaseCache()
		s.releaseCache = nil
	}
	if unremoved := s.host.Close(); unremoved != nil {
		err = errors.Join(err, fmt.Errorf("cannot remove the run's directories: %w", unremoved))
	}
	return err
}

// inWorld is the one way to run a case: it makes a world from host, calls body and gives the verdict.
func (s *Session) inWorld(
	ctx context.Context, host *world.Host, c event.Case, body func(*world.World) error,
) world.Outcome {
	w, err := host.New(ctx, c)
	if err != nil {
		return failedCase(c, err)
	}
	if err := s.setUp(w); err != nil {
		return w.End(err)
	}
	return w.End(body(w))
}

func (s *Session) setUp(w *world.World) error {
	for _, setUp := range s.SetUp {
		if err := w.SetUp(setUp); err != nil {
			return err
		}
	}
	return nil
}

func failedCase(c event.Case, err error) world.Outcome {
	failure, ok := errors.AsType[*event.Failure](err)
	if !ok {
		failure = &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	return world.Outcome{CaseEnd: event.CaseEnd{Case: c, Verdict: event.Fail, Failures: []event.Failure{*failure}}}
}

// findRows lists a table's rows in a world of its own. If it does not get that far, ended says how the case did.
func (s *Session) findRows(
	ctx context.Context, host *world.Host, c event.Case, list func(*world.World) ([]string, error),
) (rows []string, ended *world.Outcome) {
	if list == nil {
		return nil, nil
	}
	found := false
	out := s.inWorld(ctx, host, c, func(w *world.World) (err error) {
		if rows, err = list(w); err != nil {
			return err
		}
		found = true
		return world.Skip("")
	})
	if !found {
		return nil, &out
	}
	return rows, nil
}

// Rows returns, after RunBuild, the names of a table's rows, and whether they could be listed.
func (s *Session) Rows(ctx context.Context, c event.Case, list func(*world.World) ([]string, error)) ([]string, bool) {
	rows, ended := s.findRows(ctx, s.host, c, list)
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = s.host.Secrets.MaskRow(row)
	}
	return names, ended == nil
}
