package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/shell"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// RunBuild runs the build and reports nothing. Its failure is a *event.Failure.
func (s *Session) RunBuild(ctx context.Context) error { return s.build(ctx, func(event.Event) {}) }

// build runs the project's build commands until one fails, or ctx ends.
func (s *Session) build(ctx context.Context, emit func(event.Event)) error {
	for i, script := range s.Build.Scripts {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		emit(event.BuildStart{Script: script})
		done, err := s.runScript(ctx, i)
		if err == nil && i == len(s.Build.Scripts)-1 {
			if wrong := s.host.CheckDirectories(); wrong != nil {
				err = &event.Failure{Kind: event.KindError, Message: "after the build: " + wrong.Error()}
			}
		}
		failure, failed := errors.AsType[*event.Failure](err)
		if failed {
			failure.Pos = cmp.Or(failure.Pos, s.Build.Pos)
			*failure = s.host.MaskFailure(*failure)
		}
		emit(event.BuildEnd{Command: done, Failure: failure})
		if err != nil {
			return err
		}
	}
	for name, file := range s.Build.Programs {
		if err := fsutil.Install(file, filepath.Join(s.host.Bin(), name)); err != nil {
			failure := &event.Failure{Kind: event.KindError, Message: "cannot put " + name + " in $BIN: " + err.Error()}
			emit(event.BuildEnd{Failure: failure})
			return failure
		}
	}
	return nil
}

// runScript runs the build command with the given index.
func (s *Session) runScript(ctx context.Context, i int) (event.Command, error) {
	done, hidden, err := s.host.Build(ctx, s.Build.Scripts[i])
	if bad, ok := errors.AsType[*shell.SyntaxError](err); ok {
		return done, &event.Failure{Kind: event.KindError, Message: "in the build, " + bad.Error()}
	}
	if err != nil || hidden == nil && done.Status == 0 {
		return done, err
	}
	var f event.Failure
	message := fmt.Sprintf("the build exited with status %d", done.Status)
	if hidden != nil {
		if i < len(s.Build.Places) {
			f = s.Build.Places[i][hidden.Site]
		}
		message = "in the build, " + hidden.Headline(fmt.Sprintf("exited with status %d", hidden.Status))
		f.Notes = []event.Note{phrase.Hint(hidden.Advice())}
	}
	f.Kind, f.Message, f.Command = event.KindStatus, message, &done
	return done, &f
}
