package world

import (
	"errors"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/sys/stall"
)

// The labels of the notes that explain a time-out.
const (
	processesLabel  = "processes"
	goroutinesLabel = "goroutines"
)

// noteIf returns a note, unless it would be empty.
func noteIf(label, text string) []event.Note {
	if text == "" {
		return nil
	}
	return []event.Note{{Label: label, Text: text}}
}

// addStall tells, in the failure of a time-out, what its command was waiting on. report may be nil.
func addStall(err error, report *stall.Report) {
	if f, ok := errors.AsType[*event.Failure](err); ok && report != nil && f.Kind == event.KindTimeout {
		f.Notes = slices.Concat(
			noteIf(processesLabel, report.Processes), noteIf(goroutinesLabel, report.Goroutines), f.Notes)
	}
}

// stallNotes says what the program is waiting on, and what became of the script's signal, if f is a time-out.
func (p *Program) stallNotes(f *event.Failure) (notes []event.Note) {
	if f.Kind != event.KindTimeout {
		return nil
	}
	p.diagnosed.Store(true)
	if signal := p.signalled.Load(); signal != nil {
		if does := stall.Disposition(p.Pid(), *signal); does != "" {
			notes = noteIf("signal", "it was sent "+proc.SignalName(*signal)+", which it "+does)
		}
	}
	return append(notes, noteIf(processesLabel, p.Diagnose())...)
}

// diagnoseBackground looks at the background programs after a time-out, since the case may have been
// waiting for one, and after a command has failed to connect, to show where they listen.
func (w *World) diagnoseBackground(errs []error) {
	look := (*proc.Process).Diagnose
	if !slices.ContainsFunc(errs, proc.IsTimeout) {
		if look = (*proc.Process).Describe; !slices.ContainsFunc(errs, couldNotConnect) {
			return
		}
	}
	for i, b := range w.background {
		if i >= len(w.background)-shownPrograms && !b.diagnosed.Load() {
			w.background[i].processes = look(b.Process)
		}
	}
}

func couldNotConnect(err error) bool {
	f, ok := errors.AsType[*event.Failure](err)
	return ok && f.Command != nil && f.Command.Status != 0 && containsAny(
		[]string{strings.ToLower(errorOutput(*f.Command))},
		[]string{"connection refused", "econnrefused", "to connect", "not connect", "n't connect"})
}

// backgroundGoroutines shows where the diagnosed programs were. They must have been stopped.
func (w *World) backgroundGoroutines() (notes []event.Note) {
	for _, b := range w.background {
		// One that ran past its own timeout has a failure that tells all, and so has one that Wait fails for.
		if result, _ := b.Process.Wait(); result.Stall != nil && result.Stop != proc.TimedOut {
			label := goroutinesLabel
			if !b.diagnosed.Load() {
				name, _, _ := strings.Cut(result.Stall.Processes, ":")
				label += " of " + name
			}
			notes = append(notes, noteIf(label, result.Stall.Goroutines)...)
		}
	}
	return notes
}

// shortenSources names the files of goroutines' frames and of faults from the case's directory or the project root.
func (w *World) shortenSources(f *event.Failure) {
	for i, note := range f.Notes {
		if strings.HasPrefix(note.Label, goroutinesLabel) || note.Label == faultLabel {
			short := strings.NewReplacer(" at "+w.dirs.work()+"/", " at ", " at "+w.Root()+"/", " at ")
			f.Notes[i].Text = short.Replace(note.Text)
		}
	}
}

// reportLeftRunning names, as a step that only -v shows, the processes that the case's end had to stop.
func (w *World) reportLeftRunning() {
	var left []string
	for _, stray := range w.procs.LeftRunning() {
		left = append(left, stray.Title)
	}
	if len(left) > 0 {
		busy := w.busy // which this step is no proof of
		w.At(event.Position{File: w.of.File})
		w.Checked("stopped what was left running: " + strings.Join(left, ", "))
		w.busy = busy
	}
}
