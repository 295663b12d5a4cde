package world

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A Command says what to run. Only Args is needed.
type Command struct {
	Args    []string          // the program, looked up on the command's PATH, and its arguments
	Text    string            // how reports show it; by default Args, quoted
	Dir     string            // from the case's current directory
	Env     map[string]string // variables to add
	Unset   []string          // variables to remove
	Stdin   string
	Merge   bool          // send stderr into stdout
	Timeout time.Duration // 0 leaves only the case's limit

	// Terminal, if set, is its controlling terminal, and takes the place of the streams that are not piped.
	Terminal *Terminal

	// StopSignal is sent in place of SIGTERM to stop it, and TimeoutSignal in place
	// of that at Timeout. SIGKILL follows after Grace, or a second.
	StopSignal, TimeoutSignal sys.Signal
	Grace                     time.Duration

	// Stdout and Stderr, if set, take their stream as it comes, so that it is not kept.
	Stdout, Stderr io.Writer
	// Patient makes it more like other runners' commands: its input is always a
	// pipe, and its background children have 5 seconds to write after it exits.
	Patient bool
	// AsCaller starts from the caller's environment, and not from the case's.
	AsCaller bool
	// AllowCrash keeps a report in a sanitizer's log_path from failing the case.
	AllowCrash bool
}

// A Terminal describes the pseudo-terminal that a command runs on.
type Terminal = proc.Terminal

// Run runs a command to its end and reports it as a step. How it exited is the
// caller's to judge. The error says that it could not start, had to be stopped or
// left a sanitizer's log; it is a *event.Failure unless the run itself is ending.
func (w *World) Run(cmd Command) (event.Command, error) {
	earlier := len(w.sanitizerLogs)
	spec, err := w.spec(cmd)
	if err != nil {
		return event.Command{Text: cmd.shown()}, err
	}
	done, err := w.execute(spec, cmd)
	err = w.concludeRun(&done, err, w.sanitizerLogs[earlier:])
	return done, err
}

func (w *World) execute(spec proc.Spec, cmd Command) (event.Command, error) {
	if spec.Terminal != nil {
		w.streams.typedLine(0, spec.Typed())
	}
	endFollow := w.follow(&spec, cmd.shown())
	result, err := w.procs.Run(w.ctx, spec)
	endFollow()
	return w.streams.finished(w.ctx, spec, cmd.shown(), result, err)
}

// concludeRun reports a command unless it could not start. It returns err, or else the crash that logs show.
func (w *World) concludeRun(done *event.Command, err error, logs sanitizerLogs) error {
	if err == nil || done.Stopped != "" {
		w.Ran(done)
	}
	if err != nil {
		return err
	}
	return w.crashIn(logs, done.Text)
}

// Ran reports a command that has ended, as Run does itself.
func (w *World) Ran(done *event.Command) {
	w.step(event.Step{Command: done})
	w.recent = append(w.recent[max(len(w.recent)-rememberedCommands+1, 0):], done)
}

// rememberedCommands bounds the output that Origin keeps alive.
const rememberedCommands = 4

// Origin returns the recent command whose "stdout" or "stderr" is text itself,
// not merely equal to it, or nil. So a check of r.stderr can name its command.
func (w *World) Origin(text string) (*event.Command, string) {
	is := func(stream string) bool {
		return text != "" && len(stream) == len(text) && unsafe.StringData(stream) == unsafe.StringData(text)
	}
	for _, done := range slices.Backward(w.recent) {
		if is(done.Stdout) {
			return done, "stdout"
		} else if is(done.Stderr) {
			return done, "stderr"
		}
	}
	return nil, ""
}

// LookPath finds a program on the case's PATH.
func (w *World) LookPath(name string) (string, error) {
	return proc.LookPath(w.ExpandPath(name), w.env["PATH"], w.cwd)
}

func (cmd Command) shown() string {
	if cmd.Text != "" {
		return cmd.Text
	}
	return cmdline.Join(cmd.Args)
}

