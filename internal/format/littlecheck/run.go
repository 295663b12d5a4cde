// Package littlecheck runs files in the format of the littlecheck tool: RUN
// lines whose output must match the file's CHECK and CHECKERR lines.
package littlecheck

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/sys/shell"
)

// maxFile is room for about a million checks.
const maxFile = 64 << 20

// Options says which file to run, and how.
type Options struct {
	Path          string // the file, as %s gives it to commands
	Substitutions map[string]string
	// CallerDir, if set, gives the verdicts of littlecheck itself: commands run there, with the caller's
	// environment, and a comment that only looks like a directive is pointed out, but does not fail.
	// Otherwise they run in the case's world, and a directive may follow "//", "--" or ";" if the RUN line does.
	CallerDir string
}

// A runner is the state of running one file.
type runner struct {
	Options
	*file
	matcher
	w *world.World
}

// Run runs one file as the case of w. It returns nil, a *event.Failure or several
// joined, a world.Skip, or the cause of the world's context.
func Run(w *world.World, o Options) error {
	r := &runner{Options: o, w: w}
	r.Substitutions = map[string]string{"%": "%"}
	maps.Copy(r.Substitutions, o.Substitutions)
	r.Substitutions["s"] = o.Path
	if err := r.load(); err != nil {
		return err
	}
	if len(r.misses) > 0 && r.CallerDir == "" {
		return r.missFailure()
	}
	if err := r.require(); err != nil {
		r.warnOfMisses()
		return err
	}
	var errs []error
	for _, d := range r.directives[kindRun] {
		errs = append(errs, r.run(d)...)
		if w.Context().Err() != nil {
			break
		}
	}
	if len(errs) == 0 {
		r.warnOfMisses()
	} else if first, ok := errors.AsType[*event.Failure](errs[0]); ok {
		first.Notes = append(first.Notes, r.missNotes()...)
	}
	return errors.Join(errs...)
}

func (r *runner) warnOfMisses() {
	for _, miss := range r.misses {
		r.w.Warn(r.position(miss.directive), miss.why)
	}
}

func (r *runner) dir() string { return cmp.Or(r.CallerDir, r.w.Abs(".")) }

func (r *runner) load() error {
	name := r.w.Case().File
	text, err := format.Read(fsutil.From(r.dir(), r.Path), name, maxFile)
	if err != nil {
		return err
	}
	if r.file, err = parse(name, text, r.CallerDir == ""); err != nil {
		return err
	}
	for _, k := range []kind{kindCheck, kindCheckErr} {
		for i, d := range r.directives[k] {
			if r.directives[k][i].pattern, err = r.pattern(d.text); err != nil {
				return r.failure(event.KindError, d, "%v", err)
			}
		}
	}
	return nil
}

// require returns a Skip for the first REQUIRES command that exits with an error.
func (r *runner) require() error {
	for _, d := range r.directives[kindRequires] {
		done, err := r.shell(d, d.text)
		if err != nil {
			return err
		}
		if done.Status != 0 && done.Signal == "" {
			return world.Skip("requires " + done.Text)
		}
	}
	return nil
}

// shell runs the command of d.
func (r *runner) shell(d directive, command string) (*event.Command, error) {
	command = substitute(command, r.Substitutions)
	r.w.At(r.position(d))
	done, err := r.w.Run(world.Command{
		Args: []string{"/bin/sh", "-c", command}, Text: command,
		Dir: r.CallerDir, AsCaller: r.CallerDir != "", Patient: true,
	})
	return &done, r.locate(err, d)
}

// locate places err at d, if it is a failure.
func (r *runner) locate(err error, d directive) error {
	if failure, ok := errors.AsType[*event.Failure](err); ok {
		at := r.failure(failure.Kind, d, "")
		failure.Pos, failure.Source, failure.Width = at.Pos, at.Source, at.Width
	}
	return err
}

// run runs one RUN line, and returns what is wrong with its outcome.
func (r *runner) run(d directive) (errs []error) {
	command := d.text
	if r.shebang {
		command += " %s"
	}
	done, err := r.shell(d, command)
	if err != nil {
		return []error{err}
	}
	if failure := r.judgeStatus(d, done); failure != nil {
		failure.Command = done
		return []error{failure}
	}
	for _, k := range []kind{kindCheck, kindCheckErr} {
		if err := r.judgeStream(k, d, done); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// judgeStatus fails a command that crashed or whose program could not be started.
// No other status counts.
func (r *runner) judgeStatus(d directive, done *event.Command) *event.Failure {
	if signal := crashName(done); signal != "" {
		return r.failure(event.KindCrash, d, "the command crashed with %s", signal)
	}
	if done.Status == shell.NotFound || done.Status == shell.CannotExecute {
		path, _ := r.w.LookupEnv("PATH") // it ends with the caller's
		if _, err := proc.LookPath(program(done.Text), path, r.dir()); err != nil {
			return r.failure(event.KindError, d, "cannot run the command: %v", err)
		}
	}
	return nil
}

// judgeStream compares one stream of the command d with its checks.
func (r *runner) judgeStream(k kind, d directive, done *event.Command) error {
	stream, output := "stdout", done.Stdout
	if k == kindCheckErr {
		stream, output = "stderr", done.Stderr
	}
	if r.CallerDir == "" {
		var err error
		if output, err = r.w.AwaitStream(output); err != nil {
			return r.locate(err, d)
		}
	}
	r.err = nil
	c := &comparison{matcher: &r.matcher, ctx: r.w.Context(), checks: r.directives[k], output: decode(output) + "\n"}
	var failure *event.Failure
	switch at := c.advance(place{}); {
	case at == c.end():
		r.w.Checked(fmt.Sprintf("%s is as the %s lines say", stream, k))
		return nil
	case c.err != nil:
		failure = r.failure(event.KindLimit, c.checks[at.check],
			"cannot tell whether %s line %d matches: %v", stream, c.lineNumber(at.offset), c.err)
	case c.stopped():
		return r.locate(world.Cause(c.ctx), d)
	default:
		failure = c.explain(r.file, k, stream, d, at)
	}
	failure.Command = done
	return failure
}
