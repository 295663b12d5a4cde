package world

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/proc"
)

// DefaultTimeout is a case's time limit unless something sets another.
const DefaultTimeout = time.Minute

// Settings are what the worlds of one run have in common. Only Root is needed.
type Settings struct {
	Root      string            // the project root: absolute, without links
	CallerEnv []string          // the caller's environment; nil means this process's
	Path      []string          // more directories for PATH, from Root
	Env       map[string]string // more variables; $ROOT, $WORK, $BIN and $CALLER_HOME expand
	PassEnv   []string          // variables taken from the caller
	Timeout   time.Duration     // per case; 0 means DefaultTimeout
	Keep      bool              // leave the directories of failed cases
	Update    bool              // the run accepts what differs, so cases should go on past it

	// Report receives each step of each case, from the case's goroutine.
	Report func(event.Step)
	// Idle runs wait, which blocks on another case, so that a scheduler can use the time.
	Idle func(wait func())
	// Abort cuts deferred work short when it is closed.
	Abort <-chan struct{}
}

// A Host makes the worlds of one run. It is safe for concurrent use.
type Host struct {
	settings Settings
	dirs     *dirPool
	locks    *lockTable
	procs    *proc.Group // the build's
}

// NewHost makes the run's temporary directory. Close removes it.
func NewHost(s Settings) (*Host, error) {
	if s.CallerEnv == nil {
		s.CallerEnv = os.Environ()
	}
	if s.Report == nil {
		s.Report = func(event.Step) {}
	}
	if s.Idle == nil {
		s.Idle = func(wait func()) { wait() }
	}
	s.Timeout = cmp.Or(s.Timeout, DefaultTimeout)
	dirs, err := newDirPool(s.Root)
	if err != nil {
		return nil, err
	}
	return &Host{settings: s, dirs: dirs, locks: &lockTable{}, procs: &proc.Group{}}, nil
}

// With returns a view of h whose worlds use another Report and Idle.
func (h *Host) With(report func(event.Step), idle func(wait func())) *Host {
	view := *h
	view.settings.Report, view.settings.Idle = report, idle
	return &view
}

// Bin is the absolute path of $BIN.
func (h *Host) Bin() string { return h.dirs.bin() }

// Build runs shell text in the root, with the caller's environment and $BIN and
// $ROOT. What it leaves running lasts until Close. The error is as for World.Run.
func (h *Host) Build(ctx context.Context, script string) (event.Command, error) {
	cmd := Shell(script)
	cmd.Dir = h.settings.Root
	env := h.callerEnv()
	env["BIN"], env["ROOT"] = h.dirs.bin(), h.settings.Root
	return h.run(ctx, h.procs, cmd, env)
}

// Close ends what the build left running and removes the run's directories,
// except those that were kept. Every world must have ended.
func (h *Host) Close() error {
	h.procs.Close()
	return h.dirs.close()
}
