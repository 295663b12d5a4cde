package world

import "github.com/starcheck/starcheck/event"

// A Value is something that a case compared with the content of a file.
type Value struct {
	Path   string // absolute
	Exists bool
	Old    string // the file's content
	New    string // what came
	// Part, if set, narrows the value to a part of the file: New is to replace only that.
	Part *Part
	// Mismatch says how they differ. It is nil if they don't, or if the
	// difference was expected.
	Mismatch *event.Failure
}

// A Part is the bytes from Start up to End of a file, such as a literal in a script.
type Part struct{ Start, End int }

// A Place is the same for values that belong in the same bytes.
type Place struct {
	Path string
	Part Part

	isPart bool // an empty part at the start is not the whole file
}

// Place says where v belongs.
func (v Value) Place() Place {
	if v.Part == nil {
		return Place{Path: v.Path}
	}
	return Place{v.Path, *v.Part, true}
}

// Compare records a value. A mismatch counts against the case, which goes on,
// so that one run shows them all. Only during Attempt is it returned instead.
func (w *World) Compare(v Value) error {
	if w.attempts > 0 && v.Mismatch != nil && v.Mismatch.Kind == event.KindCheck {
		v.Mismatch.Acceptable, v.Mismatch.Golden = false, ""
		return v.Mismatch
	}
	if w.compared == nil {
		w.compared = map[Place]bool{}
	}
	// A check in a loop need not say again that it is content.
	if v.Part == nil || v.Mismatch != nil || !w.compared[v.Place()] {
		w.values = append(w.values, v)
	}
	w.compared[v.Place()], w.busy = v.Mismatch == nil || v.Part == nil, true
	return nil
}

// Compared reports whether the case has compared a value with the file at path.
func (w *World) Compared(path string) bool { return w.compared[Place{Path: path}] }

// Attempt calls try, whose failure the caller means to judge itself.
func (w *World) Attempt(try func() error) error {
	w.attempts++
	defer func() { w.attempts-- }()
	before := len(w.values)
	err := try()
	if err != nil { // so that another try can compare them again
		for _, v := range w.values[before:] {
			delete(w.compared, v.Place())
		}
		w.values = w.values[:before]
	}
	return err
}

// Updating reports whether the run accepts values that differ.
func (w *World) Updating() bool { return w.host.settings.Update }

// LeavesOutCases reports whether the run leaves out other cases of this one's file.
func (w *World) LeavesOutCases() bool { return w.host.settings.Partial[w.of.File] }

// ExpectsFailure reports whether a check that fails now may be meant to.
func (w *World) ExpectsFailure() bool { return w.attempts > 0 || w.xfail != nil }
