package builtins

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/proc"
	"github.com/starcheck/starcheck/internal/suggest"
	"github.com/starcheck/starcheck/interp"
)

// The statuses by which a shell says that a program did not run, or was killed.
const (
	shellCannotExecute = 126
	shellNotFound      = 127
	signalBase         = 128
	lastSignal         = 64
)

// A status is the set of ways in which a command may end.
type status struct {
	accepted []string // numbers, signal names, "nonzero" and "any"
	shell    bool
}

func wantedStatus(c *interp.Call, param string, shell bool) status {
	items, isList := interp.Items(c.Value(param))
	if !isList {
		items = []starlark.Value{c.Value(param)}
	} else if len(items) == 0 {
		_ = c.Invalid(param, "is an empty list")
	}
	want := status{shell: shell}
	for _, item := range items {
		want.accepted = append(want.accepted, statusName(c, param, item))
	}
	return want
}

func statusName(c *interp.Call, param string, v starlark.Value) string {
	const forms = `a number from 0 to 255, "nonzero", "any" or a signal's name such as "SIGTERM"`
	switch v := v.(type) {
	case starlark.Int:
		if n, ok := v.Int64(); !ok || n < 0 || n > 255 {
			_ = c.Invalid(param, "must be %s, not %v", forms, v)
		}
		return v.String()
	case starlark.String:
		name := string(v)
		if signal, ok := proc.ParseSignal(name); ok {
			return proc.SignalName(signal)
		}
		if name != "nonzero" && name != "any" {
			_ = c.Invalid(param, "must be %s, not %v%s", forms, v, suggest.Hint(name, append(proc.SignalNames(), "nonzero", "any")))
		}
		return name
	}
	c.WrongType(param, forms, v)
	return ""
}

func (s status) accepts(name string) bool { return slices.Contains(s.accepted, name) }

// judge returns the command's result, or the failure if it ended in another way.
func (s status) judge(done event.Command) (starlark.Value, error) {
	failure := s.mismatch(done)
	if failure == nil {
		return &result{command: done}, nil
	}
	failure.Command = &done
	return nil, failure
}

func (s status) mismatch(done event.Command) *event.Failure {
	signal := done.Signal
	if signal == "" && s.shell && done.Status > signalBase && done.Status <= signalBase+lastSignal {
		signal = proc.SignalName(syscall.Signal(done.Status - signalBase))
	}
	f := &event.Failure{Kind: event.KindStatus, Message: fmt.Sprintf("the command exited with status %d", done.Status)}
	switch {
	case s.accepts(signal), done.Signal == "" && s.accepts(strconv.Itoa(done.Status)):
		return nil
	case done.Signal != "":
		f.Message = "the command was killed by " + signal
	case signal != "":
		f.Message += " (the shell's word for " + signal + ")"
	case s.shell && done.Status == shellNotFound:
		f.Message += " (the shell's word for a missing program)"
		if strings.Contains(done.Stderr, "not found") { // and not just an "exit 127"
			f.Kind = event.KindError
		}
	case s.shell && done.Status == shellCannotExecute:
		f.Message += " (the shell's word for a program that cannot be run)"
	case s.accepts("any"), s.accepts("nonzero") && done.Status != 0:
		return nil
	}
	f.Message += ", want " + strings.Join(s.accepted, " or ")
	return f
}
