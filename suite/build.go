package suite

import (
	"context"
	"errors"
	"fmt"

	"github.com/starcheck/starcheck/event"
)

// build runs the project's build commands until one fails, or ctx ends.
func (s *Session) build(ctx context.Context, emit func(event.Event)) error {
	for i, script := range s.plan.build {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		emit(event.BuildStart{Script: script})
		done, err := s.host.Build(ctx, script)
		if err == nil && done.Status != 0 {
			err = &event.Failure{Kind: event.KindStatus, Message: fmt.Sprintf("the build exited with status %d", done.Status), Command: &done}
		}
		if err == nil && i == len(s.plan.build)-1 {
			if wrong := s.host.CheckWritable(); wrong != nil {
				err = &event.Failure{Kind: event.KindError, Message: "after the build: " + wrong.Error()}
			}
		}
		failure, failed := errors.AsType[*event.Failure](err)
		if failed {
			failure.Pos = s.plan.buildPos
			*failure = s.host.MaskFailure(*failure)
		}
		emit(event.BuildEnd{Command: done, Failure: failure})
		if err != nil {
			return err
		}
	}
	return nil
}
