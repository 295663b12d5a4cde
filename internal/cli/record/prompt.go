package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// maxOutput is the most of one stream that goes into a case.
const maxOutput = 1 << 20

// errStartAgain asks for a fresh world, as this one has the effects of a line that is not in the case.
var errStartAgain = errors.New("the world differs from the case")

// errPrompted ends the prompt's case, which has no verdict to give.
const errPrompted = world.Skip("it was a prompt")

// A prompt takes the user's entries, and runs each as its statements.
type prompt struct {
	*recorder
	*console
	world    *world.World
	previous string // the directory before the latest cd

	ran      *event.Command // the latest command that ended
	live     atomic.Bool    // the output of the running command is for the user
	followed atomic.Bool    // it has been shown as it came
}

// converse reads entries until the user ends the recording.
func (r *recorder) converse(ctx context.Context, script *eval.Script) error {
	p := &prompt{recorder: r}
	defer func() {
		if p.console != nil {
			p.close()
		}
	}()
	for {
		var err error
		prompted := false
		end := r.project.Session.Try(ctx, r.testCase(), p, func(w *world.World) error {
			if err := script.Run(w); err != nil {
				return err
			}
			if len(w.FailuresSoFar(errPrompted)) == 0 {
				p.world, prompted = w, true
				err = p.serve(ctx)
			}
			return errPrompted
		})
		switch {
		case !prompted && len(end.Failures) > 0:
			return new(r.secrets.MaskFailure(end.Failures[0]))
		case !prompted:
			return cmp.Or(context.Cause(ctx), fmt.Errorf("the set-up skips the case: %s", end.Reason))
		case !errors.Is(err, errStartAgain):
			return err
		}
	}
}

