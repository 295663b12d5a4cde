package proc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// ErrClosed is the error of Run after Close.
var ErrClosed = errors.New("its owner has already ended")

// Group holds what one owner (a case, a round, a build) started. The zero
// value works, and it is safe for concurrent use.
type Group struct {
	// Dir, if set before Close, is a directory that only this owner's processes
	// use. It lets Close recognise those that have left their sessions.
	Dir string
	// InheritUmask gives the commands of Run the host's umask. Otherwise they have 022.
	InheritUmask bool

	closing sync.Mutex // makes a second Close wait for the first
	left    []Stray    // under closing; see LeftRunning
	closed  atomic.Bool
	running sync.WaitGroup

	background atomic.Int32 // how many commands of Start are running

	mu        sync.Mutex // orders running.Add before Close, and guards the rest
	leftovers []*leftover
	pruneAt   int
	first     pidMark // just before its first command; set only outside Supervise
}

// Run runs a command until it has exited and its output has ended, or until
// 250 ms after its exit if a background child holds the pipes. Such children
// run on until Close, and their later output is in [Result.Late].
//
// The error is for a command that could not start, or whose status another
// part of the host took. If ctx has already ended, nothing starts and the
// result is Cancelled.
func (g *Group) Run(ctx context.Context, s Spec) (Result, error) {
	if !g.enter() {
		return Result{}, fmt.Errorf("cannot start %s: %w", s.Path, ErrClosed)
	}
	defer g.running.Done()
	if ctx.Err() != nil {
		return Result{Status: -1, Stop: Cancelled}, nil
	}
	s.inheritUmask = g.InheritUmask
	p, err := start(&s)
	if err != nil {
		return Result{}, explain(&s, err)
	}
	cancelled := p.cancelledBy(ctx)
	return g.finish(p, s.Path, func() bool { return cancelled() || g.closed.Load() })
}

// finish pumps a started command to its end, and adopts what it leaves.
func (g *Group) finish(p *process, path string, cancelled func() bool) (Result, error) {
	// Deferred, so that Close still ends the command after a writer's panic.
	defer func() { g.adopt(p.release()) }()
	p.pump(cancelled)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.session.lost != nil {
		return Result{}, fmt.Errorf("cannot learn how %s ended: %w", path, p.session.lost)
	}
	return p.result(), nil
}

func (g *Group) enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed.Load() {
		return false
	}
	g.running.Add(1)
	g.claimDaemons()
	return true
}

// adopt keeps l, if it is not nil, until Close. Leftovers that have ended are
// dropped whenever the list has doubled, which is constant work per command.
func (g *Group) adopt(l *leftover) {
	if l == nil {
		return
	}
	noteLeftover(l.session)
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.leftovers) >= g.pruneAt {
		g.leftovers = slices.DeleteFunc(g.leftovers, (*leftover).releaseIfOver)
		g.pruneAt = 2*len(g.leftovers) + 4
	}
	g.leftovers = append(g.leftovers, l)
}

// Rest says that a long-lived group is starting no more commands for now, and reports whether it has no
// process left. If so, later daemons are known not to be g's, and can be ended sooner.
func (g *Group) Rest() (isEmpty bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.leftovers = slices.DeleteFunc(g.leftovers, (*leftover).releaseIfOver)
	// The search is never skipped: it dates g's orphans, so that no later group is taken for their owner.
	if isEmpty = !g.mayHaveDaemons() && g.background.Load() == 0 && len(g.leftovers) == 0; isEmpty {
		g.dropClaim()
	}
	return isEmpty
}

// Close cancels the commands still in Run, then ends what commands left
// running, with SIGTERM and then SIGKILL. It waits, a few seconds at most,
// until they are gone, and reports whether any had been left running.
// On Linux that covers daemons: any that may be g's counts, and those that show
// Dir are ended. Under [Supervise], so are those that cannot be an open group's.
func (g *Group) Close() (hadLeftovers bool) {
	g.closing.Lock()
	defer g.closing.Unlock()
	g.mu.Lock()
	g.closed.Store(true)
	g.mu.Unlock()
	g.running.Wait()

	// No Run is under way or can begin, so the list needs no lock.
	var live []*session
	for _, l := range g.leftovers {
		if !l.session.over() {
			live = append(live, l.session)
			for _, pid := range l.session.pids() {
				g.noteLeft(pid)
			}
		}
	}
	hadLeftovers = len(live) > 0
	if hadLeftovers {
		stop := beginStop(syscall.SIGTERM, grace, live...)
		for !stop.advance() {
			time.Sleep(stop.pause())
		}
	}
	for _, l := range g.leftovers {
		l.release()
	}
	g.leftovers = nil
	return g.endDaemons() || hadLeftovers
}
