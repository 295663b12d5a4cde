package update

import (
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/learn"
)

// A Value is a text that a case compared with a file, or with a part of one.
type Value struct {
	Path   string // absolute
	Exists bool
	Old    string // the file's whole content
	New    string // the actual text
	Part   *Part  // what New would replace; nil for the whole file
	// Mismatch says how they differ. It is nil if they don't, or if the difference was expected.
	Mismatch *event.Failure

	// Draft or Scrub says how to cover what varies between two runs. With neither, a value that varies is refused.
	Draft *learn.Draft // New is an expectation that can hold named patterns
	Scrub *learn.Scrub // New has been scrubbed

	standalone string // the learn.Lesson's, once Reconcile has made one
}

// A Part is the bytes from Start up to End of a file, such as a literal in a script.
type Part struct{ Start, End int }

// A Place identifies the bytes that a value would replace. It can be a map key.
type Place struct {
	Path string
	Part Part

	isPart bool // tells an empty part at offset 0 from the whole file
}

// Place returns the bytes that v would replace.
func (v Value) Place() Place {
	if v.Part == nil {
		return Place{Path: v.Path}
	}
	return Place{v.Path, *v.Part, true}
}

// Golden returns v as events carry it. file is its slash path from the project root.
func (v Value) Golden(file string) event.Golden {
	return event.Golden{File: file, Exists: v.Exists, Old: v.Old, New: v.New}
}

// expected returns the text that New was compared with.
func (v Value) expected() string {
	if v.Part == nil {
		return v.Old
	}
	return v.Old[v.Part.Start:v.Part.End]
}

func (v Value) matches() bool { return v.Exists && v.expected() == v.New }
