package world

import (
	"cmp"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/live"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

func screenNotes(frame live.Frame) []event.Note {
	return []event.Note{{Label: "screen", Text: cmp.Or(frame.Screen, "(blank)"), Colored: frame.Colored}}
}

// terminalText returns the field of done that holds its terminal's output, or nil.
func terminalText(done *event.Command, spec proc.Spec) *string {
	if spec.Terminal == nil {
		return nil
	}
	return []*string{&done.Stdout, &done.Stderr, nil}[spec.TerminalStream()]
}

// noteScreen makes the output of a full-screen program recognisable by its address.
func (t *streamTable) noteScreen(done *event.Command, spec proc.Spec) {
	if text := terminalText(done, spec); text != nil && live.IsFullScreen(*text) {
		t.screens.Store(keyOf(*text), Terminal{Cols: spec.Terminal.Cols, Rows: spec.Terminal.Rows})
	}
}

// screenOf draws text, if that is the output of a full-screen program. See [live.LastFrame].
func (w *World) screenOf(text string) (live.Frame, bool) {
	for ; w != nil; w = w.parent {
		if size, found := w.streams.screens.Load(keyOf(text)); found {
			frame, err := live.LastFrame(text, size.(Terminal).Cols, size.(Terminal).Rows)
			return frame, err == nil
		}
	}
	return live.Frame{}, false
}

// showScreen replaces the raw output of a full-screen program in f by its screen.
func (w *World) showScreen(f *event.Failure) {
	if f.Command == nil {
		return
	}
	done, checked := *f.Command, f.Stream
	for name, text := range map[string]*string{"stdout": &done.Stdout, "stderr": &done.Stderr} {
		frame, ok := w.screenOf(*text)
		if !ok {
			continue
		}
		*text, f.Command = frame.After, &done
		f.Notes = slices.Concat(screenNotes(frame), f.Notes)
		if f.Stream == name && f.Golden == "" {
			f.Diff, f.Stream = withoutActual(f.Diff), ""
		}
		if f.Kind == event.KindCheck && cmp.Or(checked, name) == name {
			f.Notes = append(f.Notes, phrase.Hint("the check saw the codes that draw this screen; "+
				"to check the screen itself, use start() with p.wait_screen() or p.screen()"))
		}
	}
}

// lastFrame draws the output so far of a full-screen program. See [live.LastFrame].
func (p *Program) lastFrame() (live.Frame, bool) {
	if p.screen == nil {
		return live.Frame{}, false
	}
	raw, size := p.output.Text(p.spec.TerminalStream()), p.size.Load()
	if !live.IsFullScreen(raw) {
		return live.Frame{}, false
	}
	frame, err := live.LastFrame(raw, size.Cols, size.Rows)
	return frame, err == nil
}

// Explain adds to f the program as it is now: its latest output or its screen, and after a time-out what it waits on.
func (p *Program) Explain(f *event.Failure) {
	f.Command = new(p.SoFar())
	var notes []event.Note
	if frame, ok := p.lastFrame(); ok {
		if text := terminalText(f.Command, p.spec); text != nil {
			*text = frame.After
		}
		notes = screenNotes(frame)
	}
	f.Notes = slices.Concat(notes, p.stallNotes(f), f.Notes)
}

// withoutActual keeps only the expected lines of a diff that were missed.
func withoutActual(diff event.Diff) event.Diff {
	return slices.DeleteFunc(slices.Clone(diff), func(line event.DiffLine) bool { return line.Op != event.Want })
}
