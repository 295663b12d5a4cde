package builtins

import (
	"cmp"
	"errors"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
)

// A result is a command that has ended.
type result struct {
	value.Opaque
	command event.Command
	world   *world.World           // that ran it
	onRead  func(attribute string) // nil outside an audit
}

func newResult(w *world.World, done event.Command) *result {
	r := &result{command: done, world: w}
	if auditor := w.Auditor(); auditor != nil {
		r.onRead = auditor.Output(w, &r.command)
	}
	return r
}

// noteRead tells an audit that the script uses an attribute.
func (r *result) noteRead(attribute string) {
	if r.onRead != nil {
		r.onRead(attribute)
	}
}

// subject returns the named stream.
func (r *result) subject(stream string) subject {
	text := r.command.Stdout
	if stream == "stderr" {
		text = r.command.Stderr
	}
	return subject{text: r.world.AwaitedStream(text), command: &r.command, stream: stream}
}

// Command lets a format read a result that one of the project's functions has returned.
func (r *result) Command() event.Command { return r.command }

func (r *result) Type() string { return "result" }

func (r *result) String() string {
	return fmt.Sprintf("<result of %s: status %d>", r.command.Text, r.command.Status)
}

// Misuse is the advice for a result given where a text is wanted.
func (r *result) Misuse() string { return "use its .stdout, .stderr or .status" }

func (r *result) Binary(syntax.Token, starlark.Value, starlark.Side) (starlark.Value, error) {
	return nil, errors.New("a result is not a text; " + r.Misuse())
}

func (r *result) AttrNames() []string {
	return []string{"command", "duration", "signal", "status", "stderr", "stdout"}
}

func (r *result) Attr(name string) (starlark.Value, error) {
	r.noteRead(name)
	switch name {
	case "stdout", "stderr":
		r.world.ReadStream(&r.command, name)
		return value.Identical(r.subject(name).text), nil
	case "status":
		return starlark.MakeInt(r.command.Status), nil
	case "signal":
		if r.command.Signal == "" {
			return starlark.None, nil
		}
		return starlark.String(r.command.Signal), nil
	case "duration":
		return starlark.Float(r.command.Duration.Seconds()), nil
	case "command":
		return starlark.String(r.command.Text), nil
	}
	return nil, nil
}

// A subject is a text under test, and where it came from.
type subject struct {
	text    string
	command *event.Command // nil if it is no command's output
	stream  string         // which of the command's
	kind    string         // the type of the value that the text stands for, if that is no text
}

// subjectOf takes a text, or a result for its stdout.
func subjectOf(c *eval.Call, param string) subject {
	switch v := c.Value(param).(type) {
	case *result:
		v.noteRead("stdout")
		return v.subject("stdout")
	case starlark.String, starlark.Bytes:
		return textSubject(c, value.Text(v))
	default:
		c.WrongType(param, "a string or a result", v)
		return subject{}
	}
}

// textSubject returns text with the command whose output it is, if any.
func textSubject(c *eval.Call, text string) subject {
	command, stream := c.World().Origin(text)
	return subject{text: text, command: command, stream: stream}
}

func (s subject) name() string {
	if s.command == nil {
		return cmp.Or(s.kind, "text")
	}
	return s.stream
}

// blame attaches the subject's command to f. If f has a diff, it also names the stream that the diff shows.
func (s subject) blame(f *event.Failure) *event.Failure {
	f.Command = s.command
	if len(f.Diff) > 0 {
		f.Stream = s.stream
	}
	return f
}
