// Package world gives each case its own directories, environment, processes,
// deadline and deferred work, and decides its verdict. Built-ins, custom ones
// too, act only through the case's World.
package world

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

// A World holds the state of one case. It belongs to the goroutine that runs the case.
type World struct {
	host       *Host
	parent     *World // nil unless this is a round
	of         event.Case
	dirs       caseDirs
	dirSet     *dirSet // for the pool to take dirs back
	named      map[string]string
	cwd        string
	env        environment
	procs      proc.Group
	clock      *clock
	ctx        context.Context // the clock's, until deferred work gets a fresh one
	locks      []string
	ownServers []Server
	background []background
	deferred   []func() error
	lastChecks []func() error
	pos        event.Position
	recent     []*event.Command
	streams    streamTable
	reads      atomic.Pointer[streamReads]
	openRead   atomic.Pointer[string]
	watched    map[string]watchedFile
	fixture    *fixture   // nil unless this is a fixture's world
	fixtures   []*fixture // those that it has got
	printed    []string   // a round's latest prints

	sanitizerLogs sanitizerLogs
	releasePorts  []func()

	busy              bool // it has run a command or made a check
	steps, latestHeld int
	ending            bool // deferred work has begun
	attempts          int  // how many calls of Attempt are under way
	values            []Value
	compared          map[Place]bool
	captures          map[string]string
	xfail             *expectedFailure
	reporting         sync.Mutex // lets End silence a script that it could not stop
	ended             bool
}

// New makes a case's world and starts its clock. The caller must call End.
func (h *Host) New(ctx context.Context, c event.Case) (*World, error) {
	return h.newWorld(ctx, c, "case")
}

// ProjectOnly returns a world in which only the project can be read, for a file's top level. It needs no End.
func ProjectOnly(ctx context.Context, s Settings, file string) *World {
	const nowhere = "/dev/null/preview"
	host := &Host{settings: s, dirs: &dirPool{top: nowhere}}
	return &World{host: host, of: event.Case{ID: file, File: file}, dirs: nowhere, cwd: nowhere, ctx: ctx}
}

// SetUp calls setUp, whose commands and checks are no proof that the case itself checks anything.
func (w *World) SetUp(setUp func(*World) error) error {
	defer func() { w.busy = false }()
	return setUp(w)
}

// forward reports an event of a fixture that w waits for.
func (w *World) forward(e event.Event) {
	w.reporting.Lock()
	defer w.reporting.Unlock()
	if !w.ended {
		w.host.settings.Report(e)
	}
}

func (h *Host) newWorld(ctx context.Context, c event.Case, kind string) (*World, error) {
	set, err := h.dirs.take()
	if err != nil {
		return nil, fmt.Errorf("cannot make the case's directories: %w", err)
	}
	w := &World{host: h, of: c, dirs: set.path, dirSet: set, cwd: set.path.work(), env: h.caseEnv(set.path)}
	w.clock = startClock(ctx, h.Scaled(h.settings.Timeout), kind)
	w.ctx = w.clock.ctx
	return w, nil
}

// Case names the case.
func (w *World) Case() event.Case { return w.of }

// Context ends when the case must: at its time limit, or when the run stops. A
// built-in that blocks watches it, and then returns its Cause.
func (w *World) Context() context.Context { return w.ctx }

// Cause returns why ctx ended, or nil. If that is a *event.Failure, the caller
// gets a copy of its own to add to.
func Cause(ctx context.Context) error {
	err := context.Cause(ctx)
	if shared, ok := errors.AsType[*event.Failure](err); ok {
		own := *shared
		own.Notes = slices.Clip(own.Notes)
		return &own
	}
	return err
}

// At sets the place in the script that the following steps come from.
func (w *World) At(pos event.Position) { w.pos = pos }

// Checked reports a check that held, in words such as "stdout matches 3 lines".
func (w *World) Checked(what string) { w.step(event.Step{Check: what}) }

// Asked is Checked for a question that the script may take either way, and whose answer was no.
func (w *World) Asked(what string) {
	w.Checked(what)
	w.latestHeld = 0
}

// LatestHeld grows with each command and check, and is 0 just after Asked.
func (w *World) LatestHeld() int { return w.latestHeld }

// Print reports a line of the script's own output.
func (w *World) Print(text string) { w.step(event.Step{Print: text + "\n"}) }

// Warn reports something doubtful that does not change the verdict.
func (w *World) Warn(pos event.Position, text string) {
	w.host.settings.Report(event.Notice{Text: pos.String() + ": " + text, Warning: true})
}

func (w *World) step(s event.Step) {
	w.reporting.Lock()
	defer w.reporting.Unlock()
	if w.ended {
		return
	}
	w.reads.Store(nil)
	w.openRead.Store(nil)
	if s.Print == "" {
		w.steps++
		w.busy, w.latestHeld = true, w.steps
	}
	s.ID, s.Pos = w.of.ID, w.pos
	if w.parent == nil {
		w.host.settings.Report(s)
	} else if s.Print != "" {
		w.printed = append(w.printed[max(len(w.printed)-rememberedPrints+1, 0):], s.Print)
	}
}
