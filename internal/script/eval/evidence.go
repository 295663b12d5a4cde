package eval

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// Bounds on the variables that a failure shows: in one frame, and the bytes of each value.
const (
	maxVariables = 8
	maxShown     = 100
)

// noteReturn takes what the built-in has returned, while its callers' variables can still be read.
func (c *Call) noteReturn(v starlark.Value, err error) {
	t := c.thread
	if err == nil {
		c.noteReading(v)
	} else if f, ok := errors.AsType[*event.Failure](err); ok && t.ctx.Err() == nil &&
		(f.Pos.File == "" || f == t.located) {
		c.addEvidence(f)
	}
	t.located = nil
}

// addEvidence adds to the running call's failure what only the script knows: the command
// behind the checked value, and the variables that tell this call from others of the same line.
func (c *Call) addEvidence(f *event.Failure) {
	if c.World() == nil {
		return
	}
	frames := c.liveFrames()
	if c.checksValue() && (f.Kind == event.KindCheck || f.Kind == event.KindNew) {
		if f.Command == nil && len(frames) > 0 {
			c.trace(f, frames)
		}
		if f.Actual == "" && f.Golden == "" && len(f.Diff) > 0 && value.IsText(c.args[0]) {
			f.Actual = value.Text(c.args[0])
		}
	}
	var notes []event.Note
	for i, fr := range frames {
		if fr.inLibrary() {
			continue
		}
		if i == 0 && c.decl.Condition != "" && f.Kind == event.KindCheck {
			if shown := c.variables(f, fr, c.operands(f, fr)); shown != "" {
				notes = append(notes, event.Note{Label: "where", Text: shown})
			}
		}
		if shown := c.variables(f, fr, fr.loopVariables()); shown != "" {
			notes = append(notes, event.Note{Label: "in the loop", Text: shown})
		}
		if !fr.direct || i+1 == len(frames) {
			continue
		}
		if shown := c.variables(f, fr, c.unseenArguments(frames, i)); shown != "" {
			notes = append(notes, event.Note{Label: "in the call", Text: fr.fn.Name() + "(" + shown + ")"})
		}
	}
	f.Notes = slices.Concat(notes, f.Notes)
}

// checksValue reports whether the built-in judges only its arguments, as assert_eq and fail do.
func (c *Call) checksValue() bool {
	d := c.decl
	return len(c.args) > 0 && !c.callsBack && !d.Method &&
		(d.Deep || d.Condition != "" || d.Pattern != "" && c.params.names[0] == "actual")
}

// unseenArguments returns the parameters of frames[i] that were given a value which the report does not show already.
func (c *Call) unseenArguments(frames []frame, i int) (names []*syntax.Ident) {
	fr, call := frames[i], frames[i+1].call
	callIsShown := slices.IndexFunc(frames, func(f frame) bool { return f.script == c.thread.run.script }) == i+1
	loops, named := frames[i+1].loopVariables(), paramsOf(fr.fn)
	for _, name := range fr.parameters() {
		v, position := fr.value(name), slices.Index(named.names, name.Name)
		if position < 0 { // *args or **kwargs
			if v != nil && v.Truth() {
				names = append(names, name)
			}
			continue
		}
		if position >= named.positional {
			position = -1
		}
		arg := argument(call, name.Name, position)
		from, _ := arg.(*syntax.Ident)
		switch {
		case arg == nil && !slices.ContainsFunc(call.Args, isStarred): // it has its default
		case arg != nil && callIsShown && len(namesIn(arg)) == 0 && syntax.Start(call).Line == syntax.End(arg).Line:
		case from != nil && slices.ContainsFunc(loops, func(l *syntax.Ident) bool { return l.Name == from.Name }):
		case c.isCompared(v):
		default:
			names = append(names, name)
		}
	}
	return names
}

// isCompared reports whether v is a text that the running check was given, and so shows itself.
func (c *Call) isCompared(v starlark.Value) bool {
	text, ok := v.(starlark.String)
	return ok && c.checksValue() && (len(text) > maxShown || strings.Contains(string(text), "\n")) &&
		slices.ContainsFunc(c.args, func(arg starlark.Value) bool { return addressOf(arg) == addressOf(v) })
}

// variables spells names with their values, but for functions and the result of f's own command.
func (c *Call) variables(f *event.Failure, fr frame, names []*syntax.Ident) string {
	var shown []string
	for _, name := range names {
		v := fr.value(name)
		if v == nil || value.IsFunction(v) || name.Name == "_" {
			continue
		}
		if r, ok := v.(commandResult); ok && f.Command != nil && r.Command() == *f.Command {
			continue
		}
		if len(shown) == maxVariables {
			shown = append(shown, "...")
			break
		}
		shown = append(shown, name.Name+" = "+c.excerpt(v))
	}
	return strings.Join(shown, ", ")
}

