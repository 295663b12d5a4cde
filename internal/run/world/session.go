package world

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/live"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/sys/shell"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// SessionOptions describe a shell that keeps its state. The zero value is the run's shell.
type SessionOptions struct {
	// Command gives the shell and its options as Args, its directory and its environment.
	// With Merge, every command's stderr goes into its stdout, in true order.
	Command Command
	// Inline runs commands as lines of one script, as cram does; see [shell.Driver].
	Inline bool
	// Judge, if set, can fail the case by what Close returns, where the case's end has to call that.
	Judge func(last event.Command) error
}

// A Session is one shell that runs command after command. It is safe for concurrent use.
type Session struct {
	driver  shell.Driver
	text    string
	process *proc.Process
	pipes   *shell.Pipes
	logs    sanitizerLogs

	turn    chan struct{} // held while a command runs; it guards the rest
	options string        // the shell's $-
	ended   *event.Command
	endedAt event.Position
}

// A SessionCommand is text for a session to run. It starts with empty input, and with $? at 0.
type SessionCommand struct {
	Script  string
	Strict  bool          // stop at the first statement that fails; not in an Inline session
	Merge   bool          // send stderr into stdout; not in an Inline session
	Timeout time.Duration // after which the shell is stopped; 0 leaves only the case's limit

	AllowCrash bool // as in Command
}

// A SessionResult is what a SessionCommand did.
type SessionResult struct {
	event.Command
	Hidden *shell.Finding // what made a Strict command fail, if that is known

	// Exited says that the shell itself has ended, and that the status and the signal are its own.
	Exited bool
	// ExitMeant says that the text's last statement is exit, or exec with a program.
	ExitMeant bool
}

