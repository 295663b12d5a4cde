package world

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/lazy"
	"github.com/starcheck/starcheck/internal/text/phrase"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A launch is how a command was started. Its text and duration tell which event.Command it became.
type launch struct {
	text     string
	duration time.Duration
	began    time.Time
	pid      int
	path     string
	args     []string
	env      []string
	hasInput bool
}

// noteLaunch remembers a command that has just ended.
func (t *streamTable) noteLaunch(done event.Command, spec proc.Spec, pid int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.launches = append(t.launches[max(len(t.launches)-rememberedCommands+1, 0):], launch{
		text: done.Text, duration: done.Duration, began: time.Now().Add(-done.Duration), pid: pid,
		path: spec.Path, args: spec.Args, env: spec.Env, hasInput: spec.Stdin != "",
	})
}

// launchOf returns the launch of a recent command that ran a program and not a text for a shell. done may be nil.
func (t *streamTable) launchOf(done *event.Command) (launch, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, l := range t.launches {
		if done != nil && l.text == done.Text && l.duration == done.Duration {
			return l, l.text == cmdline.Join(l.args)
		}
	}
	return launch{}, false
}

const faultLabel = "fault"

// crashNotes says what the system knows of a crash that left no report, and how to learn the rest.
func (w *World) crashNotes(f *event.Failure) (notes []event.Note) {
	const advice = "for a backtrace, run "
	done := f.Command
	if f.Kind != event.KindCrash || done == nil || slices.ContainsFunc(f.Notes, func(n event.Note) bool {
		return n.Label == faultLabel || strings.HasPrefix(n.Text, advice) // from a round
	}) {
		return nil
	}
	_, bySignal := crash.Signal(done.Status)
	if _, reported := crash.Find(done.Status, errorOutput(*done)); reported || !bySignal {
		return nil
	}
	shell, command, more := "", "PROGRAM ARGUMENTS", ""
	if l, ok := w.streams.launchOf(done); ok && done.Signal != "" {
		if fault, found := crash.LoggedFault(l.pid, l.path, l.began); found {
			notes = noteIf(faultLabel, strings.TrimSuffix(fault.What+" in "+fault.Where, " in "))
			if fault.HasLine {
				return notes
			}
		}
		if head, _ := fsutil.ReadHead(l.path, 2); head != "#!" { // a debugger takes no script
			command = l.text
		}
		if l.hasInput {
			more = " with the same input"
		}
	}
	debugger := "gdb -batch -ex run -ex bt --args"
	if runtime.GOOS == "darwin" {
		debugger = "lldb -b -o run -k bt --"
	}
	if w.runsStarlark() { // the ids of other formats may need a command of their own
		shell = "`starcheck shell " + cmdline.Quote(w.of.ID) + "`, and in that "
	}
	return append(notes, phrase.Hintf("%s%s`%s %s`%s", advice, shell, debugger, command, more))
}

func (w *World) runsStarlark() bool { return strings.HasSuffix(w.of.File, ".star") }

// maxProgramBytes bounds a program that is searched for the names of variables.
const maxProgramBytes = 16 << 20

var variableName = lazy.Regexp(`^[A-Z][A-Z0-9_]{5,}$`)

// misspeltVariableHint names a variable that the case has set, if the program's file has a name like it but not that.
func (w *World) misspeltVariableHint(f *event.Failure) string {
	l, ok := w.streams.launchOf(f.Command)
	if !ok || f.Kind != event.KindCheck && f.Kind != event.KindStatus {
		return ""
	}
	usual := w.host.caseEnv(w.dirs)
	program := sync.OnceValue(func() string {
		text, _ := fsutil.ReadFile(l.path, maxProgramBytes) // "" has no names
		return text
	})
	isSeparator := func(r rune) bool { return r != '_' && (r < 'A' || r > 'Z') && (r < '0' || r > '9') }
	for _, entry := range l.env {
		name, _, _ := strings.Cut(entry, "=")
		_, isUsual := usual[name]
		if isUsual || !variableName().MatchString(name) || strings.Contains(program(), name) {
			continue
		}
		for word := range strings.FieldsFuncSeq(program(), isSeparator) {
			isSet := func(entry string) bool { return strings.HasPrefix(entry, word+"=") }
			if max(len(word)-len(name), len(name)-len(word)) <= 1 && suggest.Distance(name, word) == 1 &&
				!slices.ContainsFunc(l.env, isSet) {
				return fmt.Sprintf("the case sets $%s, but the file of %s has only the name %s", name, l.args[0], word)
			}
		}
	}
	return ""
}
