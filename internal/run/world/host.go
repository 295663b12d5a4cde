package world

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/secret"
)

// A Host makes the worlds of one run. It is safe for concurrent use.
type Host struct {
	Secrets secret.Set // the values of the caller's secret variables

	settings Settings
	dirs     *dirPool
	locks    *lockTable
	fixtures *fixtureTable
	follower Follower    // nil unless output may be wanted as it comes
	auditor  Auditor     // nil outside an audit
	attempt  int         // see ForAttempt
	procs    *proc.Group // the build's

	aborted context.Context // ends when Settings.Abort is closed
	abort   context.CancelFunc

	shellDir        func() (string, error)
	instrumentation func() instrumentation
	writable        func() ([]string, error) // nil unless programs are confined
	idle            func(wait func())        // see With
}

// NewHost makes the run's temporary directory. Close removes it.
func NewHost(s Settings) (*Host, error) {
	if s.CallerEnv == nil {
		s.CallerEnv = os.Environ()
	}
	if s.Report == nil {
		s.Report = func(event.Event) {}
	}
	s.Timeout = cmp.Or(s.Timeout, DefaultTimeout)
	dirs, err := newDirPool(s.Root, s.TempDir)
	if err != nil {
		return nil, err
	}
	h := &Host{settings: s, Secrets: secretsOf(s), dirs: dirs, locks: &lockTable{}, fixtures: &fixtureTable{}}
	h.instrumentation = sync.OnceValue(h.findInstrumentation)
	h.shellDir = sync.OnceValues(func() (string, error) { return h.SharedDir("shell") })
	h.procs = &proc.Group{Dir: dirs.top, InheritUmask: true}
	h.idle = func(wait func()) { wait() }
	h.aborted, h.abort = context.WithCancel(context.Background())
	go func() {
		select {
		case <-s.Abort:
			h.abort()
		case <-h.aborted.Done():
		}
	}()
	if err := h.confine(); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

// With returns a view of h whose worlds use another Report, and give idle each wait
// for another case to run, so that a scheduler can use the time.
func (h *Host) With(report func(event.Event), idle func(wait func())) *Host {
	view := *h
	view.settings.Report, view.idle = report, idle
	return &view
}

// FollowedBy returns a view of h whose worlds offer their commands' output to f as it comes.
func (h *Host) FollowedBy(f Follower) *Host {
	view := *h
	view.follower = f
	return &view
}

// ForAttempt returns a view of h for the nth retry of a case, which builds a failed fixture again.
func (h *Host) ForAttempt(n int) *Host {
	view := *h
	view.attempt = n
	return &view
}

// Scaled returns a time limit as Settings.TimeoutScale stretches it.
func (h *Host) Scaled(limit time.Duration) time.Duration {
	return time.Duration(min(float64(limit)*cmp.Or(h.settings.TimeoutScale, 1), float64(NoTimeout)))
}

// Bin is the absolute path of $BIN.
func (h *Host) Bin() string { return h.dirs.bin() }

// Program prepares a command that is to run many times outside any case, with
// the caller's environment and umask, and a $TMPDIR that Close removes. Each call of
// run ends what it left running, and adds the report of a sanitizer's log to its stderr. Errors are as for World.Run.
func (h *Host) Program(cmd Command) (run func(context.Context) (event.Command, error), err error) {
	tmp, err := h.dirs.take()
	if err != nil {
		return nil, err
	}
	env := h.callerEnv()
	env["TMPDIR"], env["PWD"] = tmp.path.tmp(), cmd.Dir
	spec, err := h.spec(cmd, env)
	text := cmd.shown()
	return func(ctx context.Context) (event.Command, error) {
		spec, logs := spec, sanitizerLogs{}
		if tagged := logs.tag(env, cmd, event.Position{}); len(logs) > 0 {
			spec.Env = tagged.list()
		}
		group := proc.Group{InheritUmask: true}
		done, err := runSpec(ctx, &group, spec, text)
		group.Close()
		for _, report := range logs.take(true) {
			done.Stderr += report.Text
		}
		return done, err
	}, err
}

// Close ends what the build left running and removes the run's directories,
// except those that were kept. Every world must have ended.
func (h *Host) Close() error {
	h.abort()
	h.procs.Close()
	return h.dirs.close()
}
