package world

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/live"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// tailLines is how much of a background program's stream a failure shows.
const tailLines = 10

// shownPrograms is how many background programs a failure shows.
const shownPrograms = 10

// A Program runs in the background of a case. It is safe for concurrent use.
type Program struct {
	*proc.Process
	spec       proc.Spec
	text       string
	streams    *streamTable
	output     *live.Output
	screen     *live.Screen // nil unless it has a terminal whose output is kept
	began      time.Time
	matched    atomic.Bool                // a wait for its output or its screen has succeeded
	diagnosed  atomic.Bool                // a failure of its own has said what it was waiting on
	signalled  atomic.Pointer[sys.Signal] // the latest that Signal sent
	size       atomic.Pointer[Terminal]
	lineLength atomic.Int64 // of what Send has typed since the last line end
	result     func() (event.Command, error)
}

// Start starts a command and returns at once. Unless cmd has a Stdin, its input
// stays open. It ends with the case at the latest, after the deferred work. Then
// judge, which may be nil, can fail the case by how the program ended or was stopped.
func (w *World) Start(cmd Command, judge func(*Program) error) (*Program, error) {
	spec, err := w.spec(cmd)
	if err != nil {
		return nil, err
	}
	// It outlasts the case's time limit, so that deferred work can still use it.
	ctx, flood := context.WithCancel(context.WithoutCancel(w.ctx))
	p := &Program{began: time.Now(), text: cmd.shown(), streams: &w.streams,
		output: live.NewOutput(proc.MaxOutput, w.host.dirs.top, flood)}
	if spec.Stdout == nil {
		spec.Stdout, spec.Stderr = p.output.Writer(live.Stdout), p.output.Writer(live.Stderr)
	}
	if cmd.Terminal != nil {
		spec.TerminalOutput = p.output.Writer(live.Terminal)
		p.size.Store(cmd.Terminal)
		w.streams.typedLine(0, spec.Typed())
		p.output.SetTerminal(spec.TerminalStream())
		if !cmd.Terminal.NoEcho {
			p.output.ExpectEcho(spec.Typed())
		}
	}
	spec.Ended = func() {
		p.output.End()
		flood()
	}
	if p.Process, err = w.procs.Start(ctx, spec); err != nil {
		flood()
		return nil, &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	p.spec, p.result = spec, sync.OnceValues(p.finish)
	if t := cmd.Terminal; t != nil && cmd.Stdout == nil {
		p.screen = live.NewScreen(p.output, t.Cols, t.Rows, func(ctx context.Context, text string) {
			_ = p.Type(ctx, text) // a program that has ended needs no answer
		})
	}
	w.background = append(w.background, background{Program: p, judge: judge})
	w.Checked("started " + p.text)
	return p, nil
}

// Text is the command, as reports show it.
func (p *Program) Text() string { return p.text }

// Send writes to the program's input, waiting for room until ctx ends.
// Once a piped input has ended, it types on the program's terminal, if it has one.
func (p *Program) Send(ctx context.Context, text string) error {
	if p.spec.Terminal != nil && p.SendTypes() {
		p.noteTyping(text)
	}
	return p.Process.Send(ctx, text)
}

// noteTyping prepares for what the terminal, in its present mode, will do with text.
func (p *Program) noteTyping(text string) {
	readsLines := p.ReadsLines()
	if readsLines {
		p.lineLength.Store(int64(p.streams.typedLine(int(p.lineLength.Load()), text)))
	}
	if p.Echoes() {
		p.output.ExpectEcho(text)
		p.streams.noteEchoed(text)
	} else if !readsLines {
		p.output.ExpectLineEditor(text)
	}
}

// Signal signals the program, and not its children.
func (p *Program) Signal(sig sys.Signal) error {
	p.signalled.Store(&sig)
	return p.Process.Signal(sig)
}

// Wait waits for Done. Its results are those of World.Run, but Stop is no error.
func (p *Program) Wait() (event.Command, error) {
	done, err := p.result()
	if shared, ok := errors.AsType[*event.Failure](err); ok {
		return done, new(*shared)
	}
	return done, err
}

func (p *Program) finish() (event.Command, error) {
	result, err := p.Process.Wait()
	if p.output.Flooded() {
		result.Stop = proc.Flooded
		result.Stdout, result.Stderr = p.output.Tail(live.Stdout, tailLines), p.output.Tail(live.Stderr, tailLines)
	} else {
		result.Stdout, result.Stderr = p.output.Text(live.Stdout), p.output.Text(live.Stderr)
	}
	if lost := p.output.Err(); lost != nil && err == nil {
		err = fmt.Errorf("cannot read the program's output back: %w", lost)
	}
	spec := p.spec
	if size := p.size.Load(); size != nil {
		spec.Terminal = size
	}
	return p.streams.finished(context.Background(), spec, p.text, result, err)
}

// Await waits until the program's output, after the previous match, holds what
// find finds, and returns its captures. find is as a pattern's; wanted is how to
// show it. The error is a *event.Failure, or the cause of ctx if that is none.
func (p *Program) Await(ctx context.Context, wanted string, find live.Finder) (map[string]string, error) {
	captures, miss, err := p.output.Await(ctx, find)
	if err == nil {
		p.matched.Store(true)
		return captures, nil
	}
	f, err := p.waitFailure(ctx, err, "wrote", wanted, p.missNotes(miss, find))
	if err != nil {
		return nil, err
	}
	f.Command.Stdout, f.Command.Stderr = "", ""
	if _, _, _, found := find(p.output.Echoed()); found {
		f.Notes = append(f.Notes, phrase.Hint(onlyEcho))
	}
	return nil, f
}

const onlyEcho = "only the terminal's echo of what was sent matches; the program did not write it"

// waitFailure returns the failure of a wait that ended with the error why, or else another error to report.
func (p *Program) waitFailure(
	ctx context.Context, why error, verb, wanted string, notes []event.Note,
) (*event.Failure, error) {
	f := &event.Failure{Kind: event.KindCheck, Message: "the program ended before it " + verb + " what was awaited"}
	if errors.Is(why, live.ErrEnded) {
		if _, err := p.Wait(); err != nil {
			return nil, err
		}
	} else if cause, ok := errors.AsType[*event.Failure](Cause(ctx)); ok {
		f = cause
	} else {
		return nil, why
	}
	f.Command = new(p.SoFar())
	f.Notes = slices.Concat([]event.Note{{Label: "awaited", Text: wanted}}, notes, p.stallNotes(f), f.Notes)
	slices.SortStableFunc(f.Notes, hintsLast)
	return f, nil
}

func (p *Program) missNotes(miss live.Miss, find live.Finder) (notes []event.Note) {
	frame, drawn := p.lastFrame()
	for which, name := range []string{"stdout", "stderr", "terminal"} {
		if drawn && which == p.spec.TerminalStream() {
			notes = slices.Concat(notes, screenNotes(frame), noteIf(name, frame.After))
			if _, _, _, found := find(frame.Screen); found {
				notes = append(notes, phrase.Hint("the screen matches, though the output does not; use wait_screen()"))
			}
		} else if since := miss.Since[which]; strings.TrimSpace(since) != "" {
			notes = append(notes, event.Note{Label: name, Text: live.LastLines(since, 2*tailLines)})
		} else if tail := p.output.Tail(which, tailLines); tail != "" {
			notes = append(notes, event.Note{Label: name + ", up to the previous match", Text: tail})
		}
	}
	if miss.Growing {
		return append(notes, phrase.Hint("the pattern matches, but its capture could still grow; "+
			"add what follows it to the pattern"))
	}
	if notes == nil {
		return []event.Note{phrase.Hint("the program has written nothing; many hold their output back in a pipe, " +
			"but not with tty = True")}
	}
	return notes
}

// SoFar describes the program as it is now, with the last lines of its output.
func (p *Program) SoFar() event.Command {
	done := event.Command{Text: p.text, Stopped: "still running"}
	select {
	case <-p.Done():
		done, _ = p.result() // how it ended is in done too
	default:
	}
	done.Stdout, done.Stderr = p.output.Tail(live.Stdout, tailLines), p.output.Tail(live.Stderr, tailLines)
	return done
}

type background struct {
	*Program
	judge     func(*Program) error
	processes string // what it was waiting on when the case timed out
}

// judgeBackground returns the failures of programs that have ended by themselves.
func (w *World) judgeBackground() (errs []error) {
	const firstMoment = 100 * time.Millisecond
	for i, b := range w.background {
		if !b.matched.Load() { // one that fails as it starts must not get away by being stopped first
			select {
			case <-b.Done():
			case <-time.After(firstMoment - time.Since(b.began)):
			}
		}
		if b.judge != nil && (b.Exited() || b.output.Flooded()) {
			if err := b.judge(b.Program); err != nil {
				errs = append(errs, err)
			}
			w.background[i].judge = nil
		}
	}
	return errs
}

// judgeStopped returns the failures of the programs that the case's end has stopped.
func (w *World) judgeStopped() (errs []error) {
	for _, b := range w.background {
		if b.judge != nil {
			errs = append(errs, b.judge(b.Program))
		}
	}
	return errs
}

// backgroundNotes shows the tail of each program's output, for a failure. It leaves out those that errs show.
func (w *World) backgroundNotes(errs []error) (notes []event.Note) {
	shown := map[string]bool{}
	for _, err := range errs {
		if f, ok := errors.AsType[*event.Failure](err); ok && f.Command != nil {
			shown[f.Command.Text] = true
		}
	}
	latest := w.background[max(len(w.background)-shownPrograms, 0):]
	for _, b := range latest {
		if shown[b.text] && !slices.ContainsFunc(latest,
			func(o background) bool { return o.text == b.text && o.Program != b.Program }) {
			continue
		}
		done := b.SoFar()
		state := done.Stopped
		if state == "" {
			state = fmt.Sprintf("exit %d", done.Status)
		}
		streams := []string{done.Stdout, done.Stderr, b.output.Tail(live.Terminal, tailLines)}
		showing := func(screen string) string {
			if screen != "" {
				streams[b.spec.TerminalStream()] = screen
			}
			lines := append([]string{fmt.Sprintf("$ %s   (%s)", b.text, state)}, streams...)
			return strings.Join(slices.DeleteFunc(lines, func(s string) bool { return s == "" }), "\n")
		}
		screen, colored := b.runningScreen()
		if screen == "" {
			if frame, ok := b.lastFrame(); ok {
				screen = strings.TrimSuffix(frame.Screen+frame.After, "\n")
			}
		}
		note := event.Note{Label: "background", Text: showing(screen)}
		if colored != "" {
			note.Colored = showing(colored)
		}
		notes = append(append(notes, note), noteIf("its "+processesLabel, b.processes)...)
	}
	return notes
}

// releaseBackground ends the goroutines of programs that are over.
func (w *World) releaseBackground() {
	for _, b := range w.background {
		<-b.Done()
		if b.screen != nil {
			b.screen.Close()
		}
		b.output.Close()
	}
}
