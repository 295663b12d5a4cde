package builtins

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/shell"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

func shBuiltin(s *set) eval.Builtin {
	return eval.Builtin{
		Name: "sh", Params: "script, *args, " + runOptions + ", " + outputOptions + ", shell=None, strict=True",
		Fn: s.sh,
		Doc: `Runs a script in /bin/sh, in which every statement must succeed, with the options and the result of run().

args arrive as $1, $2 and on, which keeps them text. A script that starts with a
newline is dedented. The shell's own statuses for a program that is missing or was
killed (126, 127 and 129 to 192) count as neither "nonzero" nor "any".

- shell: another shell, such as "bash". The default is that of suite(), else /bin/sh.
- strict: False gives plain -e, which overlooks a failure in a pipeline, after !, left of && or in an argument.`,
	}
}

func (s *set) sh(c *eval.Call) (starlark.Value, error) {
	// Dedented, or an indented here-document would swallow the rest of the script.
	written := c.Text("script")
	text := world.ShellText{Script: match.Dedent(written), Args: c.TextsOf("args", c.Rest()), Plain: !c.Bool("strict")}
	if c.Given("shell") {
		text.Shell = words(c, "shell")
	}
	cmd, want := withOptions(c, world.Command{}), wantedStatus(c, true)
	if err := c.Err(); err != nil {
		return nil, err
	}
	want.merged = want.merged || strings.Contains(written, "2>&1") || strings.Contains(written, "|&")
	s.sources.watch(c, cmd, append([]string{written}, text.Args...))

	done, hidden, err := c.World().RunShell(text, cmd)
	if bad, ok := errors.AsType[*shell.SyntaxError](err); ok {
		f := eval.Mistake(bad.Error(),
			"if the shell does accept it, name that shell with shell =, or pass strict = False")
		return nil, locateInScript(c, "script", f, bad.Offset, bad.Offset+1)
	} else if err != nil {
		return nil, err
	}
	if hidden == nil {
		if f := want.mismatch(done); f != nil {
			return nil, f
		}
	} else if f := hiddenFailure(*hidden, done, want); f != nil {
		return nil, locateInScript(c, "script", f, hidden.Start, hidden.End)
	}
	return s.checkedResult(c, done)
}

// hiddenFailure returns the failure for the inner command that made a strict script fail, or nil if want allows it.
func hiddenFailure(hidden shell.Finding, done event.Command, want status) *event.Failure {
	own := event.Command{Status: hidden.Status, Stdout: done.Stdout, Stderr: done.Stderr}
	kind, how := world.Ending(own, want.shell)
	switch crash := want.crashReport(own); {
	case crash != nil:
		kind, how = crash.Kind, strings.TrimPrefix(crash.Message, "the command ")
	case !hidden.Stopped && want.allowCrash && hidden.Kind != shell.Code && hidden.Status < shell.CannotExecute:
		return want.mismatch(done) // it was a report that the call allows
	case !hidden.Stopped && kind == event.KindStatus:
		kind = event.KindError
	case !hidden.Stopped:
	case want.mismatch(own) != nil:
		how += ", want " + want.String()
	case hidden.LastStatus != 0 && !want.accepts("any") &&
		want.mismatch(event.Command{Status: hidden.LastStatus}) == nil:
		how += fmt.Sprintf(", which the last stage's wanted status %d would have hidden", hidden.LastStatus)
	default:
		return nil
	}
	return &event.Failure{
		Kind: kind, Message: hidden.Headline(how), Command: &done, Notes: []event.Note{phrase.Hint(hidden.Advice())},
	}
}

// locateInScript points f at the first line of a range of bytes in the dedented argument for param.
func locateInScript(c *eval.Call, param string, f *event.Failure, start, end int) *event.Failure {
	written := c.Text(param)
	dedented := match.Dedent(written)
	start = min(start, max(len(strings.TrimRight(dedented, "\n"))-1, 0))
	lineStart := strings.LastIndexByte(dedented[:start], '\n') + 1
	line, _, _ := strings.Cut(dedented[lineStart:], "\n")
	span := eval.Span{Line: strings.Count(dedented[:start], "\n"), Offset: start - lineStart}
	span.Length = max(min(end-start, len(line)-span.Offset), 1)
	if written != dedented {
		span.Line++
		span.Offset += len(strings.Split(written, "\n")[span.Line]) - len(line)
	}
	c.LocateText(f, param, span)
	return f
}
