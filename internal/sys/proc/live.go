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

	stdin    *sender     // the keyboard, if the input is the terminal
	keyboard *sender     // nil without a terminal
	closed   atomic.Bool // Send has nowhere to write
}

// A sender is the host's end of a live process's input pipe or terminal.
type sender struct {
	mu   sync.Mutex
	file *os.File
	last string // the latest text sent
}

// Start is Run that returns at once. Unless s has a Stdin, the input stays open for Send.
// A terminal stays open for Type.
func (g *Group) Start(ctx context.Context, s Spec) (*Process, error) {
	if !g.enter() {
		return nil, fmt.Errorf("cannot start %s: %w", s.Path, ErrClosed)
	}
	s.PipeStdin = true
	woken, wake, err := newPipe()
	var p *process
	if err == nil {
		if p, err = start(&s); err != nil {
			closeFD(&woken, &wake)
		}
	}
	if err != nil {
		g.running.Done()
		return nil, explain(&s, err)
	}
	live := &Process{p: p, wake: os.NewFile(uintptr(wake), "wake"), done: make(chan struct{})}
	p.wakeFD = woken
	live.takeInputs(&s)
	g.background.Add(1)
	go func() {
		defer g.running.Done()
		defer close(live.done)
		defer g.background.Add(-1)
		defer live.wake.Close()
		defer live.stdin.close()
		defer live.keyboard.close()
		defer context.AfterFunc(ctx, live.Stop)()
		live.result, live.err = g.finish(p, s.Path, func() bool { return live.stopping.Load() || g.closed.Load() })
		if s.Ended != nil {
			s.Ended()
		}
	}()
	return live, nil
}

// takeInputs takes over from the pump the inputs that stay open.
func (l *Process) takeInputs(s *Spec) {
	take := func(fd *int) *sender {
		file := os.NewFile(uintptr(*fd), "input")
		*fd = noFD
		return &sender{file: file}
	}
	p := l.p
	l.closed.Store(s.Stdin != "")
	if s.Terminal != nil {
		if s.Typed() == "" {
			p.keyboard.close()
		} else {
			p.keyboard.write() // now, so that it comes before what Type sends
		}
		l.keyboard = take(&p.spareKeyboard)
	}
	if s.Terminal != nil && !s.Terminal.PipeStdin {
		l.stdin = l.keyboard
	} else if s.Stdin == "" {
		l.stdin = take(&p.stdin.fd)
		p.stdin.close()
	}
}

func (s *sender) close() {
	if s != nil {
		s.file.Close()
	}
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
func (l *Process) Echoes() bool { return l.hasMode(unix.ECHO) }

// ReadsLines reports whether the process is on a terminal that is not in raw mode.
func (l *Process) ReadsLines() bool { return l.hasMode(unix.ICANON) }

func (l *Process) hasMode(flag uint64) (set bool) {
	_ = l.whileAlive(func() error { // one that has ended has no modes
		modes, err := unix.IoctlGetTermios(l.p.terminal, getTermios)
		set = err == nil && uint64(modes.Lflag)&flag != 0
		return nil
	})
	return set
}

// SendTypes reports whether Send now types on the terminal: as the input, or because a piped input has ended.
func (l *Process) SendTypes() bool {
	if l.stdin == l.keyboard {
		return l.keyboard != nil && !l.closed.Load()
	}
	return l.keyboard != nil && l.closed.Load()
}

// Send writes to the process's input, waiting for room until ctx ends. See also SendTypes.
func (l *Process) Send(ctx context.Context, text string) error {
	switch {
	case l.SendTypes():
		return l.Type(ctx, text)
	case l.Exited():
		return ErrEnded
	case l.closed.Load():
		return ErrInputClosed
	}
	return l.write(ctx, l.stdin, text)
}

// Type types on the process's terminal, which it must have, waiting for room until ctx ends.
func (l *Process) Type(ctx context.Context, text string) error {
	if l.Exited() {
		return ErrEnded
	}
	return l.write(ctx, l.keyboard, text)
}

func (l *Process) write(ctx context.Context, to *sender, text string) error {
	to.mu.Lock()
	defer to.mu.Unlock()
	_ = to.file.SetWriteDeadline(time.Time{}) // if it is closed, the write says so
	defer context.AfterFunc(ctx, func() { _ = to.file.SetWriteDeadline(time.Now()) })()
	to.last = cmp.Or(text, to.last)
	switch _, err := to.file.WriteString(text); {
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
	if l.closed.Swap(true) {
		return ErrInputClosed
	}
	l.stdin.mu.Lock() // after a Send that is under way
	end := typedEnd(l.stdin.last)
	l.stdin.mu.Unlock()
	if l.stdin != l.keyboard {
		l.stdin.close()
	} else if err := l.Type(ctx, end); !errors.Is(err, ErrEnded) {
		return err
	}
	return nil
}
