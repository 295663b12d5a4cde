package cram

import (
	"errors"
	"fmt"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// skipStatus is the shell's status that skips the file.
const skipStatus = 80

// A runner is the state of running one file.
type runner struct {
	*file
	w         *world.World
	path, tmp string
	growth    int // the bytes that updates would add so far
}

// run runs a file as the case of w.
func run(w *world.World, o Options, at format.File) error {
	source, err := format.Read(at.Abs, at.Name, maxFile)
	if err != nil {
		return err
	}
	r := &runner{w: w, path: at.Abs, tmp: w.Dirs()["TMPDIR"]}
	if r.file, err = parse(at.Name, source, o.Indent); err != nil {
		return err
	}
	r.joinCompounds()
	w.At(r.span(r.commands[0].first).Position())
	session, err := o.startShell(w, at.Abs)
	if err != nil {
		return r.located(err, r.commands[0].first)
	}
	// Output is compared only at the end, since a skip discards earlier mismatches.
	segments, err := r.execute(session)
	outcomes, misplaced := r.assign(segments, err == nil)
	var errs []error
	for _, o := range outcomes {
		w.At(r.span(o.first).Position())
		if errs = append(errs, r.judge(o)); err == nil && w.Context().Err() != nil {
			break
		}
	}
	return errors.Join(append(errs, misplaced, err)...)
}

// execute runs the commands until the shell ends. With a skip, it returns no output.
func (r *runner) execute(session *world.Session) (segments []segment, err error) {
	var b block
	for i := 0; i < len(r.commands); i += 1 + b.joined {
		b = r.commands[i]
		r.w.At(r.span(b.first).Position())
		result, err := session.Run(r.w, world.SessionCommand{Script: b.script})
		switch {
		case err != nil:
			return segments, r.located(err, b.first)
		case result.Exited && result.Status == skipStatus:
			return nil, r.skip(b)
		case result.Exited:
			if err := r.checkExit(b, len(r.commands)-i-1-b.joined, result); err != nil {
				return segments, err
			}
			return append(segments, r.segments(i, result.Command, true)...), nil
		}
		segments = append(segments, r.segments(i, result.Command, false)...)
	}
	end, _, err := session.Close(r.w)
	if err != nil {
		return segments, r.located(err, b.first)
	} else if end.Status == skipStatus {
		return nil, r.skip(b)
	}
	last := len(r.commands) - 1
	if r.tail != nil {
		last++
	}
	return append(segments, r.segments(last, end, true)...), nil
}

// checkExit judges a shell that b has ended, with so many commands left.
func (r *runner) checkExit(b block, left int, result world.SessionResult) error {
	failure := &event.Failure{Kind: event.KindStatus, Command: &result.Command}
	switch {
	case result.Signal != "":
		failure.Kind, failure.Message = event.KindCrash, "the shell was ended by "+result.Signal
		return r.located(failure, b.first)
	case left > 0:
		failure.Message = "the shell exited here, with " + phrase.Count(left, "command") + " still to run"
		failure.Notes = phrase.Hints("put the command in ( ) to check its status, or exit 80 to skip the file")
		return r.located(failure, b.first)
	case !result.ExitMeant:
		r.w.Warn(r.span(b.first).Position(),
			fmt.Sprintf("the shell exited here with status %d, which a cram file cannot check", result.Status))
	}
	return nil
}

func (r *runner) skip(b block) error {
	return world.Skip(fmt.Sprintf("line %d exited with %d", b.first.number, skipStatus))
}

// located makes err a failure at l. An error that says that the run has stopped is returned as it is.
func (r *runner) located(err error, l line) error {
	failure, ok := errors.AsType[*event.Failure](err)
	if !ok && r.w.Context().Err() != nil {
		return err
	}
	if !ok {
		failure = &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	return r.span(l).Locate(failure)
}
