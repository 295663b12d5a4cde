package eval

import (
	"maps"
	"strconv"
	"strings"

	"go.starlark.net/syntax"
)

// A fact says that a value may hold, at a path, a function, a table, or the literal that a flow follows.
type fact struct {
	path   string      // steps, each followed by stepEnd; "" for the value itself
	callee syntax.Node // a def, a lambda or a call of each(); nil for the literal
}

// facts is what a flow knows of a value. Operations leave their operands unchanged.
type facts map[fact]bool

// A step leads into a container: "i" and an index, or "k" and a key or a field's name.
const (
	anyIndex = "i\x01"
	anyKey   = "k\x01"
	anyStep  = "" // for get
	stepEnd  = "\x00"
	maxSteps = 8 // ends the growth of paths in a recursion
)

func indexStep(i int) string    { return "i" + strconv.Itoa(i) }
func keyStep(key string) string { return "k" + strings.ReplaceAll(key, stepEnd, "") }

// stepOf returns the step that a subscript takes.
func stepOf(x syntax.Expr) string {
	if literal, ok := x.(*syntax.Literal); ok {
		switch v := literal.Value.(type) {
		case string:
			return keyStep(v)
		case int64:
			return indexStep(int(v))
		}
	}
	return anyStep
}

// with returns the union of f and other, and may reuse f.
func (f facts) with(other facts) facts {
	if f == nil && len(other) > 0 {
		f = facts{}
	}
	maps.Copy(f, other)
	return f
}

// under returns the facts of a container that holds f at step.
func (f facts) under(step string) (out facts) {
	for k := range f {
		if strings.Count(k.path, stepEnd) < maxSteps {
			out = out.with(facts{{step + stepEnd + k.path, k.callee}: true})
		}
	}
	return out
}

// moved replaces the first step of each path by move's result, a path, and drops the fact if move refuses.
func (f facts) moved(move func(step string) (string, bool)) (out facts) {
	for k := range f {
		if step, rest, inside := strings.Cut(k.path, stepEnd); inside {
			if path, ok := move(step); ok {
				out = out.with(facts{{path + rest, k.callee}: true})
			}
		}
	}
	return out
}

// get returns what f may hold at a step.
func (f facts) get(want string) facts {
	return f.moved(func(step string) (string, bool) {
		return "", want == anyStep || step == want ||
			step[0] == want[0] && (step[1:] == anyKey[1:] || want[1:] == anyKey[1:])
	})
}

// shifted returns a sequence's facts with by added to each index, without those that would be negative.
func (f facts) shifted(by int) facts {
	return f.moved(func(step string) (string, bool) {
		if i, err := strconv.Atoi(step[1:]); err == nil && step[0] == anyIndex[0] {
			return indexStep(i+by) + stepEnd, i+by >= 0
		}
		return step + stepEnd, step == anyIndex
	})
}

// reordered returns the facts of a container whose elements may have changed places.
func (f facts) reordered() facts {
	return f.moved(func(step string) (string, bool) {
		if step[0] == anyIndex[0] {
			step = anyIndex
		}
		return step + stepEnd, true
	})
}

// keywords returns the part of f that is under keys, other than the given ones.
func (f facts) keywords(except map[string]bool) facts {
	return f.moved(func(step string) (string, bool) { return step + stepEnd, step[0] == anyKey[0] && !except[step] })
}

func (f facts) isLiteral() bool { return f[fact{}] }

func (f facts) holdsLiteral() bool {
	for k := range f {
		if k.callee == nil {
			return true
		}
	}
	return false
}