// serve brings a fresh world to where the entries so far leave it, and then takes more.
func (p *prompt) serve(ctx context.Context) (err error) {
	if p.console == nil {
		if p.console, err = openConsole(ctx); err != nil {
			return err
		}
		if p.editor != nil {
			p.notef("recording %s; undo drops the last line, and exit or Ctrl-D ends", p.testCase().ID)
		}
	}
	p.catchUp()
	for ctx.Err() == nil {
		var text string
		p.world.Untimed(func() { text, err = p.read() })
		switch line := strings.TrimSpace(text); {
		case errors.Is(err, io.EOF) || err == nil && isExit(line):
			return nil
		case line == "":
		case err != nil:
			if p.secrets.In(text) == "" {
				p.backUp(text)
			}
		case line == "undo":
			err = p.undo()
		default:
			err = p.take(text)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// isExit reports whether line is exit, with or without a status.
func isExit(line string) bool { return strings.TrimRight(line, "0123456789 ;") == "exit" }

func (p *prompt) catchUp() {
	p.previous = ""
	for _, e := range p.entries {
		for _, s := range e.statements {
			if err := p.execute(s); err != nil && !p.endedBySignal(s, err) {
				p.notef("in a fresh directory, `%s` fails: %s", e.typed, p.reason(err))
				return
			}
		}
	}
}

func (p *prompt) undo() error {
	p.echo("undo")
	if len(p.entries) == 0 {
		p.notef("there is nothing to undo")
		return nil
	}
	last := p.entries[len(p.entries)-1]
	p.entries = p.entries[:len(p.entries)-1]
	p.backUp()
	p.notef("dropped `%s`", last.typed)
	if len(last.statements) == 0 {
		return nil
	}
	return p.startAgain()
}

func (p *prompt) startAgain() error {
	if len(commands(p.entries)) > 0 {
		p.notef("running the earlier lines again in a fresh directory")
	}
	return errStartAgain
}

// take runs an entry, and adds it to the case unless that could not hold it.
func (p *prompt) take(text string) error {
	p.echo(p.secrets.Mask(text))
	dirs := maps.Clone(p.world.Dirs())
	maps.DeleteFunc(dirs, func(name, dir string) bool { now, _ := p.world.LookupEnv(name); return now != dir })
	t := translator{text: withVariables(text, dirs)}
	e, err := t.entry()
	if name := p.secrets.In(text + "\n" + render("", []entry{e})); name != "" {
		err = fmt.Errorf("it holds the value of $%s, which is never stored; write $%[1]s, and pass --env %[1]s", name)
	}
	changed := false
	if err == nil {
		p.backUp(e.typed)
		changed, err = p.perform(&e)
	}
	if stopped := cmp.Or(context.Cause(p.keys.ctx), p.hungUp()); stopped != nil {
		return stopped
	}
	if err != nil {
		p.leftOut++
		p.backUp()
		p.notef("not recorded: %s", p.reason(err))
		if changed {
			return p.startAgain()
		}
		return nil
	}
	if t.forgotten != "" {
		p.notef("%s lasts only for this line; cd, export and unset last when they stand alone or in a list", t.forgotten)
	}
	if len(e.statements)+len(e.comments) > 0 {
		p.entries = append(p.entries, e)
	}
	return nil
}

func (p *prompt) hungUp() error {
	if errors.Is(p.keys.err, errHungUp) {
		return errHungUp
	}
	return nil
}

// perform runs the entry's statements, and keeps those that ran. changed says that the world may have changed.
func (p *prompt) perform(e *entry) (changed bool, err error) {
	var kept []*statement
	failed := false
	for _, s := range e.statements {
		if s.conditional && failed {
			continue
		}
		if s.args == previousDirectory {
			if s.args, err = p.wayBack(); err != nil {
				return changed, err
			}
		}
		p.live.Store(s.isCommand())
		err = p.execute(s)
		p.live.Store(false)
		p.showOutput(s)
		if s.isCommand() && (err == nil || p.endedBySignal(s, err)) {
			err = p.keepResult(s)
		}
		if changed = changed || err == nil || p.ran != nil || p.world.Context().Err() != nil; err != nil {
			return changed, err
		}
		kept, failed = append(kept, s), s.status != ""
	}
	e.statements = kept
	return changed, nil
}

// wayBack returns the argument of cd() for "cd -".
func (p *prompt) wayBack() (string, error) {
	if p.previous == "" {
		return "", errors.New("there is no earlier directory for cd -")
	}
	for _, name := range []string{"WORK", "HOME", "TMPDIR", "BIN", "ROOT"} {
		if dir := p.world.Dirs()[name]; fsutil.Within(dir, p.previous) {
			return quote("{{" + name + "}}" + strings.TrimPrefix(p.previous, dir)), nil
		}
	}
	way, err := filepath.Rel(p.world.Abs("."), p.previous)
	return quote(way), err
}

// execute runs a statement until it ends or the user stops it.
func (p *prompt) execute(s *statement) error {
	p.ran = nil
	defer func() { p.latest = time.Now() }()
	script, err := p.project.Interpreter.Compile(p.project.File, s.trial())
	if err != nil {
		return err
	}
	here := filepath.Clean(p.world.Abs("."))
	p.keys.during(p.world.Context(), func(ctx context.Context) {
		p.world.Under(ctx, func() {
			if err = script.Run(p.world); err == nil && s.isCommand() {
				err = p.awaitSilence()
			}
		})
	})
	if s.function == "cd" && err == nil {
		p.previous = here
	}
	return err
}

// awaitSilence waits for the end of each stream that is empty so far, as the check of one does.
func (p *prompt) awaitSilence() (err error) {
	done := *p.ran
	for _, text := range []*string{&done.Stdout, &done.Stderr} {
		if *text == "" && err == nil {
			*text, err = p.world.AwaitStream(p.world.AwaitedStream(*text))
		}
	}
	p.ran = &done
	return err
}

// endedBySignal reports whether all that is wrong with a command is a signal that status= can name.
func (p *prompt) endedBySignal(s *statement, err error) bool {
	f, ok := errors.AsType[*event.Failure](err)
	return ok && s.isCommand() && f.Kind == event.KindStatus && p.ran != nil && p.ran.Signal != ""
}

func (p *prompt) showOutput(s *statement) {
	if p.followed.Swap(false) || p.ran == nil {
		return
	}
	shown := func(text string) string {
		if text = p.secrets.Mask(text); len(text) > maxOutput {
			return text[:strings.LastIndexByte(text[:maxOutput], '\n')+1] + "..."
		}
		return text
	}
	if s.isCommand() {
		show(p.stdout, shown(p.ran.Stdout))
	}
	show(p.stderr, shown(p.ran.Stderr))
}

// keepResult gives s the status and output of the command that has just run.
func (p *prompt) keepResult(s *statement) error {
	switch done := p.ran; {
	case done.Signal != "":
		s.status = quote(done.Signal)
	case done.Status != 0:
		s.status = strconv.Itoa(done.Status)
	}
	if s.status != "" {
		show(p.stderr, "[status "+strings.Trim(s.status, `"`)+"]")
	}
	scope := match.Scope{Library: p.patterns, Dirs: p.world.Dirs()}
	s.stdout.name, s.stderr.name = "stdout", "stderr"
	for _, came := range []struct {
		*stream
		text string
	}{{&s.stdout, p.ran.Stdout}, {&s.stderr, p.ran.Stderr}} {
		if name := p.secrets.In(came.text); name != "" {
			return fmt.Errorf("its %s holds the value of $%s, which is never stored; filter that out", came.name, name)
		}
		if len(came.text) > maxOutput {
			return fmt.Errorf("its %s is past the limit of 1 MiB; send it to a file, or through cksum", came.name)
		}
		if err := came.add(p.keys.ctx, scope, came.text); err != nil {
			return fmt.Errorf("no expectation can spell its %s: %w; send it through od or cksum", came.name, err)
		}
	}
	if tz, _ := p.world.LookupEnv("TZ"); !slices.Contains(p.zones, tz) {
		p.zones = append(p.zones, tz)
	}
	return nil
}

// reason words why a statement failed, without its place, which is in no file.
func (p *prompt) reason(err error) string {
	f, ok := errors.AsType[*event.Failure](err)
	if !ok {
		return p.secrets.Mask(err.Error())
	}
	text := strings.TrimSuffix(f.Message, ", want 0 or nonzero")
	if i := slices.IndexFunc(f.Notes, func(n event.Note) bool { return n.Label == "hint" }); i >= 0 {
		text += "\n  hint: " + f.Notes[i].Text
	}
	return p.secrets.Mask(text)
}

// Observe keeps the latest command.
func (p *prompt) Observe(e event.Event) {
	if step, ok := e.(event.Step); ok && step.Command != nil {
		p.ran = step.Command
	}
}

// Follows reports whether the running command is one that the user has just typed.
func (p *prompt) Follows(string) bool { return p.live.Load() }

// Follow shows more output of a slow command.
func (p *prompt) Follow(step event.Step) {
	show(p.stdout, step.Command.Stdout)
	show(p.stderr, step.Command.Stderr)
}

// EndFollow notes that the output has been shown.
func (p *prompt) EndFollow(bool) { p.followed.Store(true) }
