package proc

import (
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	fdDir = "/dev/fd"

	getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA
)

// zombie is SZOMB, the state of a process that has exited and is not reaped.
const zombie = 5

func newPipe() (r, w int, err error) {
	syscall.ForkLock.RLock() // no fork may see the ends before they are marked
	defer syscall.ForkLock.RUnlock()
	var ends [2]int
	if err := unix.Pipe(ends[:]); err != nil {
		return noFD, noFD, err
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	return ends[0], ends[1], nil
}

// forkExec leaves the signal mask as inherited: Go has no call to set it here.
func forkExec(path string, args []string, attr *syscall.ProcAttr) (int, error) {
	return syscall.ForkExec(path, args, attr)
}

// watchExit returns a descriptor that is readable once the child is exiting,
// or noFD, as when it has exited already. A fork does not inherit a kqueue.
func watchExit(pid int) int {
	fd, err := unix.Kqueue()
	if err != nil {
		return noFD
	}
	watch := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}
	if _, err := unix.Kevent(fd, []unix.Kevent_t{watch}, nil, nil); err != nil {
		closeFD(&fd)
	}
	return fd
}

// peekExit tells how a child ended, if it has, and leaves it unreaped.
func peekExit(pid int) (how exit, exited bool, err error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat != zombie {
		return exit{}, false, err
	}
	status := syscall.WaitStatus(info.Proc.P_xstat)
	if status.Signaled() {
		return exit{signal: status.Signal()}, true, nil
	}
	return exit{code: status.ExitStatus()}, true, nil
}

func ignored(sig syscall.Signal) bool { return signal.Ignored(sig) }

// members lists the live processes of the session, but for its leader.
func (s *session) members() ([]int, error) {
	all, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	var found []int
	for i := range all {
		p := &all[i].Proc
		if pid := int(p.P_pid); pid > 0 && p.P_stat != zombie && s.has(pid) {
			found = append(found, pid)
		}
	}
	return found, err
}

// signalMember signals pid if it is still in the session.
func (s *session) signalMember(pid int, sig syscall.Signal) {
	if s.has(pid) {
		_ = unix.Kill(pid, sig)
	}
}