// excerpt is the start of v's repr. It masks before it cuts, as a part of a secret would not be recognised.
func (c *Call) excerpt(v starlark.Value) string {
	if value.CheckSize(v) != nil {
		return "<a huge " + v.Type() + ">"
	}
	if value.IsText(v) {
		text := c.World().Mask(value.Text(v))
		v = starlark.String(text[:min(len(text), 2*maxShown)])
	}
	text := c.World().Mask(value.Repr(v))
	if len(text) > maxShown {
		return strings.ToValidUTF8(text[:maxShown], "") + "..."
	}
	return text
}

// trace names in f the command that gave the checked value, or says that none did.
func (c *Call) trace(f *event.Failure, frames []frame) {
	found := (&tracer{call: c, frames: frames, seen: map[syntax.Node]bool{}}).find()
	switch {
	case found.command != nil:
		f.Command = found.command
		stream, text := "stdout", found.command.Stdout
		if found.stream == "stderr" {
			stream, text = found.stream, found.command.Stderr
		}
		if linesIn(f.Diff) >= strings.Count(strings.TrimSpace(text), "\n")+1 || holdsText(f, text) {
			f.Stream = stream
		}
	case found.world != nil:
		f.Command = c.commandBefore(found.world)
		if f.Command != nil || c.thread.sawEveryCommand() {
			f.From = event.FromEffects
		}
		if missing := found.world.missing; missing != "" && !frames[0].inLibrary() {
			f.Notes = append(f.Notes, c.neighbours(missing)...)
		}
	case found.ambiguous:
		f.From = event.FromEffects
	case !c.thread.forgotReadings && c.decl.Name != "fail": // a command may have led the script to its fail()
		f.From = event.FromScript
	}
}

// neighbours says what is in the nearest directory above a missing path.
func (c *Call) neighbours(missing string) []event.Note {
	for dir := path.Dir(missing); ; dir = path.Dir(dir) {
		resolved, err := c.World().Readable(dir)
		if err != nil {
			return nil
		}
		if names := slices.Sorted(slices.Values(fsutil.Names(resolved))); len(names) > 0 {
			if len(names) > maxVariables {
				names = append(names[:maxVariables], fmt.Sprintf("and %d more", len(names)-maxVariables))
			}
			text := fmt.Sprintf("%s; %s/ holds %s", missing, dir, strings.Join(names, ", "))
			return []event.Note{{Label: "missing", Text: text}}
		}
		if dir == path.Dir(dir) {
			return nil
		}
	}
}

// operands returns the variables in the condition of an assert_true, whose own value says nothing of them.
// It leaves out those that the report shows otherwise.
func (c *Call) operands(f *event.Failure, fr frame) (names []*syntax.Ident) {
	condition := c.decl.argument(fr.call, c.decl.Condition)
	if condition == nil || is[*syntax.Ident](unparen(condition)) {
		return nil
	}
	shown := fr.loopVariables()
	if fr.direct {
		shown = append(shown, fr.parameters()...)
	}
	mentioned := namesIn(condition)
	for _, name := range mentioned[:min(len(mentioned), maxTraced)] {
		text, _ := fr.value(name).(starlark.String)
		isOutput := f.Command != nil && text != "" &&
			slices.Contains([]string{f.Command.Stdout, f.Command.Stderr}, string(text))
		isShown := slices.ContainsFunc(shown, func(other *syntax.Ident) bool { return other.Name == name.Name })
		if !isOutput && !isShown && !within(condition, variable(name)) {
			names, shown = append(names, name), append(shown, name)
		}
	}
	return names
}

// linesIn counts the actual lines that a diff covers.
func linesIn(d event.Diff) (n int) {
	for _, l := range d {
		if l.Op != event.Want {
			n += cmp.Or(l.Count, 1)
		}
	}
	return n
}

// holdsText reports whether f quotes text whole, in its message or in a note.
func holdsText(f *event.Failure, text string) bool {
	text = strings.TrimSpace(text)
	return strings.Contains(f.Message, `"`+text+`"`) ||
		strings.Contains(text, "\n") && strings.Contains(f.Message, text) ||
		slices.ContainsFunc(f.Notes, func(n event.Note) bool { return strings.TrimSpace(n.Text) == text })
}
