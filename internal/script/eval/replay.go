package eval

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/script/value"
)

// A setUp is a top level that has taken no value from its world, so that it comes out the same
// for every case. It is evaluated once, and each later case repeats only its effects.
type setUp struct {
	globals starlark.StringDict // frozen
	effects []effect
}

// An effect is a call of a built-in that acts on the world.
type effect struct {
	decl     *declaration
	args     starlark.Tuple
	kwargs   []starlark.Tuple
	stack    starlark.CallStack
	snapshot starlark.Value // a copy of the arguments, to detect later changes to a list
}

// maxEffects bounds a recording. With more effects, replaying would save little of the set-up's time.
const maxEffects = 10_000

// A recording collects the effects of a top level, until something shows that they cannot be repeated.
type recording struct {
	effects      []effect
	unrepeatable bool
}

// record notes a call that was not pure, and that returned v.
func (t *thread) record(c *Call, args starlark.Tuple, kwargs []starlark.Tuple, v starlark.Value) {
	r := t.run.recording
	if r == nil || r.unrepeatable {
		return
	}
	e := effect{decl: c.decl, args: slices.Clone(args), stack: t.CallStack()}
	for _, pair := range kwargs {
		e.kwargs = append(e.kwargs, slices.Clone(pair))
	}
	if r.unrepeatable = c.callsBack || v != nil && !t.dropsResult() || len(r.effects) == maxEffects ||
		value.CheckWritable(e.arguments()) != nil; !r.unrepeatable {
		e.snapshot = value.MapTexts(e.arguments(), func(text string) string { return text },
			func(v starlark.Value) starlark.Value { return v })
		r.effects = append(r.effects, e)
	}
}

func (e effect) arguments() starlark.Tuple { return withPairs(e.args, e.kwargs) }

// withPairs returns a new tuple of args, followed by each pair of name and value.
func withPairs(args starlark.Tuple, kwargs []starlark.Tuple) starlark.Tuple {
	all := slices.Clone(args)
	for _, pair := range kwargs {
		all = append(all, pair)
	}
	return all
}

// dropsResult reports whether the built-in that is running was called as a statement.
func (t *thread) dropsResult() bool {
	pos := t.callPosition()
	script := t.run.scriptAt(pos)
	return script != nil && script.statementCalls[lineColOf(pos)]
}

// statementCalls returns the positions of the calls that are whole statements, outside the tests.
func statementCalls(file *syntax.File) map[lineCol]bool {
	calls := map[lineCol]bool{}
	syntax.Walk(file, func(n syntax.Node) bool {
		if call := statementCall(n); call != nil {
			calls[lineColOf(call.Lparen)] = true
		}
		def, isDef := n.(*syntax.DefStmt)
		return blocksOf(n) != nil && (!isDef || !strings.HasPrefix(def.Name.Name, testPrefix))
	})
	return calls
}

// setUp gives t's world the effects of the top level, and returns its globals.
func (s *Script) setUp(t *thread) (starlark.StringDict, error) {
	if shared := s.shared.Load(); shared != nil {
		return shared.globals, t.replay(shared.effects)
	}
	r := &recording{unrepeatable: s.usesWorld.Load()}
	t.run.recording = r
	globals, err := s.define(t)
	t.run.recording = nil
	if err == nil {
		err = s.checkGlobals(globals)
	}
	if err != nil {
		return nil, err
	}
	for _, e := range r.effects {
		same, _ := starlark.EqualDepth(e.arguments(), e.snapshot, value.MaxDepth)
		r.unrepeatable = r.unrepeatable || !same || value.Freeze(e.arguments()) != nil
	}
	if s.usesWorld.Store(r.unrepeatable); !r.unrepeatable {
		s.shared.Store(&setUp{globals, r.effects})
	}
	return globals, nil
}

// replay makes each call again, as if from where the script made it.
func (t *thread) replay(effects []effect) error {
	defer func() { t.replayed = nil }()
	for _, e := range effects {
		t.replayed = e.stack
		if _, err := e.decl.call(t.Thread, nil, e.args, e.kwargs); err != nil {
			t.run.origin = e.stack // the run ends here
			return t.outcome(err)
		}
	}
	return nil
}

// CallStack is the thread's, or during a replay the recorded one. So are the two methods below.
func (t *thread) CallStack() starlark.CallStack {
	if t.replayed != nil {
		return t.replayed
	}
	return t.Thread.CallStack()
}

func (t *thread) CallStackDepth() int {
	if t.replayed != nil {
		return len(t.replayed)
	}
	return t.Thread.CallStackDepth()
}

func (t *thread) CallFrame(depth int) starlark.CallFrame {
	if t.replayed != nil {
		return t.replayed.At(depth)
	}
	return t.Thread.CallFrame(depth)
}
