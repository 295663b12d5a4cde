package record

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// maxOutput is the most of one stream that goes into a case.
const maxOutput = 1 << 20

// runEntry runs the entry's statements, and keeps those that ran. changed says that the world may have changed.
func (p *prompt) runEntry(e *entry) (changed bool, err error) {
	var kept []*statement
	failed := false
	for _, s := range e.statements {
		if s.conditional && failed {
			continue
		}
		if s.args == previousDirectory {
			if s.args, err = p.previousDirArg(); err != nil {
				return changed, err
			}
		}
		p.live.Store(s.isCommand() && !s.stdout.optional)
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

// previousDirArg returns the argument of cd() for "cd -".
func (p *prompt) previousDirArg() (string, error) {
	if p.previous == "" {
		return "", errors.New("there is no earlier directory for cd -")
	}
	for _, name := range []string{"WORK", "HOME", "TMPDIR", "BIN", "ROOT"} {
		if dir := p.world.Dirs()[name]; fsutil.Within(dir, p.previous) {
			start := "$" + name
			if p.world.ExpandPath(start) != dir { // the case has changed the variable
				start = "{{" + name + "}}"
			}
			return quote(start + strings.TrimPrefix(p.previous, dir)), nil
		}
	}
	way, err := filepath.Rel(p.world.Abs("."), p.previous)
	return quote(way), err
}

// execute runs a statement until it ends or the user stops it.
func (p *prompt) execute(s *statement) error {
	p.ran = nil
	defer func() { p.latest = time.Now() }()
	script, err := p.project.Interpreter.Compile(p.project.File, s.promptSource())
	if err != nil {
		return err
	}
	here := filepath.Clean(p.world.Abs("."))
	p.keys.interruptible(p.world.Context(), func(ctx context.Context) {
		p.world.Under(ctx, func() {
			if err = script.Run(p.world); err == nil && s.isCommand() {
				err = p.awaitEmptyStreams()
			}
		})
	})
	if s.changesDirectory() && err == nil {
		p.previous = here
	}
	return err
}

// awaitEmptyStreams waits for each stream that is still empty to close, as the check stdout = "" will.
func (p *prompt) awaitEmptyStreams() (err error) {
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
	return ok && s.isCommand() && !s.stdout.optional && f.Kind == event.KindStatus && p.ran != nil && p.ran.Signal != ""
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
	if !s.stdout.optional {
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
	s.stdout.name, s.stderr.name = "stdout", "stderr"
	if err := p.keepOutput(&s.stdout, p.ran.Stdout); err != nil && !s.stdout.optional {
		return err
	}
	if err := p.keepOutput(&s.stderr, p.ran.Stderr); err != nil {
		return err
	}
	tz, _ := p.world.LookupEnv("TZ")
	p.zones = append(p.zones, tz)
	return nil
}

// keepOutput makes text the expectation of s, or says why a case cannot hold it.
func (p *prompt) keepOutput(s *stream, text string) error {
	if name := p.secrets.In(text); name != "" {
		return fmt.Errorf("its %s holds the value of $%s, which is never stored; filter that out", s.name, name)
	}
	if len(text) > maxOutput {
		return fmt.Errorf("its %s is past the limit of 1 MiB; send it to a file, or through cksum", s.name)
	}
	scope := match.Scope{Library: p.patterns, Dirs: p.world.Dirs()}
	if err := s.add(p.keys.ctx, scope, text, p.setUp+p.backup.text); err != nil {
		return fmt.Errorf("no expectation can spell its %s: %w; send it through od or cksum", s.name, err)
	}
	return nil
}

// reason returns the message and hint of a failure. It omits the position, since the statement is in no file yet.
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
