// Package clitest runs test cases in the format of clitest: a directory with a
// script, act.sh, and the lines that it must print, assert.txt.
package clitest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

const (
	actFile    = "act.sh"
	assertFile = "assert.txt"
)

// Options says how to run one case. Only Dir is needed.
type Options struct {
	Dir      string            // the case's directory, absolute
	Patterns map[string]string // regular expressions for {{name}}, besides clitest's own

	Binary    string            // a glob from the root: programs to copy beside act.sh
	CopyGlobs []string          // more of them
	Env       map[string]string // variables to add, taken literally
	// Caller, if set, looks up the caller's variables, and act.sh gets the
	// environment that clitest makes from them in place of the world's.
	Caller func(name string) (string, bool)
}

// isCase reports whether dir holds act.sh and assert.txt.
func isCase(dir string) bool { return hasFile(dir, actFile) && hasFile(dir, assertFile) }

// incomplete says which of the two files dir lacks if it holds only one, or returns "".
func incomplete(dir string) string {
	has, lacks := actFile, assertFile
	if !hasFile(dir, has) {
		has, lacks = lacks, has
	}
	if !hasFile(dir, has) || hasFile(dir, lacks) {
		return ""
	}
	return "it has " + has + " but no " + lacks + ", so it is not run"
}

func hasFile(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// Run runs a case in w, whose files, directory and environment it leaves as
// act.sh had them. It returns nil, a *event.Failure, or the context's cause.
func Run(w *world.World, o Options) error {
	if err := prepare(w, o); err != nil {
		return err
	}
	assert := event.Position{File: path.Join(w.Case().File, assertFile)}
	wanted, err := readExpectations(filepath.Join(o.Dir, assertFile), assert.File, o.Patterns)
	if err != nil {
		return err
	}
	done, err := act(w, o.Dir)
	if err != nil {
		return err
	}
	if err := check(w.Context(), wanted, &done); err != nil {
		if failure, ok := errors.AsType[*event.Failure](err); ok {
			failure.Notes = append(failure.Notes, scriptHints(w, o, &done)...)
		}
		return err
	}
	w.At(assert)
	w.Checked("the output matches " + phrase.Count(len(wanted), "line"))
	return nil
}

// act runs act.sh. Its exit status is ignored unless it stands for a crash.
func act(w *world.World, dir string) (event.Command, error) {
	pos := event.Position{File: path.Join(w.Case().File, actFile)}
	w.At(pos)
	done, err := w.Run(actCommand(dir))
	if err == nil {
		err = crashFailure(&done)
	}
	if failure, ok := errors.AsType[*event.Failure](err); ok {
		failure.Pos = cmp.Or(failure.Pos, pos)
		if failure.Kind == event.KindTimeout {
			failure.Notes = phrase.Hints("--timeout gives it longer")
		} else if failure.Kind != event.KindError {
			failure.Notes = append(failure.Notes, lineEndHints(dir)...)
		}
	}
	return done, err
}

// actCommand runs ./act.sh. As in clitest, its #! line can have several
// arguments, which Linux would pass as one.
func actCommand(dir string) world.Command {
	const program = "./" + actFile
	line, _, _ := strings.Cut(readScript(dir), "\n")
	line, ok := strings.CutPrefix(line, "#!")
	if words := strings.Fields(line); ok && (len(words) > 2 || len(words) > 0 && !filepath.IsAbs(words[0])) {
		return world.Command{Args: append(words, program), Patient: true}
	}
	return world.Command{Args: []string{program}, Patient: true}
}

// readScript returns act.sh, or "" if it is unreadable or too long to be a script.
func readScript(dir string) string {
	const maxScriptBytes = 1 << 20
	script, _ := fsutil.ReadFile(filepath.Join(dir, actFile), maxScriptBytes)
	return script
}

func crashFailure(done *event.Command) error {
	signal, crashed := crash.Signal(done.Status)
	if !crashed {
		return nil
	}
	name := proc.SignalName(signal)
	f := &event.Failure{Kind: event.KindCrash, Message: "act.sh crashed with " + name, Command: done}
	if done.Signal == "" {
		f.Message = fmt.Sprintf("act.sh exited with status %d, the shell's word for a crash with %s", done.Status, name)
		f.Notes = phrase.Hints("if the crash is meant, end the script with exit 0")
	}
	return f
}
