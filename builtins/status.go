package builtins

import (
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/sys/shell"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A status is the set of ways in which a command may end.
type status struct {
	accepted   []string // numbers, signal names, "nonzero" and "any"
	shell      bool
	merged     bool // crash reports go to stdout
	allowCrash bool
}

// wantedStatus reads the options of run() that say how a command may end.
func wantedStatus(c *eval.Call, shell bool) status {
	return status{accepted: acceptedStatuses(c), shell: shell, allowCrash: c.Bool("allow_crash")}
}

func acceptedStatuses(c *eval.Call) (accepted []string) {
	const param = "status"
	items, isList := eval.Items(c.Value(param))
	if !isList {
		items = []starlark.Value{c.Value(param)}
	} else if len(items) == 0 {
		_ = c.Invalid(param, "is an empty list")
	}
	for _, item := range items {
		accepted = append(accepted, statusName(c, param, item))
	}
	return accepted
}

func statusName(c *eval.Call, param string, v starlark.Value) string {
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
			_ = c.Invalid(param, "must be %s, not %v%s", forms, v,
				suggest.Hint(name, append(proc.SignalNames(), "nonzero", "any")))
		}
		return name
	}
	c.WrongType(param, forms, v)
	return ""
}

func (s status) accepts(name string) bool { return slices.Contains(s.accepted, name) }

func (s status) String() string { return strings.Join(s.accepted, " or ") }

// judge returns the command's result, or the failure if it ended in another way.
func (s status) judge(w *world.World, done event.Command) (starlark.Value, error) {
	if failure := s.mismatch(done); failure != nil {
		return nil, failure
	}
	return newResult(w, done), nil
}

// mismatch returns the failure of a command that has ended in another way than s allows, or nil.
func (s status) mismatch(done event.Command) *event.Failure {
	signal := world.EndingSignal(done, s.shell)
	if s.accepts(signal) {
		return nil
	}
	if f := s.crashReport(done); f != nil {
		return f
	}
	ordinary := signal == "" && (!s.shell || done.Status != shell.NotFound && done.Status != shell.CannotExecute)
	if done.Signal == "" && s.accepts(strconv.Itoa(done.Status)) ||
		ordinary && (s.accepts("any") || s.accepts("nonzero") && done.Status != 0) {
		return nil
	}
	kind, how := world.Ending(done, s.shell)
	return &event.Failure{Kind: kind, Message: "the command " + how + ", want " + s.String(), Command: &done}
}

// crashReport returns the failure of a command whose output holds the report of a crash, or nil.
func (s status) crashReport(done event.Command) *event.Failure {
	if s.allowCrash {
		return nil
	}
	output := done.Stderr
	report, found := crash.Find(done.Status, output)
	if !found && (s.merged || world.IsMergedAway(done.Stderr)) {
		output = done.Stdout
		report, found = crash.Find(done.Status, output)
	}
	if !found {
		return nil
	}
	f := &event.Failure{Kind: event.KindCrash, Message: "the command crashed with " + report.String(), Command: &done}
	if strings.Count(output, "\n") > shownLines { // the report may be in the part that is cut
		lines := strings.SplitAfterN(report.Text, "\n", shownLines+1)
		f.Notes = []event.Note{{Label: "report", Text: strings.Join(lines[:min(len(lines), shownLines)], "")}}
	}
	if s.allowCrash = true; s.mismatch(done) == nil {
		f.Notes = append(f.Notes,
			phrase.Hint("its status alone would have passed; if the crash is meant, add allow_crash = True"))
	}
	return f
}

// shownLines is as much of a stream as a report shows uncut.
const shownLines = 40
