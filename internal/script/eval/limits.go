package eval

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/script/value"
)

// The limits catch accidents that would otherwise end the whole process, by
// overflowing its stack or its memory.
const (
	maxSource      = 8 << 20
	maxCallDepth   = 1000
	maxSyntaxDepth = 10_000
)

const tooDeep = "calls are nested past the limit of 1,000"

// checkDepth enforces maxCallDepth. It is the thread's OnMaxSteps hook, and allows as many further steps
// as cannot exceed the limit, given that a step adds at most two frames.
func (t *thread) checkDepth() {
	room := maxCallDepth + 1 - t.CallStackDepth() // the first frame is the case itself
	if room < 0 {
		t.Cancel(tooDeep)
	}
	t.SetMaxExecutionSteps(t.Steps + uint64(max(room/2, 1)))
}

func limitedRange(
	st *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple,
) (starlark.Value, error) {
	v, err := starlark.Universe["range"].(*starlark.Builtin).CallInternal(st, args, kwargs)
	if err != nil {
		return nil, err
	}
	if n := starlark.Len(v); n < 0 || n > value.MaxElements { // negative when the length overflows
		return nil, PastLimit(fmt.Sprintf("%v is past the limit of 10 million elements", v))
	}
	return v, nil
}

// nestedTooDeep finds where syntax is nested past the limit. It must run before
// any walk that recurses without a bound, Span among them.
func nestedTooDeep(file *syntax.File) (pos syntax.Position, found bool) {
	depth := 0
	syntax.Walk(file, func(n syntax.Node) bool {
		switch {
		case n == nil:
			depth--
		case found || depth > maxSyntaxDepth+2: // the file and the statement are no part of it
			found = true
			return false
		default:
			depth++
			if own := operatorPosition(n); own.IsValid() {
				pos = own
			}
		}
		return true
	})
	return pos, found
}
