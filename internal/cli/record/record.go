// Package record turns commands that a user types into a case. Each line is translated to a Starlark statement, which
// is what runs. The case is then replayed to learn what varies, and written only once it passes.
package record

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/text/caseid"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/secret"
)

// Options say what to record.
type Options struct {
	Config project.Config
	Path   string // of the script, which need not exist
	Name   string // of the case; "" for one that is free
	Color  bool
}

// ErrNotWritten is in the error of a recording that gave no case. The user has been told why.
var ErrNotWritten = errors.New("no case was written")

// A recorder is one recording.
type recorder struct {
	Options
	project  *project.Draft
	patterns *match.Library
	secrets  secret.Set
	name     string // of the function
	setUp    string // the script as it was at the start

	entries []entry
	leftOut int // entries that could not be recorded
	backup  backup

	began, latest time.Time // when the recording started, and when a command last ran
	zones         []string  // the values that $TZ has had
}

// Run records a case from standard input, and appends it to the script.
func Run(ctx context.Context, o Options) (err error) {
	r := &recorder{Options: o, began: time.Now()}
	if o.Config.Dir != "" && !filepath.IsAbs(o.Path) {
		r.Path = filepath.Join(o.Config.Dir, o.Path)
	}
	r.backup.script = r.Path
	if err := checkPath(r.Path); err != nil {
		return err
	}
	if r.project, err = project.OpenDraft(ctx, o.Config, o.Path); err != nil {
		return err
	}
	defer func() {
		if unclosed := r.project.Session.Close(); unclosed != nil {
			err = errors.Join(err, unclosed)
		}
	}()
	r.secrets = r.project.Session.Host().Secrets
	if r.patterns, err = match.NewLibrary(r.project.Patterns); err != nil {
		return err
	}
	script, err := r.prepare()
	if err != nil {
		return err
	}
	if err := r.project.Session.RunBuild(ctx); err != nil {
		return err
	}
	err = r.runPrompt(ctx, script)
	switch {
	case err != nil && r.backup.text == "":
		return err
	case err == nil && len(commands(r.entries)) == 0:
		r.backup.remove()
		notef(os.Stderr, "no command was recorded, so %s is as it was", r.Path)
		return ErrNotWritten
	case err == nil:
		err = r.finish(ctx)
	}
	if err != nil {
		r.explain(err)
		return ErrNotWritten
	}
	r.backup.remove()
	return nil
}

// prepare chooses the name of the case. It returns the script with an empty case of that name, so that running it runs
// only the set-up.
func (r *recorder) prepare() (*eval.Script, error) {
	f, err := readFile(r.Path)
	if err != nil {
		return nil, err
	}
	if r.name = f.freeName(defaultName); r.Name != "" {
		if r.name, err = testName(r.Name); err != nil {
			return nil, err
		}
	}
	r.setUp = f.text
	lines := f.bindings()
	if line := lines[r.name]; line > 0 {
		return nil, fmt.Errorf("%s:%d has %s already; choose another name, such as %s",
			r.Path, line, r.name, strings.TrimPrefix(f.freeName(r.name), "test_"))
	}
	for _, name := range []string{"run", "sh", "cd", "setenv", "getenv", "abspath"} {
		if line := lines[name]; line > 0 {
			return nil, fmt.Errorf("%s:%d has its own %s, and a recorded case needs the built-in; use another file",
				r.Path, line, name)
		}
	}
	if _, err := r.project.Interpreter.Compile(r.project.File, f.text); err != nil && lines == nil {
		return nil, err // so that a syntax error points into the file's own text
	}
	source := f.withSeparator() + "def " + r.name + "():\n" + indent + "pass\n"
	script, err := r.project.Interpreter.Compile(r.project.File, source)
	if err != nil || len(script.Tests()) > 1 {
		return script, err
	}
	if line := f.topLevelCheck(script); line > 0 {
		return nil, fmt.Errorf("%s is a single case, with a check on line %d, and adding a test would make it set-up\n"+
			"move that case into a def test_NAME(), or record into another file", r.Path, line)
	}
	return script, nil
}

func (r *recorder) testCase() event.Case { return caseid.ID{File: r.project.File, Name: r.name}.Case() }

// backUp saves what has been typed: the entries, and any that is still running.
func (r *recorder) backUp(running ...string) {
	var typed []string
	for _, e := range r.entries {
		typed = append(typed, e.typed)
	}
	r.backup.save(append(typed, running...))
}

// finish writes the case, and shows it.
func (r *recorder) finish(ctx context.Context) error {
	notef(os.Stderr, "replaying %s", phrase.Count(len(commands(r.entries)), "command"))
	if err := r.replayAndWrite(ctx); err != nil {
		return err
	}
	show(os.Stdout, "\n"+render(r.name, r.entries)+"\n")
	note := ""
	if r.leftOut > 0 {
		note = ", without the " + phrase.Count(r.leftOut, "line") + " that could not be recorded"
	}
	notef(os.Stderr, "added %s to %s%s", r.name, r.Path, note)
	return nil
}

// explain says why there is no case, and where the commands are.
func (r *recorder) explain(err error) {
	if f, ok := errors.AsType[*event.Failure](err); ok {
		err = replayError{*f}
	}
	if failures, ok := errors.AsType[replayError](err); ok {
		show(os.Stdout, "\n"+r.secrets.Mask(render(r.name, r.entries))+"\n")
		for _, f := range failures {
			f.Acceptable = false
			fmt.Fprint(os.Stderr, report.FormatFailure(r.secrets.MaskFailure(f), report.TextOptions{Color: r.Color}))
		}
	}
	notef(os.Stderr, "%s is as it was: %s", r.Path, r.secrets.Mask(err.Error()))
	if r.backup.err != nil {
		notef(os.Stderr, "cannot save your commands (%v), so here they are:\n%s", r.backup.err, r.backup.text)
		return
	}
	again := cmdline.Join([]string{"starcheck", "record", r.Path, strings.TrimPrefix(r.name, "test_")})
	notef(os.Stderr, "your commands are saved; edit them if need be, and record them with\n    %s < %s",
		again, cmdline.Quote(r.backup.path))
}