func runSpec(ctx context.Context, group *proc.Group, spec proc.Spec, text string) (event.Command, error) {
	result, err := group.Run(ctx, spec)
	return new(streamTable).finished(ctx, spec, text, result, err)
}

// finished converts a proc.Result to a command and its error.
func (t *streamTable) finished(
	ctx context.Context, spec proc.Spec, text string, result proc.Result, err error,
) (event.Command, error) {
	done := event.Command{Text: text}
	if err != nil {
		return done, &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	done.Stdout, done.Stderr = result.Stall.TakeDumps(result.Stdout), result.Stall.TakeDumps(result.Stderr)
	done.Status, done.Duration = result.Status, result.Duration
	if result.Signal != 0 {
		done.Signal = proc.SignalName(result.Signal)
	}
	t.note(&done, spec, result.Late)
	t.noteScreen(&done, spec)
	t.noteLaunch(done, spec, result.Pid)
	err = stopped(ctx, result.Stop, spec.Timeout, &done)
	addStall(err, result.Stall)
	return done, err
}

func (h *Host) spec(cmd Command, env environment) (proc.Spec, error) {
	if len(cmd.Args) == 0 {
		return proc.Spec{}, &event.Failure{Kind: event.KindError, Message: "the command is empty"}
	}
	path, err := proc.LookPath(cmd.Args[0], env["PATH"], cmd.Dir)
	if err != nil {
		return proc.Spec{}, missingProgram(cmd.Args[0], env["PATH"], err)
	}
	if allow := h.settings.AllowProgram; allow != nil {
		if err := allow(path, slices.Clone(cmd.Args)); err != nil {
			return proc.Spec{}, &event.Failure{Kind: event.KindError,
				Message: fmt.Sprintf("%s may not be run: %v", cmd.Args[0], err)}
		}
	}
	spec := proc.Spec{
		Path: path, Args: cmd.Args, Env: env.list(), Dir: cmd.Dir,
		Stdin: cmd.Stdin, Stdout: cmd.Stdout, Stderr: cmd.Stderr, Merge: cmd.Merge,
		Terminal: cmd.Terminal,
		Timeout:  cmd.Timeout, Gentle: cmd.StopSignal, Overdue: cmd.TimeoutSignal, Grace: cmd.Grace,
	}
	if cmd.Patient {
		spec.PipeStdin, spec.Linger = true, 5*time.Second
	}
	return spec, nil
}

// stopped notes in done why the command was stopped, if it was, and returns that as an error.
func stopped(ctx context.Context, why proc.Stop, limit time.Duration, done *event.Command) error {
	switch why {
	case proc.TimedOut:
		done.Stopped = fmt.Sprintf("timed out after %v", limit)
		return &event.Failure{Kind: event.KindTimeout, Message: "the command " + done.Stopped, Command: done}
	case proc.Flooded:
		done.Stopped = "stopped for its output"
		message := fmt.Sprintf("the command's output passed the limit of %d MiB on one stream", proc.MaxOutput>>20)
		return &event.Failure{Kind: event.KindLimit, Message: message, Command: done}
	case proc.Cancelled:
		done.Stopped = "stopped while running"
		err := Cause(ctx)
		if failure, ok := errors.AsType[*event.Failure](err); ok {
			failure.Command = done
		}
		return err
	}
	return nil
}

func missingProgram(name, path string, err error) *event.Failure {
	failure := &event.Failure{Kind: event.KindError, Message: err.Error()}
	if !errors.Is(err, proc.ErrNotFound) || strings.Contains(name, "/") {
		return failure
	}
	var programs []string
	for _, dir := range filepath.SplitList(path) {
		programs = append(programs, fsutil.Names(dir)...)
	}
	failure.Message = fmt.Sprintf("no program %q on PATH%s", name, suggest.Hint(name, programs))
	failure.Notes = []event.Note{{Label: "PATH", Text: path}}
	return failure
}

// lastCommand is the latest command that has ended, or nil.
func (w *World) lastCommand() *event.Command {
	if len(w.recent) == 0 {
		return nil
	}
	return w.recent[len(w.recent)-1]
}
