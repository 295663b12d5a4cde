package suite

import (
	"context"
	"errors"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/format/gofunc"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/world"
)

// Funcs is a suite whose cases are Go functions.
type Funcs struct {
	Root     string         // the project root; "" finds it from the first case, as Run does
	Build    []string       // as in starcheck.star, which is not read
	BuildPos event.Position // where Build was written, with its file from Config.Dir
	Cases    []Func
}

// A Func is one case.
type Func struct {
	Path string // the file or directory that it stands for, from Config.Dir

	// Run returns nil, a world.Skip, or errors that fail the case, of which a
	// *event.Failure gives the best report. A panic fails it too.
	Run func(*world.World) error
}

// RunFuncs is Run for Funcs: they get the same worlds, limits, reports and history.
func RunFuncs(ctx context.Context, cfg Config, funcs Funcs) (Result, error) {
	if len(funcs.Cases) == 0 {
		return Result{}, errors.New("there is no case to run")
	}
	byPath := gofunc.Funcs{}
	build := format.Build{Scripts: funcs.Build, Pos: funcs.BuildPos}
	sel := project.Selection{Only: byPath, Root: funcs.Root, Build: build}
	for _, f := range funcs.Cases {
		if byPath[f.Path] == nil {
			byPath[f.Path] = func(w *gofunc.World) error { return f.Run((*world.World)(w)) }
			sel.Paths = append(sel.Paths, f.Path)
		}
	}
	result, err := project.Run(ctx, project.Config(cfg), sel)
	return Result(result), err
}
