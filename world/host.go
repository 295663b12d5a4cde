package world

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/proc"
	"github.com/starcheck/starcheck/internal/secret"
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

	// Confine lets the cases' programs write only in their case's directories, /dev,
	// the caller's $GOCOVERDIR and Writable: paths from Root, in which $ROOT and
	// $CALLER_HOME expand.
	Confine  bool
	Writable []string

	// TempDir, if set, is where the run's directories go, however long its path.
	TempDir string
	// LinkedProject says that the project's files are links to elsewhere, and belong to it all the same.
	LinkedProject bool
	// AllowProgram, if set, can forbid any program by returning an error.
	AllowProgram func(path string, args []string) error

	// Partial holds the files of which the run leaves out some cases.
	Partial map[string]bool

	// Report receives each case's steps and warnings, from the case's goroutine.
	Report func(event.Event)
	// Abort cuts deferred work short when it is closed.
	Abort <-chan struct{}
}

// A Host makes the worlds of one run. It is safe for concurrent use.
type Host struct {
	settings Settings
	secrets  secret.Set
	dirs     *dirPool
	locks    *lockTable
	ports    *portTable
	procs    *proc.Group // the build's

	writable func() ([]string, error) // nil unless programs are confined
	idle     func(wait func())        // see With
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
	h := &Host{settings: s, secrets: secret.FromEnv(s.CallerEnv), dirs: dirs, locks: &lockTable{}, ports: &portTable{held: map[int]int{}}, procs: &proc.Group{}}
	h.idle = func(wait func()) { wait() }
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

// Mask returns e without the values of the caller's secret variables.
func (h *Host) Mask(e event.Event) event.Event { return h.secrets.MaskEvent(e) }

// MaskFailure is Mask for one failure.
func (h *Host) MaskFailure(f event.Failure) event.Failure { return h.secrets.MaskFailure(f) }

// Bin is the absolute path of $BIN.
func (h *Host) Bin() string { return h.dirs.bin() }

// Build runs shell text in the root, with the caller's environment and $BIN and
// $ROOT. What it leaves running lasts until Close. The error is as for World.Run.
func (h *Host) Build(ctx context.Context, script string) (event.Command, error) {
	cmd := Shell(script)
	cmd.Dir = h.settings.Root
	env := h.callerEnv()
	env["BIN"], env["ROOT"] = h.dirs.bin(), h.settings.Root
	defer h.procs.Rest()
	return h.run(ctx, h.procs, cmd, env)
}

// Program prepares a command that is to run many times outside any case, with
// the caller's environment and a $TMPDIR that Close removes. Each call of run ends
// what it left running. Errors are as for World.Run.
func (h *Host) Program(cmd Command) (run func(context.Context) (event.Command, error), err error) {
	tmp, err := h.dirs.take()
	if err != nil {
		return nil, err
	}
	env := h.callerEnv()
	env["TMPDIR"], env["PWD"] = tmp.tmp(), cmd.Dir
	spec, err := h.spec(cmd, env)
	text := cmd.shown()
	return func(ctx context.Context) (event.Command, error) {
		var group proc.Group
		defer group.Close()
		return runSpec(ctx, &group, spec, text)
	}, err
}

// Close ends what the build left running and removes the run's directories,
// except those that were kept. Every world must have ended.
func (h *Host) Close() error {
	h.procs.Close()
	return h.dirs.close()
}
