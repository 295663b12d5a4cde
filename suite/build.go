package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/phrase"
	"github.com/starcheck/starcheck/internal/shell"
	"github.com/starcheck/starcheck/interp"
)

// build runs the project's build commands until one fails, or ctx ends.
func (s *Session) build(ctx context.Context, emit func(event.Event)) error {
	for i, script := range s.plan.build {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		emit(event.BuildStart{Script: script})
		done, err := s.runBuild(ctx, i)
		if err == nil && i == len(s.plan.build)-1 {
			if wrong := cmp.Or(s.host.CheckWritable(), s.host.CheckPath()); wrong != nil {
				err = &event.Failure{Kind: event.KindError, Message: "after the build: " + wrong.Error()}
			}
		}
		failure, failed := errors.AsType[*event.Failure](err)
		if failed {
			failure.Pos = cmp.Or(failure.Pos, s.plan.buildPos)
			*failure = s.host.MaskFailure(*failure)
		}
		emit(event.BuildEnd{Command: done, Failure: failure})
		if err != nil {
			return err
		}
	}
	return nil
}

// runBuild runs the build command with the given index.
func (s *Session) runBuild(ctx context.Context, i int) (event.Command, error) {
	done, hidden, err := s.host.Build(ctx, s.plan.build[i])
	if bad, ok := errors.AsType[*shell.SyntaxError](err); ok {
		return done, &event.Failure{Kind: event.KindError, Message: "in the build, " + bad.Error()}
	}
	if err != nil || hidden == nil && done.Status == 0 {
		return done, err
	}
	var f event.Failure
	message := fmt.Sprintf("the build exited with status %d", done.Status)
	if hidden != nil {
		if i < len(s.plan.buildSites) {
			f = s.plan.buildSites[i][hidden.Site]
		}
		message = "in the build, " + hidden.Headline(fmt.Sprintf("exited with status %d", hidden.Status))
		f.Notes = []event.Note{phrase.Hint(hidden.Advice())}
	}
	f.Kind, f.Message, f.Command = event.KindStatus, message, &done
	return done, &f
}

// locateBuildSites finds, while the call of suite() lasts, where the build's commands are written.
func (p *project) locateBuildSites(c *interp.Call) {
	for i, text := range p.build {
		// A span's offset may run on past its line, so only an item of a list needs a Line.
		script, err := shell.Parse(text, p.settings.Shell[0])
		if bad, ok := errors.AsType[*shell.SyntaxError](err); ok {
			_ = c.Invalid("build", "is wrong at its line %d: %v", strings.Count(text[:bad.Offset], "\n")+1, bad)
			return
		}
		places := map[shell.Site]event.Failure{}
		for _, site := range script.Sites {
			var f event.Failure
			c.LocateText(&f, "build", interp.Span{Line: i, Offset: site.Start, Length: site.End - site.Start})
			places[site] = f
		}
		p.buildSites = append(p.buildSites, places)
	}
}