// StartSession starts a shell. It ends with the case at the latest, after the deferred work.
func (w *World) StartSession(o SessionOptions) (*Session, error) {
	cmd := o.Command
	cmd.Args = w.host.withShell(ShellText{Shell: cmd.Args}).Shell
	earlier := len(w.sanitizerLogs)
	spec, err := w.spec(cmd)
	if err != nil {
		return nil, err
	}
	stem, err := w.host.shellFiles(&spec)
	s := &Session{
		driver: shell.Driver{Shell: cmd.Args[0], Stem: stem, Merge: cmd.Merge, Inline: o.Inline},
		text:   cmd.shown(), turn: make(chan struct{}, 1),
		logs: w.sanitizerLogs[earlier:],
	}
	// It outlasts the case's time limit, so that deferred work can still use it.
	ctx, stop := context.WithCancel(context.WithoutCancel(w.ctx))
	if err == nil {
		s.pipes, err = s.driver.OpenPipes(proc.MaxOutput, stop)
	}
	if err == nil {
		spec.Ended = s.pipes.End
		if s.process, err = w.procs.Start(ctx, spec); err != nil {
			s.pipes.Close()
		}
	}
	if err != nil {
		stop()
		return nil, &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	w.deferred = slices.Insert(w.deferred, 0, func() error {
		last, wasOpen, err := s.Close(w)
		stop()
		<-s.process.Done()
		s.pipes.Close()
		if err == nil && wasOpen && o.Judge != nil {
			err = o.Judge(last)
		}
		return err
	})

	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	first, err := s.exchange(w, s.text, s.driver.Greeting(), SessionCommand{})
	if err == nil && first.Exited {
		err = &event.Failure{Kind: event.KindError, Message: "the shell ended as it started", Command: &first.Command,
			Notes: []event.Note{phrase.Hint("it must be of the sh family, such as dash, bash or zsh, " +
				"and read commands from its input")}}
	}
	return s, err
}

// Text is the shell's command, as reports show it.
func (s *Session) Text() string { return s.text }

// Run runs a command and reports it as a step of w, which need not be the world that started s.
// Its error is as that of [World.Run], or a *shell.SyntaxError for a text of which nothing has run.
func (s *Session) Run(w *World, cmd SessionCommand) (SessionResult, error) {
	script, err := s.driver.Prepare(cmd.Script, cmd.Strict)
	if err != nil {
		return SessionResult{}, err
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-w.ctx.Done():
	}
	if err := Cause(w.ctx); err != nil { // which leaves the shell as it is, for others
		return SessionResult{}, err
	}
	if s.ended == nil && s.process.Exited() {
		if _, err := s.exchange(w, s.text, "", SessionCommand{}); err != nil {
			return SessionResult{}, err
		}
		s.endedAt = event.Position{}
	}
	if s.ended != nil {
		return SessionResult{}, s.alreadyEnded()
	}
	if err := w.crashIn(s.logs, "a background job of "+s.text); err != nil {
		return SessionResult{}, err
	}
	r, err := s.exchange(w, strings.TrimSpace(cmd.Script), s.driver.Command(script, s.options, cmd.Merge), cmd)
	if r.ExitMeant = script.EndsShell; err == nil && r.Signal == "" {
		r.Hidden = explain(script, s.driver.Notes(), &r.Command)
	}
	if cmd.AllowCrash {
		s.logs.take(false)
	}
	err = w.concludeRun(&r.Command, err, s.logs)
	return r, err
}

func (s *Session) alreadyEnded() error {
	f := &event.Failure{Kind: event.KindError, Message: "the shell has already ended", Command: new(*s.ended)}
	if s.endedAt.Line > 0 {
		f.Message += ", at " + s.endedAt.String()
	}
	return f
}

// Close ends the shell's input and waits for it to exit. It returns the shell's status and what was
// written after the last command, as by a trap, unless the shell had been seen to end before.
func (s *Session) Close(w *World) (last event.Command, wasOpen bool, err error) {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.ended != nil {
		return last, false, nil
	}
	_ = s.process.CloseInput(w.ctx) // it fails only if the shell has ended
	r, err := s.exchange(w, s.text, "", SessionCommand{})
	return r.Command, true, err
}

// exchange sends input to the shell, and waits for its reply or its end. text is how reports show it.
func (s *Session) exchange(w *World, text, input string, cmd SessionCommand) (SessionResult, error) {
	ctx, overdue := w.ctx, errors.New("overdue")
	if cmd.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = proc.WithLimit(ctx, cmd.Timeout, overdue)
		defer cancel()
	}
	began := time.Now()
	if input != "" && ctx.Err() == nil {
		_ = s.process.Send(ctx, input) // if that fails, the shell or ctx has ended
	}
	var result proc.Result
	spec, endFollow := proc.Spec{Merge: cmd.Merge || s.driver.Merge, Timeout: cmd.Timeout}, func() {}
	if cmd.Script != "" {
		endFollow = w.follow(&spec, text)
	}
	reply, replied := s.pipes.Await(ctx, spec.Observe)
	if !replied {
		if result.Stop = proc.Cancelled; errors.Is(context.Cause(ctx), overdue) {
			result.Stop = proc.TimedOut
		}
		if result.Stop == proc.TimedOut || proc.IsTimeout(context.Cause(ctx)) {
			s.process.Diagnose()
		}
	}
	result.Stdout, result.Stderr, result.Status = reply.Stdout, reply.Stderr, reply.Status
	s.options = reply.Options

	var err error
	exited := reply.Last || reply.Flooded || result.Stop != proc.NotStopped
	if exited {
		s.process.Stop()
		for !reply.Last {
			reply, _ = s.pipes.Await(context.Background(), spec.Observe)
			result.Stdout, result.Stderr = result.Stdout+reply.Stdout, result.Stderr+reply.Stderr
		}
		var own proc.Result // has output only from before the greeting took effect
		own, err = s.process.Wait()
		result.Status, result.Signal, result.Stall = own.Status, own.Signal, own.Stall
		if input == s.driver.Greeting() {
			result.Stdout, result.Stderr = own.Stdout+result.Stdout, own.Stderr+result.Stderr
		}
		if reply.Flooded {
			result.Stop, result.Stdout, result.Stderr = proc.Flooded, lastOf(result.Stdout), lastOf(result.Stderr)
		}
	}
	result.Duration = time.Since(began)
	endFollow()
	if spec.Merge { // what a background job or a trap wrote to the shell's own stderr
		result.Stdout += result.Stderr
	}
	done, err := w.streams.finished(w.ctx, spec, text, result, err)
	if exited {
		s.ended, s.endedAt = &done, w.pos
	}
	return SessionResult{Command: done, Exited: exited}, err
}

// lastOf returns a copy of the end of a stream that is too long to keep.
func lastOf(text string) string {
	const most = 4 << 10
	return strings.Clone(live.LastLines(text[max(len(text)-most, 0):], tailLines))
}
