package world

import (
	"fmt"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/crash"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/sys/shell"
)

// A shell reports death by a signal as signalBase plus its number.
const (
	signalBase = 128
	lastSignal = 64
)

// EndingSignal names the signal that ended a command, or for which its status stands. Any
// program may be a shell script, so a status that stands for a crash always counts.
func EndingSignal(done event.Command, inShell bool) string {
	_, crashed := crash.Signal(done.Status)
	if done.Signal == "" && (crashed || inShell && done.Status > signalBase && done.Status <= signalBase+lastSignal) {
		return proc.SignalName(sys.Signal(done.Status - signalBase))
	}
	return done.Signal
}

// Ending words how a command ended, and gives the kind of failure that it is if unwanted.
func Ending(done event.Command, inShell bool) (kind event.Kind, how string) {
	kind, how = event.KindStatus, fmt.Sprintf("exited with status %d", done.Status)
	if _, crashed := crash.Signal(done.Status); crashed {
		kind = event.KindCrash
	}
	switch signal := EndingSignal(done, inShell); {
	case done.Signal != "":
		how = "was killed by " + signal
	case signal != "":
		how += " (the shell's word for " + signal + ")"
	case inShell && done.Status == shell.NotFound:
		how += " (the shell's word for a missing program)"
		if strings.Contains(done.Stderr+done.Stdout, "not found") { // and not just an "exit 127"
			kind = event.KindError
		}
	case inShell && done.Status == shell.CannotExecute:
		how += " (the shell's word for a program that cannot be run)"
	}
	return kind, how
}
