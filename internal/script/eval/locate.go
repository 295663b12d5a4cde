package eval

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/value"
)

// maxTrace bounds the frames shown, as after a runaway recursion.
const maxTrace = 8

// scriptFrames drops the frames of built-ins, and puts the innermost first.
func scriptFrames(stack starlark.CallStack) starlark.CallStack {
	frames := slices.DeleteFunc(slices.Clone(stack), func(f starlark.CallFrame) bool { return f.Pos.Line == 0 })
	slices.Reverse(frames)
	return frames
}

// ownFrame returns the index of the innermost frame in the run's own file, or -1.
// Failures point there, so one inside a loaded helper is at the caller's line.
func (r *run) ownFrame(frames starlark.CallStack) int {
	return slices.IndexFunc(frames, func(f starlark.CallFrame) bool { return f.Pos.Filename() == r.script.name })
}

// locate fills in where f happened, and returns the syntax there, if it is known.
func (r *run) locate(f *event.Failure, stack starlark.CallStack) syntax.Node {
	frames := scriptFrames(stack)
	if len(frames) == 0 {
		f.Pos = event.Position{File: r.script.name}
		return nil
	}
	script, own := r.script, r.ownFrame(frames)
	if own < 0 { // as when a table's function is a loaded one
		own = len(frames) - 1
		if script = r.scriptAt(frames[own].Pos); script == nil {
			f.Pos = position(frames[own].Pos)
			return nil
		}
	}
	for i, frame := range frames {
		other := event.Frame{Label: "called from", Pos: position(frame.Pos)}
		if i < own {
			other.Label = "inside " + frame.Name + "() at"
		}
		// A library's inner workings are no help to its user.
		if i+1 < own && inLibrary(frame) && inLibrary(frames[i+1]) {
			continue
		}
		if i != own && len(f.Trace) < maxTrace && other.Pos != position(frames[own].Pos) &&
			!slices.Contains(f.Trace, other) {
			f.Trace = append(f.Trace, other)
		}
	}
	pos := frames[own].Pos
	node := script.nodeAt(pos)
	if node == nil || is[*syntax.IfStmt](node) {
		script.point(f, int(pos.Line), int(pos.Col), 1)
	} else {
		script.pointAt(f, node)
	}
	if script != r.script {
		return nil
	}
	return node
}

func inLibrary(frame starlark.CallFrame) bool { return isLibraryFile(frame.Pos.Filename()) }

// caseFilePosition is where the run's own file is at.
func (t *thread) caseFilePosition() event.Position {
	for depth := range t.CallStackDepth() {
		if pos := t.CallFrame(depth).Pos; pos.Filename() == t.run.script.name {
			return position(pos)
		}
	}
	return event.Position{File: t.run.script.name}
}

// Locate points f at this call. A failure that a built-in returns needs none.
func (c *Call) Locate(f *event.Failure) {
	c.thread.run.locate(f, c.thread.stack())
	c.addEvidence(f)
}

// Locator returns a Locate for use after the call has returned.
func (c *Call) Locator() func(*event.Failure) {
	r, stack := c.thread.run, c.thread.stack()
	return func(f *event.Failure) { r.locate(f, stack) }
}

// A Span is a part of one line of an argument: of an item of a list of lines, or
// of a line of a text. Line counts from 0. Without a Length it is the whole line.
type Span struct {
	Line, Offset, Length int
}

// LocateText points f at the place in the case file where a span of an argument
// was written: in this call, or wherever the literal that it came from stands.
// Failing that, it points at the call.
func (c *Call) LocateText(f *event.Failure, param string, span Span) {
	script := c.thread.run.script
	c.thread.located = f
	node := c.thread.run.locate(f, c.thread.stack())
	arg, v, call := c.directArgument(param), c.Value(param), f.Pos
	if from, written := c.literalOf(v); written != nil {
		script, arg = from, written
		if script.pointAt(f, written); !within(node, written) {
			noteCheckedAt(f, call)
		}
	}
	if span.Line < 0 {
		return
	}
	if items, ok := Items(v); ok && span.Line < len(items) {
		if list, ok := unparen(arg).(*syntax.ListExpr); ok && len(list.List) == len(items) {
			arg = list.List[span.Line]
			script.pointAt(f, arg)
		}
		v, span.Line = items[span.Line], 0
	}
	if !value.IsText(v) {
		return
	}
	text := value.Text(v)
	literal, _ := arg.(*syntax.Literal)
	if literal == nil {
		if from, written := c.literalOf(v); written != nil { // an item of a list that was put together
			script, literal = from, written.(*syntax.Literal)
		} else {
			literal = script.literalFor(text, arg, node)
		}
	}
	if literal == nil {
		literal = templateOf(text, arg)
		span.Offset, span.Length = 0, 0
	}
	if literal != nil && script.pointInside(f, literal, span) && !within(node, literal) {
		noteCheckedAt(f, call)
	}
}

// noteCheckedAt adds the place of the check to a failure that points at its expectation.
func noteCheckedAt(f *event.Failure, call event.Position) {
	const label = "checked at"
	if call.Line > 0 && (len(f.Trace) == 0 || f.Trace[0].Label != label) {
		f.Trace = append([]event.Frame{{Label: label, Pos: call}}, f.Trace...)
	}
}

// literalFor returns the literal with the value text in the first of the nodes that holds any. It returns
// nil if there is none, or if that node holds several.
func (s *Script) literalFor(text string, nearest ...syntax.Node) *syntax.Literal {
	for _, node := range nearest {
		near := slices.DeleteFunc(slices.Collect(nodesIn[*syntax.Literal](node)), func(literal *syntax.Literal) bool {
			return literal.Value != text || literal.TokenPos.Filename() != s.name
		})
		if len(near) == 1 {
			return near[0]
		} else if len(near) > 1 {
			break
		}
	}
	return nil
}

// templateOf returns the literal of `"..." % values`, if its lines still
// correspond to those of text.
func templateOf(text string, arg syntax.Expr) *syntax.Literal {
	switch x := unparen(arg).(type) {
	case *syntax.BinaryExpr:
		if x.Op == syntax.PERCENT {
			return templateOf(text, x.X)
		}
	case *syntax.Literal:
		if template, ok := literalText(x); ok && strings.Count(template, "\n") == strings.Count(text, "\n") {
			return x
		}
	}
	return nil
}
