package world

import (
	"maps"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/update"
)

// Value is what a case records of a comparison, in the type that an update writes.
type Value = update.Value

// Part narrows a Value to some bytes of its file.
type Part = update.Part

// Place is where a Value belongs.
type Place = update.Place

// Compare records a value. A mismatch fails the case without ending it, so that one
// run shows them all. During Attempt, Compare returns the mismatch instead.
func (w *World) Compare(v Value) error {
	if w.attempts > 0 && v.Mismatch != nil && v.Mismatch.Kind == event.KindCheck {
		v.Mismatch.Acceptable, v.Mismatch.Golden = false, ""
		return v.Mismatch
	}
	if w.compared == nil {
		w.compared = map[Place]bool{}
	}
	if v.Draft != nil && w.parent != nil { // a round's captures end with it
		v.Draft.Isolated = true
	}
	// A part that keeps matching, as in a loop, is recorded once.
	if v.Part == nil || v.Mismatch != nil || !w.compared[v.Place()] {
		w.values = append(w.values, v)
	}
	w.compared[v.Place()], w.busy = v.Mismatch == nil || v.Part == nil, true
	return nil
}

// Compared reports whether the case has compared a value with the file at path.
func (w *World) Compared(path string) bool { return w.compared[Place{Path: path}] }

// KeepCaptures makes what a check has captured known to the later checks of the case, or of the round.
func (w *World) KeepCaptures(captures map[string]string) {
	if len(captures) == 0 {
		return
	}
	if w.captures == nil {
		w.captures = map[string]string{}
	}
	maps.Copy(w.captures, captures)
}

// Captures returns a copy of the latest value of each capture, or nil. A round sees those of its case too.
func (w *World) Captures() map[string]string {
	if w == nil {
		return nil
	}
	all := w.parent.Captures()
	if all == nil {
		return maps.Clone(w.captures)
	}
	maps.Copy(all, w.captures)
	return all
}

// Attempt calls try and returns its error for the caller to handle. If try fails, its values and
// captures are dropped.
func (w *World) Attempt(try func() error) error {
	w.attempts++
	defer func() { w.attempts-- }()
	before, captures := len(w.values), maps.Clone(w.captures)
	err := try()
	if err != nil { // so that another try can compare them again
		for _, v := range w.values[before:] {
			delete(w.compared, v.Place())
		}
		w.values, w.captures = w.values[:before], captures
	}
	return err
}

// Updating reports whether the run accepts values that differ.
func (w *World) Updating() bool { return w.host.settings.Update }

// LeavesOutCases reports whether the run leaves out other cases of this one's file.
func (w *World) LeavesOutCases() bool { return w.host.settings.Partial[w.of.File] }

// ExpectsFailure reports whether the case is inside Attempt or has called ExpectFailure.
func (w *World) ExpectsFailure() bool { return w.attempts > 0 || w.xfail != nil }

// LatestEmptyStream returns the latest command that wrote to just one of its streams, and the name of the other.
func (w *World) LatestEmptyStream() (*event.Command, string) {
	for _, done := range slices.Backward(w.recent) {
		if done.Stdout == "" && done.Stderr != "" {
			return done, "stdout"
		} else if done.Stderr == "" && done.Stdout != "" {
			return done, "stderr"
		}
	}
	return nil, ""
}
