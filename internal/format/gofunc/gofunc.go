// Package gofunc is the format of cases that are Go functions, each of which stands for a path.
package gofunc

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
)

// World is what a function gets.
type World = world.World

// Funcs holds the functions by their paths, as those are given to the planner.
type Funcs map[string]func(*world.World) error

// Claim takes every path.
func (Funcs) Claim(path format.Path) string { return path.Abs }

// Cases returns the path's function.
func (f Funcs) Cases(file format.File) ([]format.Case, error) {
	return format.Whole(Guarded(f[file.Given])), nil
}

// Guarded returns run, with a panic, a runtime.Goexit or a plain error turned into a failure.
func Guarded(run func(*world.World) error) func(*world.World) error {
	return func(w *world.World) error { return call(run, w) }
}

func call(run func(*world.World) error, w *world.World) error {
	done := make(chan error, 1)
	go func() {
		err := errors.New("the case's function ended its goroutine without returning")
		defer func() {
			if p := recover(); p != nil {
				f := format.FileError(w.Case().File, fmt.Sprint("the case's function panicked: ", p))
				f.Notes, err = []event.Note{{Label: "stack", Text: string(debug.Stack())}}, f
			}
			done <- asVerdict(w, err)
		}()
		err = run(w)
	}()
	return <-done
}

// asVerdict converts plain errors in err to failures, since World.End takes a plain error to mean that the run stopped.
func asVerdict(w *world.World, err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var each []error
		for _, part := range joined.Unwrap() {
			each = append(each, asVerdict(w, part))
		}
		return errors.Join(each...)
	}
	switch {
	case err == nil, errors.As(err, new(*event.Failure)), errors.As(err, new(world.Skip)):
		return err
	case w.Context().Err() != nil:
		return context.Cause(w.Context())
	}
	return format.FileError(w.Case().File, err.Error())
}
