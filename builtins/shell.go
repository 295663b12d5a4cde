package builtins

import (
	"errors"
	"strings"
	"sync/atomic"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/shell"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

func (s *set) shells() []eval.Builtin {
	return append([]eval.Builtin{{
		Name: "start_shell", Params: "shell=None", Fn: s.startShell, Unused: "keep the shell, and call its run()",
		Doc: `Starts a shell whose variables, functions, aliases and directory last from one s.run() to the next.

shell is one such as "bash" or "zsh -f". The default is that of suite(), else /bin/sh.
It starts in the case's directory and environment, and ends with the case.`,
	}}, methodDocs([]eval.Builtin{(*session)(nil).runMethod()})...)
}

// A session is a shell that keeps its state.
type session struct {
	value.Opaque
	*world.Session
	set    *set
	merged atomic.Bool // an exec may have sent stderr into stdout for good
}

func (s *set) startShell(c *eval.Call) (starlark.Value, error) {
	var options world.SessionOptions
	if c.Given("shell") {
		options.Command.Args = words(c, "shell")
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	locate := c.Locator()
	options.Judge = func(last event.Command) error {
		f := status{accepted: []string{"0"}, shell: true}.mismatch(last)
		if f == nil {
			return nil
		}
		f.Message = "after its last command, the shell" + strings.TrimPrefix(f.Message, "the command")
		locate(f)
		return f
	}
	s.sources.watch(c, options.Command, options.Command.Args)
	started, err := c.World().StartSession(options)
	if err != nil {
		return nil, err
	}
	return &session{Session: started, set: s}, nil
}

func (s *session) Type() string        { return "shell" }
func (s *session) String() string      { return "<shell " + s.Text() + ">" }
func (s *session) AttrNames() []string { return []string{"run"} }

// Misuse is the advice for a shell given where a text is wanted.
func (s *session) Misuse() string { return "use the result of its .run()" }

func (s *session) Attr(name string) (starlark.Value, error) {
	if name != "run" {
		return nil, nil
	}
	return eval.Method(s.runMethod()), nil
}

// runMethod is also called on a nil session, for its docs.
func (s *session) runMethod() eval.Builtin {
	return eval.Builtin{
		Name: "s.run", Fn: s.run,
		Params: "text, status=0, timeout=None, merge=False, " + outputOptions + ", allow_crash=False, strict=True",
		Doc: `Runs text in the shell, with empty input, and returns a result as sh() does.

The text stops at the first of its statements that fails, and the shell lives on. A
function runs as it would at a prompt, so only its own status counts. The case fails if
the shell ends, unless the text's last statement is exit or exec.

- timeout: stops the shell too.
- strict: False runs every statement, and looks only at the status of the last.`,
	}
}

func (s *session) run(c *eval.Call) (starlark.Value, error) {
	written, want := c.Text("text"), wantedStatus(c, true)
	cmd := world.SessionCommand{
		Script: match.Dedent(written), Strict: c.Bool("strict"), Merge: c.Bool("merge"), Timeout: c.Limit("timeout"),
		AllowCrash: want.allowCrash,
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	want.merged = strings.Contains(written, "2>&1") || strings.Contains(written, "|&")
	if want.merged && strings.Contains(written, "exec ") {
		s.merged.Store(true)
	}
	want.merged = want.merged || s.merged.Load()
	s.set.sources.watch(c, world.Command{}, []string{written})

	r, err := s.Run(c.World(), cmd)
	if bad, ok := errors.AsType[*shell.SyntaxError](err); ok {
		f := eval.Mistake(bad.Error(), "none of it has run; if the shell does accept it, pass strict = False")
		return nil, locateInScript(c, "text", f, bad.Offset, bad.Offset+1)
	} else if err != nil {
		return nil, err
	}
	if r.Exited && !r.ExitMeant {
		return nil, unexpectedExit(r.Command, want)
	}
	if r.Hidden == nil {
		if f := want.mismatch(r.Command); f != nil {
			return nil, f
		}
	} else if f := hiddenFailure(*r.Hidden, r.Command, want); f != nil {
		if r.Hidden.Command == r.Text { // the text is one command, so its status is the call's
			f.Notes = nil
		}
		return nil, locateInScript(c, "text", f, r.Hidden.Start, r.Hidden.End)
	}
	if f := want.crashInFunction(r.Command); f != nil {
		return nil, f
	}
	return s.set.checkedResult(c, r.Command)
}

// crashInFunction returns the failure of a text that went on after a program had crashed, or nil.
func (s status) crashInFunction(done event.Command) *event.Failure {
	output := done.Stderr
	if s.merged || world.IsMergedAway(output) {
		output = done.Stdout + output
	}
	words, found := crash.NoticeOfShell(output)
	if !found || s.allowCrash || world.EndingSignal(done, s.shell) != "" {
		return nil
	}
	return &event.Failure{
		Kind: event.KindCrash, Message: "a program that the text ran crashed: " + words, Command: &done,
		Notes: []event.Note{phrase.Hint("the shell went on after it; if the crash is meant, add allow_crash = True")},
	}
}

// unexpectedExit is the failure of a text that has ended its shell, as it would end a user's.
func unexpectedExit(done event.Command, want status) *event.Failure {
	kind, how := world.Ending(done, want.shell)
	if want.crashReport(done) != nil {
		kind = event.KindCrash
	}
	return &event.Failure{Kind: kind, Message: "the shell itself " + how, Command: &done, Notes: []event.Note{
		phrase.Hint("exit, exec, or an error under set -e or set -u ends a shell; " +
			"if that is meant, run the command in a subshell: ( COMMAND )"),
	}}
}
