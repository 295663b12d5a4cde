package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync/atomic"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// errRestart asks for a fresh world, because the present one has the effects of a line that was dropped.
var errRestart = errors.New("the world differs from the case")

// errPromptEnded ends the case in which the prompt runs. It is a skip, since that case has no verdict.
const errPromptEnded = world.Skip("it was a prompt")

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

// runPrompt reads entries until the user ends the recording.
func (r *recorder) runPrompt(ctx context.Context, script *eval.Script) error {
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
			if len(w.FailuresSoFar(errPromptEnded)) == 0 {
				p.world, prompted = w, true
				err = p.readEntries(ctx)
			}
			return errPromptEnded
		})
		switch {
		case !prompted && len(end.Failures) > 0:
			return new(r.secrets.MaskFailure(end.Failures[0]))
		case !prompted:
			return cmp.Or(context.Cause(ctx), fmt.Errorf("the set-up skips the case: %s", end.Reason))
		case !errors.Is(err, errRestart):
			return err
		}
	}
}

// readEntries reruns the earlier entries in a fresh world, and then reads and runs more until the recording ends.
func (p *prompt) readEntries(ctx context.Context) (err error) {
	if p.console == nil {
		if p.console, err = openConsole(ctx); err != nil {
			return err
		}
		if p.editor != nil {
			p.notef("recording %s; undo drops the last line, and exit or Ctrl-D ends", p.testCase().ID)
		}
	}
	p.rerunEntries()
	for ctx.Err() == nil {
		var text string
		p.world.Untimed(func() { text, err = p.read() })
		switch line := strings.TrimSpace(text); {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil && isExit(line):
			return p.exit()
		case errors.Is(err, errLongEntry) && p.editor == nil:
			return p.abort(err)
		case line == "":
		case err != nil:
			if p.secrets.In(text) == "" {
				p.backUp(text)
			}
		case line == "undo":
			err = p.undo()
		default:
			err = p.addEntry(text)
		}
		if err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

// isExit reports whether line is exit, with or without a status.
func isExit(line string) bool { return strings.TrimRight(line, "0123456789 ;") == "exit" }

// exit ends the recording. Without a terminal, no command may follow.
func (p *prompt) exit() error {
	if p.editor != nil {
		return nil
	}
	rest, err := p.unread()
	for line := range strings.Lines(rest) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			p.entry = append(p.entry, rest...)
			return p.abort(errors.New("commands follow this exit; remove it or them"))
		}
	}
	return err
}

// abort ends a recording without a terminal, where nobody can correct the latest entry. It saves the input from that
// entry on, and returns an error that names its line.
func (p *prompt) abort(why error) error {
	rest, _ := p.unread() // what could be read is saved all the same
	p.backUp(p.secrets.Mask(strings.TrimSuffix(string(p.entry)+rest, "\n")))
	return fmt.Errorf("line %d of the input cannot be recorded: %s", p.entryLine, p.reason(why))
}

func (p *prompt) rerunEntries() {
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
	return p.restart()
}

func (p *prompt) restart() error {
	if len(commands(p.entries)) > 0 {
		p.notef("running the earlier lines again in a fresh directory")
	}
	return errRestart
}

// addEntry runs an entry and adds it to the case. One that no case can hold is left out on a terminal, and is an error
// otherwise.
func (p *prompt) addEntry(text string) error {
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
		changed, err = p.runEntry(&e)
	}
	if stopped := context.Cause(p.keys.ctx); stopped != nil {
		return stopped
	} else if errors.Is(p.keys.err, errHungUp) {
		return errHungUp
	}
	if err != nil && p.editor == nil {
		return p.abort(err)
	} else if err != nil {
		p.leftOut++
		p.backUp()
		p.notef("not recorded: %s", p.reason(err))
		if changed {
			return p.restart()
		}
		return nil
	}
	if t.transient != "" {
		p.notef("%s lasts only for this line; cd, export and unset last when they stand alone or in a list",
			t.transient)
	}
	if len(e.statements)+len(e.comments) > 0 {
		p.entries = append(p.entries, e)
	}
	return nil
}
