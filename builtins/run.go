package builtins

import (
	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

const outputOptions = "stdout=None, stderr=None"

const runOptions = "stdin=None, env={}, cwd=None, status=0, timeout=None, merge=False, " + terminalOptions +
	", allow_crash=False"

func (s *set) commands() []eval.Builtin {
	return []eval.Builtin{{
		Name: "run", Params: "cmd, " + runOptions + ", " + outputOptions,
		Doc: `Runs a program and fails the case unless it ends with the wanted status.

cmd is a list of words, or a text that is split as a shell would split it. No shell
is involved, so pipes, redirections, globs and variables are refused: use sh().
The result has stdout, stderr, status, signal, duration (seconds) and command.

- stdin: a text, or a result for its stdout. Without it the input is empty.
- env: variables to add. None as a value removes one.
- cwd: the directory to run in.
- status: a number, a list, "nonzero", "any", or a signal's name such as "SIGTERM". ` +
			`A time-out, a missing program and a signal that is not named always fail.
- timeout: seconds, or a text such as "1m30s".
- merge: send stderr into stdout, in true order.
` + terminalDoc + `
- allow_crash: accept a panic, a traceback, or the report of a sanitizer or race detector, ` +
			`which otherwise fail whatever the status.
- stdout, stderr: all the lines of that stream, as check_lines() expects them. --update rewrites them.`,
		Fn: s.run,
	}, shBuiltin(s)}
}

// words returns a command given as a text or as a list.
func words(c *eval.Call, param string) []string {
	v := c.Value(param)
	if value.IsList(v) {
		list := c.Texts(param)
		if len(list) == 0 {
			_ = c.Invalid(param, "is empty")
		}
		return list
	}
	text, ok := v.(starlark.String)
	if !ok {
		c.WrongType(param, "a string or a list of strings", v)
		return nil
	}
	list, err := cmdline.Split(string(text))
	if err != nil {
		_ = c.Invalid(param, "cannot be run: %v", err)
	}
	return list
}

// withOptions adds the arguments of runOptions, all but status, to cmd.
func withOptions(c *eval.Call, cmd world.Command) world.Command {
	if c.Given("stdin") {
		cmd.Stdin = subjectOf(c, "stdin").text
	}
	cmd.Env = map[string]string{}
	for _, entry := range c.Entries("env") {
		if entry.Value == starlark.None {
			cmd.Unset = append(cmd.Unset, entry.Key)
			continue
		}
		cmd.Env[entry.Key] = c.TextOf("env", entry.Value)
		if err := world.CheckVariable(entry.Key, cmd.Env[entry.Key]); err != nil {
			_ = c.Invalid("env", "is wrong: %v", err)
		}
	}
	cmd.Dir, cmd.Timeout, cmd.Merge = c.Text("cwd"), c.Limit("timeout"), c.Bool("merge")
	cmd.AllowCrash = c.Bool("allow_crash")
	if cmd.Terminal = terminal(c); cmd.Terminal != nil {
		_, given := cmd.Env["TERM"]
		if term, _ := c.World().LookupEnv("TERM"); term == "dumb" && !given {
			cmd.Env["TERM"] = "xterm-256color"
		}
	}
	return cmd
}

func (s *set) run(c *eval.Call) (starlark.Value, error) {
	cmd, want := withOptions(c, world.Command{Args: words(c, "cmd")}), wantedStatus(c, false)
	if err := c.Err(); err != nil {
		return nil, err
	}
	s.sources.watch(c, cmd, cmd.Args)
	done, err := c.World().Run(cmd)
	if err != nil {
		return nil, err
	}
	if f := want.mismatch(done); f != nil {
		return nil, f
	}
	return s.checkedResult(c, done)
}

// checkedResult returns the result of a command that ended as wanted, after the checks of stdout= and stderr=.
func (s *set) checkedResult(c *eval.Call, done event.Command) (*result, error) {
	r := newResult(c.World(), done)
	if c.Given("stderr") && world.IsMergedAway(r.command.Stderr) {
		return r, c.Invalid("stderr", "cannot be checked: under tty or merge, all output goes to stdout")
	}
	for _, name := range c.Expects() {
		check := lineCheck{
			call: c, param: name, want: expectation(c, name), scope: s.scope(c), must: true,
			options: match.Options{Mode: match.Exact},
		}
		if err := c.Err(); err != nil {
			return r, err
		}
		if _, err := check.lines(r.subject(name)); err != nil {
			return r, err
		}
	}
	return r, nil
}
