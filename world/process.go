package world

import (
	"context"
	"syscall"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/proc"
)

// A Process is a program of the case's that runs in the background.
type Process struct {
	live *proc.Process
	ctx  context.Context
	spec proc.Spec
	text string
}

// Start starts a command and returns at once. Unless cmd has a Stdin, its input
// stays open. It ends with the case at the latest.
func (w *World) Start(cmd Command) (*Process, error) {
	cmd = w.placed(cmd)
	spec, err := w.host.spec(cmd, w.commandEnv(cmd))
	if err != nil {
		return nil, err
	}
	// It outlasts the case's time limit, so that deferred work can still use it.
	p := &Process{ctx: context.WithoutCancel(w.ctx), spec: spec, text: cmd.shown()}
	if p.live, err = w.procs.Start(p.ctx, spec); err != nil {
		return nil, &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	return p, nil
}

// Pid is the program's process id.
func (p *Process) Pid() int { return p.live.Pid() }

// Done is closed when the program has exited and its output has ended.
func (p *Process) Done() <-chan struct{} { return p.live.Done() }

// Send writes to the program's input, waiting for room until ctx ends.
func (p *Process) Send(ctx context.Context, text string) error { return p.live.Send(ctx, text) }

// CloseInput ends the program's input.
func (p *Process) CloseInput(ctx context.Context) error { return p.live.CloseInput(ctx) }

// Signal signals the program, and not its children.
func (p *Process) Signal(sig syscall.Signal) error { return p.live.Signal(sig) }

// Resize changes the size of the program's terminal.
func (p *Process) Resize(cols, rows int) error {
	return p.live.Resize(proc.Terminal{Cols: cols, Rows: rows})
}

// Stop begins to end the program and its children: gently, then with SIGKILL.
func (p *Process) Stop() { p.live.Stop() }

// Wait waits for Done. Its results are those of Run, but Stop is no error.
func (p *Process) Wait() (event.Command, error) {
	result, err := p.live.Wait()
	return finished(p.ctx, p.spec, p.text, result, err)
}
