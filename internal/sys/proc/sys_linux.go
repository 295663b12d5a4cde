package proc

import (
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/sys/proc/supervisor"
)

const (
	fdDir = "/proc/self/fd"

	getTermios, setTermios = unix.TCGETS, unix.TCSETS
)

func newPipe() (r, w int, err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return noFD, noFD, err
	}
	return ends[0], ends[1], nil
}

// forkExec starts a child with an empty signal mask. A child gets the mask of
// the thread that forks it, and threads keep most of what the host inherited.
func forkExec(path string, args []string, attr *syscall.ProcAttr) (int, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	supervisor.RestoreSlack()
	var empty, saved unix.Sigset_t
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &empty, &saved); err == nil && saved != empty {
		defer func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &saved, nil) }()
	}
	return syscall.ForkExec(path, args, attr)
}

// watchExit returns a descriptor that is readable once the child has exited,
// or noFD, as before Linux 5.3.
func watchExit(pid int) int {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return noFD
	}
	return fd
}

// childInfo is the start of a siginfo_t that waitid has filled.
type childInfo struct {
	_      [3]int32
	_      [0]uintptr // the union is aligned like a pointer
	pid    int32
	_      uint32
	status int32
}

// peekExit tells how a child ended, if it has, and leaves it unreaped.
func peekExit(pid int) (how exit, exited bool, err error) {
	const cldExited = 1
	var info unix.Siginfo
	if err := unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil); err != nil {
		return exit{}, false, err
	}
	child := (*childInfo)(unsafe.Pointer(&info))
	if info.Code == cldExited {
		return exit{code: int(child.status)}, true, nil
	}
	return exit{signal: syscall.Signal(child.status)}, child.pid != 0, nil
}

func ignored(sig syscall.Signal) bool { return supervisor.IsIgnored(sig) }
