package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Errors of a live process.
var (
	ErrEnded       = errors.New("the program has ended")
	ErrInputClosed = errors.New("the program's input is closed")
)

// A Process is a command that runs in the background. It is safe for concurrent use.
type Process struct {
	p        *process
	stopping atomic.Bool
	wake     *os.File // closing it wakes the pump
	done     chan struct{}
	result   Result
	err      error

	sending sync.Mutex
	stdin   *os.File // nil once closed
	typed   string   // the latest text sent
}

// Start is Run that returns at once. Unless s has a Stdin, the input stays open for Send.
func (g *Group) Start(ctx context.Context, s Spec) (*Process, error) {
	if !g.enter() {
		return nil, fmt.Errorf("cannot start %s: %w", s.Path, ErrClosed)
	}
	s.PipeStdin = true
	woken, wake, err := newPipe()
	var p *process
	if err == nil {
		if p, err = start(&s); err != nil {
			closeFD(&woken)
			closeFD(&wake)
		}
	}
	if err != nil {
		g.running.Done()
		return nil, explain(&s, err)
	}
	live := &Process{p: p, wake: os.NewFile(uintptr(wake), "wake"), done: make(chan struct{})}
	if p.wakeFD = woken; s.Stdin == "" {
		live.stdin, p.stdin.fd = os.NewFile(uintptr(p.stdin.fd), "stdin"), noFD
		p.stdin.close()
	}
	input := live.stdin
	go func() {
		defer g.running.Done()
		defer close(live.done)
		defer live.wake.Close()
		defer input.Close()
		defer context.AfterFunc(ctx, live.Stop)()
		live.result, live.err = g.finish(p, s.Path, func() bool { return live.stopping.Load() || g.closed.Load() })
	}()
	return live, nil
}

// Pid is the process's id.
func (l *Process) Pid() int { return l.p.session.id }

// Done is closed when the process has exited and its output has ended.
func (l *Process) Done() <-chan struct{} { return l.done }

// Wait waits for Done, and returns what Run would.
func (l *Process) Wait() (Result, error) {
	<-l.done
	return l.result, l.err
}

// Stop begins to end the process and its tree, unless it has exited.
func (l *Process) Stop() {
	l.stopping.Store(true)
	l.wake.Close()
}

// Exited reports whether the process itself has ended, though its output may not have.
func (l *Process) Exited() bool {
	return errors.Is(l.whileAlive(func() error { return nil }), ErrEnded)
}

// whileAlive calls do unless the process has exited. It cannot be reaped meanwhile, so its id is safe to use.
func (l *Process) whileAlive(do func() error) error {
	l.p.mu.Lock()
	defer l.p.mu.Unlock()
	if l.p.released || l.p.session.checkExit() {
		return ErrEnded
	}
	return do()
}

// Signal signals the process alone.
func (l *Process) Signal(sig syscall.Signal) error {
	return l.whileAlive(func() error { return unix.Kill(l.Pid(), sig) })
}

// Resize changes the size of the process's terminal.
func (l *Process) Resize(t Terminal) error {
	return l.whileAlive(func() error { return unix.IoctlSetWinsize(l.p.terminal, unix.TIOCSWINSZ, t.size()) })
}

// Echoes reports whether the process is on a terminal that now echoes what is typed.
func (l *Process) Echoes() (echoes bool) {
	_ = l.whileAlive(func() error { // one that has ended echoes nothing
		modes, err := unix.IoctlGetTermios(l.p.terminal, getTermios)
		echoes = err == nil && modes.Lflag&unix.ECHO != 0
		return nil
	})
	return echoes
}

// Send writes to the process's input, waiting for room until ctx ends.
func (l *Process) Send(ctx context.Context, text string) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	if l.Exited() {
		return ErrEnded
	}
	return l.write(ctx, text)
}

func (l *Process) write(ctx context.Context, text string) error {
	input := l.stdin
	if input == nil {
		return ErrInputClosed
	}
	_ = input.SetWriteDeadline(time.Time{}) // if it is closed, the write says so
	defer context.AfterFunc(ctx, func() { _ = input.SetWriteDeadline(time.Now()) })()
	l.typed = cmp.Or(text, l.typed)
	switch _, err := input.WriteString(text); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case l.Exited():
		return ErrEnded
	}
	return ErrInputClosed
}

// CloseInput gives the process the end of its input: on a terminal, by Ctrl-D.
func (l *Process) CloseInput(ctx context.Context) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	if l.stdin == nil {
		return ErrInputClosed
	}
	var err error
	if l.p.onTerminal {
		err = l.write(ctx, typedEnd(l.typed))
	}
	l.stdin.Close()
	if l.stdin = nil; errors.Is(err, ErrEnded) {
		return nil
	}
	return err
}
