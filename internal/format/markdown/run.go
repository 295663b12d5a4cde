package markdown

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/shell"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A run is one pass through a page.
type run struct {
	*page
	path  string
	world *world.World
	scope match.Scope // its Vars are the captures so far

	shell    *world.Session  // nil before the first command
	handover *world.Handover // of the shell's directory and variables, to the Starlark between sections
	stray    string          // what background jobs wrote while no command ran
	status   int             // of the latest command

	mu      sync.Mutex // the script's thread may outlive the case's time limit
	updates []update
}

func (r *run) all(script *eval.Embedded) error {
	err := script.Run(r.world, r.section)
	if f, ok := errors.AsType[*event.Failure](err); ok && r.isStarlark(f.Pos) {
		for i, note := range f.Notes {
			if note.Label == notUpdated {
				f.Notes[i].Text = "in Markdown, only the output of commands is rewritten"
			}
		}
	}
	return errors.Join(err, r.proposeUpdates())
}

func (r *run) isStarlark(pos event.Position) bool {
	return pos.File == r.name && pos.Line > 0 && pos.Line <= len(r.lines) && r.lines[pos.Line-1].End > 0
}

// section runs the commands up to the next Starlark block. The world then takes over the shell's directory and
// variables, even after a failure, for starcheck shell.
func (r *run) section(i int) error {
	commands := r.sections[i]
	c := commands[0]
	if err := r.enterShell(c); err != nil {
		return r.at(c, err)
	}
	var failure, err error
	for _, c = range commands {
		if failure = r.command(c); failure != nil {
			break
		}
	}
	r.handover, err = r.shell.HandOver(r.world)
	return r.at(c, cmp.Or(failure, err))
}

// enterShell starts the shell, or applies to it what Starlark has changed since the last section.
func (r *run) enterShell(c command) (err error) {
	r.world.At(event.Position{File: r.name, Line: c.first})
	if r.shell != nil {
		r.stray, err = r.handover.Return(r.world)
		return err
	}
	r.shell, err = r.world.StartSession(world.SessionOptions{
		Command: world.Command{Merge: true},
		Judge: func(last event.Command) error {
			kind, how, crashed := ending(last.Status, last)
			if !crashed && last.Status == 0 {
				return nil
			}
			return &event.Failure{
				Kind: kind, Message: "after its last command, the shell " + how, Command: &last,
				Pos: event.Position{File: r.name},
			}
		},
	})
	return err
}

// at points err at a command, if it is a failure that has no place yet.
func (r *run) at(c command, err error) error {
	if f, ok := errors.AsType[*event.Failure](err); ok && f.Pos.File == "" {
		first, _, _ := strings.Cut(c.text, "\n")
		_ = r.point(f, c.first, len(first))
	}
	return err
}

// pointInScript points f at the line of c that holds the given offset of its script.
func (r *run) pointInScript(f *event.Failure, c command, script string, offset int) *event.Failure {
	i := strings.Count(script[:min(offset, len(script))], "\n")
	return r.point(f, c.first+i, len(strings.Split(c.text, "\n")[i]))
}

