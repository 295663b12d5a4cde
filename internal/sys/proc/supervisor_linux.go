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

// A supervisor is the process that the user sees. It forwards signals to its child, and exits as the child did.
type supervisor struct {
	child int
	alive sync.Mutex // held while signalling the child, and never released once it is to be reaped
}

// supervise starts the next process of the run and outlives it. parent is 0 except
// in a guard. After an error nothing has started.
func (l link) supervise(parent int) (status int, err error) {
	// A process that came with children, or is init, would inherit orphans that
	// are not the run's and could not tell them apart. It starts a guard, which has neither problem.
	hasChildren, _ := peekChildren()
	hasChildren = parent == 0 && (hasChildren || os.Getpid() == 1)
	role := asGuard
	if !hasChildren {
		role = asWorker
		_ = becomeSubreaper() // without it the worker still cleans up after the supervisor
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
	s := &supervisor{child: child}
	go s.forward()
	if parent != 0 {
		go func() {
			awaitDeath(parent, func() {})
			s.signal(child, syscall.SIGKILL)
		}()
	}
	how := s.wait()
	if !hasChildren {
		l.conclude(how, parent != 0 && os.Getppid() != parent)
	}
	if how.Signaled() {
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // a core of the supervisor is of no use
		raise(how.Signal())
		return signalled + int(how.Signal()), nil
	}
	return how.ExitStatus(), nil
}

func (s *supervisor) wait() (how unix.WaitStatus) {
	for errors.Is(unix.Waitid(unix.P_PID, s.child, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR) {
	}
	s.alive.Lock()
	if _, err := unix.Wait4(s.child, &how, unix.WNOHANG, nil); err != nil {
		return unix.WaitStatus(syscall.SIGKILL) // an unknown end must not read as success
	}
	return how
}

func (s *supervisor) signal(target int, sig syscall.Signal) {
	s.alive.Lock()
	defer s.alive.Unlock()
	_ = unix.Kill(target, sig) // it may have ended
}

func (s *supervisor) forward() {
	received := make(chan os.Signal, 16)
	signal.Notify(received, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGWINCH)
	for _, sig := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTSTP} {
		if !ignored(sig) {
			signal.Notify(received, sig)
		}
	}
	for sig := range received {
		if sig != syscall.SIGTSTP {
			s.signal(s.child, sig.(syscall.Signal))
			continue
		}
		// A guard and its worker are one process group.
		s.signal(-s.child, syscall.SIGSTOP)
		raise(syscall.SIGTSTP)
		s.signal(-s.child, syscall.SIGCONT)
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

// conclude cleans up after a worker, and tells the user if it crashed or was killed.
func (l link) conclude(how unix.WaitStatus, abandoned bool) {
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
