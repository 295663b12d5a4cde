package eval

import (
	"strings"

	"go.starlark.net/syntax"
)

// InDecimal reports whether this very call, in the case file, spells the argument
// for param as a whole number in base 10.
func (c *Call) InDecimal(param string) bool {
	if c.thread.CallStackDepth() < 2 {
		return false
	}
	call := c.thread.run.script.nodeAt(c.thread.CallFrame(1).Pos)
	number, ok := unparen(c.directArgument(call, param)).(*syntax.Literal)
	return ok && number.Token == syntax.INT && !strings.HasPrefix(number.Raw, "0")
}
