package proc

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	signalled = 128 // plus the signal, as an exit status
	goCrash   = 2   // the exit status of a Go program that crashed
)

// A front stands for its child towards the user: it passes signals on, and ends as the child did.
type front struct {
	child int
	alive sync.Mutex // held to signal the child, and for good before it is reaped
}

// front starts the next process of the run and outlives it. parent is 0 except
// in a guard. After an error nothing has started.
func (l link) front(parent int) (status int, err error) {
	// A process that came with children, or is init, would inherit orphans that
	// are not the run's and could not tell them apart. A guard has no such past.
	hasPast, _ := peekChildren()
	hasPast = parent == 0 && (hasPast || os.Getpid() == 1)
	role := asGuard
	if !hasPast {
		role = asWorker
		_ = becomeSubreaper() // without it the worker still cleans up after the front
	}
	// In a session of its own, the child survives a KILL of the user's process group.
	child, err := syscall.ForkExec(self, os.Args, &syscall.ProcAttr{
		Env: l.environ(role), Files: []uintptr{0, 1, 2},
		Sys: &syscall.SysProcAttr{Setsid: parent == 0, Pdeathsig: syscall.SIGCONT},
	})
	if err != nil {
		_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
		return 0, err
	}
	f := &front{child: child}
	go f.forward()
	if parent != 0 {
		go func() {
			awaitDeath(parent, func() {})
			f.signal(child, syscall.SIGKILL)
		}()
	}
	how := f.wait()
	if !hasPast {
		l.conclude(how, parent != 0 && os.Getppid() != parent)
	}
	if how.Signaled() {
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // a core of the front is of no use
		raise(how.Signal())
		return signalled + int(how.Signal()), nil
	}
	return how.ExitStatus(), nil
}

func (f *front) wait() (how unix.WaitStatus) {
	for errors.Is(unix.Waitid(unix.P_PID, f.child, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
	}
	f.alive.Lock()
	if _, err := unix.Wait4(f.child, &how, unix.WNOHANG, nil); err != nil {
		return unix.WaitStatus(syscall.SIGKILL) // an unknown end must not read as success
	}
	return how
}

func (f *front) signal(target int, sig syscall.Signal) {
	f.alive.Lock()
	defer f.alive.Unlock()
	_ = unix.Kill(target, sig) // it may have ended
}

func (f *front) forward() {
	received := make(chan os.Signal, 16)
	signal.Notify(received, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGWINCH)
	for _, sig := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTSTP} {
		if !ignored(sig) {
			signal.Notify(received, sig)
		}
	}
	for sig := range received {
		if sig != syscall.SIGTSTP {
			f.signal(f.child, sig.(syscall.Signal))
			continue
		}
		// A guard and its worker are one process group.
		f.signal(-f.child, syscall.SIGSTOP)
		raise(syscall.SIGTSTP)
		f.signal(-f.child, syscall.SIGCONT)
	}
}

// raise gives this process a signal's default action, which os/signal cannot
// bring back. After a stop, it returns when the process is continued.
func raise(sig syscall.Signal) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var byDefault, saved signalAction
	if swapAction(sig, &byDefault, &saved) {
		defer swapAction(sig, &saved, nil)
	}
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), sig)
}

// conclude deals with what a worker left, and says so if it did not end by itself.
func (l link) conclude(how unix.WaitStatus, abandoned bool) {
	words := string(readFromStart(l.crash))
	crashed := how.ExitStatus() == goCrash && (strings.Contains(words, "fatal error: ") || strings.Contains(words, "\ngoroutine "))
	if !crashed && !how.Signaled() {
		killDescendants()
		if words != "" { // something wrote to /dev/stderr
			_, _ = os.Stderr.WriteString(words)
		}
		return
	}
	l.sweep()
	switch {
	case abandoned:
	case ranOutOfMemory(words):
		l.say("the run ran out of memory and was stopped")
	case strings.Contains(words, "pthread_create failed") || strings.Contains(words, "failed to create new OS thread"):
		l.say("the run ran out of memory or threads and was stopped")
	case crashed:
		_, _ = os.Stderr.WriteString(words)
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
