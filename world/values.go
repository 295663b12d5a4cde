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

// Compare records a value. A mismatch counts against the case, which goes on,
// so that one run shows them all. Only during Attempt is it returned instead.
func (w *World) Compare(v Value) error {
	if w.attempts > 0 && v.Mismatch != nil && v.Mismatch.Kind == event.KindCheck {
		v.Mismatch.Acceptable, v.Mismatch.Golden = false, ""
		return v.Mismatch
	}
	if w.compared == nil {
		w.compared = map[string]bool{}
	}
	w.values, w.compared[v.Path], w.busy = append(w.values, v), true, true
	return nil
}

// Compared reports whether the case has compared a value with the file at path.
func (w *World) Compared(path string) bool { return w.compared[path] }

// Attempt calls try, whose failure the caller means to judge itself.
func (w *World) Attempt(try func() error) error {
	w.attempts++
	defer func() { w.attempts-- }()
	return try()
}

// Updating reports whether the run accepts values that differ.
func (w *World) Updating() bool { return w.host.settings.Update }
