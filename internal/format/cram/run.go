package cram

import (
	"errors"
	"fmt"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// skipStatus is the shell's status that skips the file.
const skipStatus = 80

// A runner is one file on its way to a verdict.
type runner struct {
	*file
	w         *world.World
	path, tmp string
	growth    int // the bytes that updates would add so far
}

// run runs a file as the case of w.
func run(w *world.World, o Options, at format.File) error {
	source, err := fsutil.ReadFile(at.Abs, maxFile)
	if err != nil {
		return &event.Failure{Kind: event.KindError, Message: err.Error(), Pos: event.Position{File: at.Name}}
	}
	r := &runner{w: w, path: at.Abs, tmp: w.Dirs()["TMPDIR"]}
	if r.file, err = parse(at.Name, source, o.Indent); err != nil {
		return err
	}
	w.At(r.position(r.commands[0].first))
	session, err := o.startShell(w, at.Abs)
	if err != nil {
		return r.located(err, r.commands[0].first)
	}
	// Nothing is judged before the end, as a skip discards what went before.
	outcomes, err := r.execute(session)
	var errs []error
	for _, o := range outcomes {
		w.At(r.position(o.first))
		if errs = append(errs, r.judge(o)); err == nil && w.Context().Err() != nil {
			break
		}
	}
	return errors.Join(append(errs, err)...)
}

// execute runs the commands until the shell ends. With a skip, it returns no outcome.
func (r *runner) execute(session *world.Session) (outcomes []outcome, err error) {
	for i, b := range r.commands {
		r.w.At(r.position(b.first))
		result, err := session.Run(r.w, world.SessionCommand{Script: b.script})
		if err != nil {
			return outcomes, r.located(err, b.first)
		}
		if result.Exited {
			return r.exited(outcomes, i, result)
		}
		o := outcome{block: b, done: result.Command, lines: outputLines(result.Stdout)}
		if result.Status != 0 {
			o.lines = append(o.lines, statusLine(result.Status))
		}
		outcomes = append(outcomes, o)
	}
	last := &outcomes[len(outcomes)-1]
	end, _, err := session.Close(r.w)
	switch parting := partingLines(end.Stdout); {
	case err != nil:
		return outcomes, r.located(err, last.first)
	case end.Status == skipStatus:
		return nil, r.skip(last.block)
	case r.tail == nil:
		last.lines = append(last.lines, parting...)
	case len(parting) > 0:
		outcomes = append(outcomes, outcome{block: *r.tail, done: end, lines: parting})
	case len(r.tail.wants) > 0:
		return outcomes, r.stray(r.tail.wants[0])
	}
	return outcomes, nil
}

// exited is the end of execute after the command i has ended the shell.
func (r *runner) exited(outcomes []outcome, i int, result world.SessionResult) ([]outcome, error) {
	b := r.commands[i]
	failure := &event.Failure{Kind: event.KindStatus, Command: &result.Command}
	switch left := len(r.commands) - i - 1; {
	case result.Status == skipStatus:
		return nil, r.skip(b)
	case result.Signal != "":
		failure.Kind, failure.Message = event.KindCrash, "the shell was ended by "+result.Signal
		return outcomes, r.located(failure, b.first)
	case left > 0:
		failure.Message = "the shell exited here, with " + phrase.Count(left, "command") + " still to run"
		failure.Notes = []event.Note{phrase.Hint("put the command in ( ) to check its status, or exit 80 to skip the file")}
		return outcomes, r.located(failure, b.first)
	case r.tail != nil && len(r.tail.wants) > 0:
		return outcomes, r.stray(r.tail.wants[0])
	case !result.ExitMeant:
		r.w.Warn(r.position(b.first),
			fmt.Sprintf("the shell exited here with status %d, which a cram file cannot check", result.Status))
	}
	return append(outcomes, outcome{block: b, done: result.Command, lines: partingLines(result.Stdout)}), nil
}

// partingLines is outputLines for the shell's last output, of which cram drops the final byte.
func partingLines(output string) []string { return outputLines(output[:max(len(output)-1, 0)]) }

func (r *runner) skip(b block) error {
	return world.Skip(fmt.Sprintf("line %d exited with %d", b.first.number, skipStatus))
}

// located points err at l. The run's own ending is returned as it is.
func (r *runner) located(err error, l line) error {
	failure, ok := errors.AsType[*event.Failure](err)
	if !ok && r.w.Context().Err() != nil {
		return err
	}
	if !ok {
		failure = &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	r.locate(failure, l)
	return failure
}
