package proc

import (
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/sys/proc/supervisor"
)

const (
	signalled = 128 // plus the signal, as an exit status
	goCrash   = 2   // the exit status of a Go program that crashed
)

// follow cleans up after a child that has ended, and ends as it did. abandoned says that nobody is left to tell.
func (l link) follow(child *supervisor.Child, abandoned bool) (status int) {
	how := child.Status
	if child.Role == supervisor.AsWorker {
		l.conclude(how, abandoned)
	}
	if how.Signaled() {
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // a core of the supervisor is of no use
		supervisor.Raise(how.Signal())
		return signalled + int(how.Signal())
	}
	return how.ExitStatus()
}

// conclude cleans up after a worker, and tells the user if it crashed or was killed.
func (l link) conclude(how syscall.WaitStatus, abandoned bool) {
	stderr := string(readFromStart(l.crash))
	crashed := how.ExitStatus() == goCrash &&
		(strings.Contains(stderr, "fatal error: ") || strings.Contains(stderr, "\ngoroutine "))
	if !crashed && !how.Signaled() {
		killDescendants()
		if stderr != "" { // something wrote to /dev/stderr
			_, _ = os.Stderr.WriteString(stderr)
		}
		return
	}
	l.cleanUp()
	switch {
	case abandoned:
	case ranOutOfMemory(stderr):
		l.say("the run ran out of memory and was stopped")
	case strings.Contains(stderr, "pthread_create failed") ||
		strings.Contains(stderr, "failed to create new OS thread"):
		l.say("the run ran out of memory or threads and was stopped")
	case crashed:
		_, _ = os.Stderr.WriteString(stderr)
		l.say("the run crashed; the trace above belongs in a bug report")
	case how.Signal() == syscall.SIGKILL:
		l.say("the run was ended by SIGKILL, which the system also sends when memory runs out")
	default:
		l.say("the run was ended by " + SignalName(how.Signal()))
	}
}

// ranOutOfMemory reads a crash's trace. The collector of Go 1.26 does not check
// that it got the memory for a queue of spans, and faults where it first uses one.
func ranOutOfMemory(trace string) bool {
	firstStack, _, _ := strings.Cut(trace, "\nruntime.systemstack")
	return strings.Contains(trace, "out of memory") || strings.Contains(trace, "cannot allocate memory") ||
		strings.HasPrefix(trace, "SIGSEGV") && strings.Contains(firstStack, "\nruntime.(*spanQueue).")
}
