// Package littlecheck runs files in the format of the littlecheck tool: RUN
// lines whose output must match the file's CHECK and CHECKERR lines.
package littlecheck

import (
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/world"
)

// Options says which file to run, and how.
type Options struct {
	Path          string // the file, as %s gives it to commands
	Substitutions map[string]string
	CallerDir     string
}

// Run runs one file as the case of w.
func Run(w *world.World, o Options) error {
	return &event.Failure{Kind: event.KindError, Message: "cannot run " + o.Path, Pos: event.Position{File: w.Case().File}}
}
