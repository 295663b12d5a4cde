package world

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/sys/shell"
)

// ShellText is text for a shell to run under -e.
type ShellText struct {
	Script string
	Args   []string // $1 and on
	Shell  []string // the shell and its first arguments; by default the run's
	Plain  bool     // only -e, so that a failure in a pipeline, a list or an argument may pass
}

// Shell is the command that runs script in /bin/sh -e, with args as $1 and on.
func Shell(script string, args ...string) Command {
	return ShellText{Script: script, Args: args, Shell: []string{shell.Default}}.in(Command{})
}

// in returns cmd with the arguments that run t.
func (t ShellText) in(cmd Command) Command {
	cmd.Text = strings.TrimSpace(t.Script)
	if len(t.Args) > 0 {
		cmd.Text = "set -- " + cmdline.Join(t.Args) + "; " + cmd.Text
	}
	cmd.Args = slices.Concat(t.Shell, []string{"-e", "-c", "--", t.Script, "sh"}, t.Args)
	return cmd
}

// RunShell is Run for shell text, with the other settings of cmd. It also returns the failure
// that plain -e would have hidden, if any. The error may be a *shell.SyntaxError.
func (w *World) RunShell(text ShellText, cmd Command) (event.Command, *shell.Finding, error) {
	text = w.host.withShell(text)
	cmd = text.in(cmd)
	earlier := len(w.sanitizerLogs)
	spec, err := w.spec(cmd)
	if err != nil {
		return event.Command{Text: cmd.Text}, nil, err
	}
	done, hidden, err := w.host.runShell(text, spec, func(spec proc.Spec) (event.Command, error) {
		return w.execute(spec, cmd)
	})
	err = w.concludeRun(&done, err, w.sanitizerLogs[earlier:])
	return done, hidden, err
}

func (h *Host) withShell(text ShellText) ShellText {
	if len(text.Shell) == 0 {
		text.Shell = h.settings.Shell
	}
	if len(text.Shell) == 0 {
		text.Shell = []string{shell.Default}
	}
	return text
}

// runShell adds the probes that make text strict to spec, and executes it by calling run.
func (h *Host) runShell(
	text ShellText, spec proc.Spec, run func(proc.Spec) (event.Command, error),
) (done event.Command, hidden *shell.Finding, err error) {
	script, notes := &shell.Script{Text: text.Script}, ""
	if !text.Plain {
		if script, err = shell.Parse(text.Script, text.Shell[0]); err != nil {
			return done, nil, err
		}
	}
	if len(script.Sites) > 0 {
		if notes, err = h.shellFiles(&spec); err != nil {
			return done, nil, err
		}
	}
	spec.Args = slices.Clone(spec.Args)
	spec.Args[len(spec.Args)-len(text.Args)-2] = script.Strict(notes)

	if done, err = run(spec); err != nil || done.Signal != "" {
		return done, nil, err
	}
	hidden = explain(script, notes, &done)
	return done, hidden, nil
}

// shellRuns numbers the files in which strict scripts note their failures, and the pipes of sessions.
var shellRuns atomic.Int64

// shellFiles returns a new path for such files to start with, at which the command of spec may write.
func (h *Host) shellFiles(spec *proc.Spec) (stem string, err error) {
	dir, err := h.shellDir()
	if spec.Confine != nil {
		spec.Confine = &proc.Confinement{Writable: append(slices.Clip(spec.Confine.Writable), dir)}
	}
	return dir + "/" + strconv.FormatInt(shellRuns.Add(1), 10), err
}

// explain returns what the probes of script have found, and gives done the status that stopped it.
func explain(script *shell.Script, notes string, done *event.Command) *shell.Finding {
	hidden := script.Explain(notes, done.Status, errorOutput(*done))
	if hidden != nil && hidden.Stopped {
		done.Status = hidden.Status
	}
	return hidden
}

// errorOutput is where a command's error messages went.
func errorOutput(done event.Command) string {
	if IsMergedAway(done.Stderr) {
		return done.Stdout
	}
	return done.Stderr
}
