package eval

import (
	"slices"
	"unsafe"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/script/value"
)

// Bounds on the readings that a thread remembers, and on the output that they keep alive. The latest always stays.
const (
	maxReadings     = 256
	maxReadingBytes = 16 << 20
)

// A commandResult is the value that run() returns.
type commandResult interface{ Command() event.Command }

// A reading is a call of a built-in that brought a value into the script: a command's result,
// or something that commands may have changed, such as a file's content.
type reading struct {
	command *event.Command    // nil if it ran none
	sites   []syntax.Position // of the calls under way, innermost first
	missing string            // the path, if exists() found nothing there
}

func (r *reading) size() int {
	if r.command == nil {
		return 0
	}
	return len(r.command.Stdout) + len(r.command.Stderr)
}

// noteReading remembers the running call, which has returned v, if it is a reading.
func (c *Call) noteReading(v starlark.Value) {
	t := c.thread
	result, isResult := v.(commandResult)
	if !isResult && (v == nil || c.pure || !c.decl.ReadsFiles && !c.decl.Method) {
		return
	}
	r := &reading{}
	if isResult {
		r.command = new(result.Command())
	} else if c.decl.Name == "exists" && v == starlark.False && len(c.args) > 0 {
		r.missing = value.Text(c.args[0])
	}
	for depth := 1; depth < min(t.CallStackDepth(), 2*maxTrace); depth++ {
		r.sites = append(r.sites, t.CallFrame(depth).Pos)
	}
	t.readings, t.readingBytes = append(t.readings, r), t.readingBytes+r.size()
	for len(t.readings) > maxReadings || len(t.readings) > 1 && t.readingBytes > maxReadingBytes {
		t.readingBytes -= t.readings[0].size()
		t.readings[0], t.readings, t.forgotReadings = nil, t.readings[1:], true
	}
}

// ranCommand reports whether r is a command of the case's, and not a library's way to look at files.
// A library that takes a field of a result on the spot hands that result to nobody.
func (c *Call) ranCommand(r *reading) bool {
	if r.command == nil || len(r.sites) == 0 {
		return r.command != nil
	}
	script, call := c.thread.run.callAt(r.sites[0])
	takesField := func(n syntax.Node) bool {
		dot, ok := n.(*syntax.DotExpr)
		return ok && dot.X == call
	}
	return call == nil || !isLibraryFile(script.name) || !slices.ContainsFunc(script.pathTo(call), takesField)
}

// commandBefore returns the case's latest command before a reading, or nil. One that is not on record is made now.
func (c *Call) commandBefore(later *reading) *event.Command {
	all := c.thread.readings
	if i := slices.Index(all, later); i >= 0 {
		all = all[:i]
	}
	for _, r := range slices.Backward(all) {
		if c.ranCommand(r) {
			return r.command
		}
	}
	return nil
}

// sawEveryCommand reports whether the readings go back to the start of the case, which deferred work's do not.
func (t *thread) sawEveryCommand() bool { return !t.forgotReadings && t.run.origin == nil }

// isPartOf reports whether part is a slice of whole itself, as strip() and split() return, and not merely equal to one.
func isPartOf(part, whole string) bool {
	// Go shares the memory of all one-byte strings.
	offset := uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.StringData(whole)))
	return part != "" && len(whole) > 1 && offset < uintptr(len(whole))
}