func (r *run) command(c command) error {
	r.world.At(event.Position{File: r.name, Line: c.first})
	text, err := withCaptures(c.text, r.scope.Vars)
	if err != nil {
		return err
	}
	// A command that reads $? checks statuses itself, so it is not strict, and gets the previous status.
	cmd := world.SessionCommand{Script: text, Strict: !strings.Contains(text, "$?")}
	if !cmd.Strict && r.status != 0 {
		cmd.Script = fmt.Sprintf("(exit %d) && :; %s", r.status, text)
	}
	result, err := r.shell.Run(r.world, cmd)
	if bad, ok := errors.AsType[*shell.SyntaxError](err); ok {
		const hint = `a command's further lines start with "> "; suite(shell = ...) chooses another shell`
		return r.pointInScript(format.FileError(r.name, bad.Error(), hint), c, cmd.Script, bad.Offset)
	} else if err != nil {
		return err
	}
	result.Text, result.Stdout = strings.TrimSpace(text), r.stray+result.Stdout
	r.stray, r.status = "", result.Status
	if f := statusFailure(c, result); f != nil && result.Hidden != nil {
		return r.pointInScript(f, c, cmd.Script, result.Hidden.Start)
	} else if f != nil {
		return f
	}
	if !cmd.Strict && c.status != shell.NotFound && !slices.ContainsFunc(c.output, shell.SaysNotFound) &&
		slices.ContainsFunc(strings.Split(result.Stdout, "\n"), shell.SaysNotFound) {
		return &event.Failure{
			Kind: event.KindError, Message: "the shell did not find a program", Command: &result.Command,
		}
	}
	return r.checkOutput(c, result.Command)
}

// withCaptures puts each captured value in place of its {{name}}. Since that may stand inside any kind
// of quotes, it refuses a value that a shell could take for more than text.
func withCaptures(text string, captures map[string]string) (string, error) {
	parts := strings.Split(text, "{{")
	for i, part := range parts[1:] {
		name, rest, closed := strings.Cut(part, "}}")
		value, known := captures[name]
		if !closed || !known {
			parts[i+1] = "{{" + part
			continue
		}
		if strings.ContainsFunc(value, func(c rune) bool {
			return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("@%+=:,./_-", c)
		}) {
			return "", &event.Failure{
				Kind: event.KindError, Message: fmt.Sprintf("{{%s}} is %q, which is not one plain word", name, value),
				Notes: []event.Note{phrase.Hint("keep such a value in the shell, as in " + name + "=$(COMMAND)")},
			}
		}
		parts[i+1] = value + rest
	}
	return strings.Join(parts, ""), nil
}

func (r *run) checkOutput(c command, done event.Command) error {
	if strings.TrimSpace(strings.Join(c.output, "\n")) == "..." {
		return nil // check_lines refuses this, but here the status is the check
	}
	want := match.Expectation{Lines: c.output, IsList: true}
	outcome, err := r.scope.Check(r.world.Context(), done.Stdout, want, match.Options{})
	if bad, ok := errors.AsType[*match.PatternError](err); ok {
		line := c.output[bad.Index]
		f := &event.Failure{Kind: event.KindError, Message: bad.Message}
		f = r.point(f, c.outputLine()+bad.Index, len(line)-bad.Offset)
		f.Width = utf8.RuneCountInString(line[bad.Offset:min(bad.Offset+bad.Length, len(line))])
		return f
	} else if _, gaveUp := errors.AsType[*match.LimitError](err); gaveUp {
		return &event.Failure{Kind: event.KindLimit, Message: err.Error()}
	} else if err != nil {
		return err
	}
	m := outcome.Mismatch
	if m == nil {
		maps.Copy(r.scope.Vars, outcome.Captures)
		r.world.Checked("output matches " + phrase.Count(outcome.Lines, "line"))
		return nil
	}
	f := &event.Failure{
		Kind: event.KindCheck, Message: "output " + m.Message, Diff: m.Diff, Notes: slices.Clone(m.Notes),
		Command: &done, Stream: "stdout",
	}
	if m.Index >= 0 && m.Index < len(c.output) {
		f = r.point(f, c.outputLine()+m.Index, len(strings.TrimLeft(c.output[m.Index], " \t")))
	}
	_ = r.at(c, f)
	if i := r.mistypedCommand(c, done.Stdout, f.Diff); i >= 0 { // an update would delete it
		f.Notes = append(f.Notes, phrase.Hints(`line %d is read as output: a command starts with "$ ", unindented; `+
			`if it is output, write its $ as {{"$"}}`, c.outputLine()+i)...)
		return f
	}
	return r.offerUpdate(c, done.Stdout, f)
}
