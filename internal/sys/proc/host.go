package proc

import (
	"os"
	"os/signal"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// ShieldFromIgnoredSignals gives later commands the default disposition of
// signals that the host was started with ignored, as under nohup or "&". It
// catches and drops them instead, so they still do nothing to the host.
//
// It changes the whole process: only main may call it. [signal.Ignored] is
// false for these signals afterwards, so ask that first.
func ShieldFromIgnoredSignals() {
	// The Go runtime catches the other signals by itself.
	for _, sig := range []syscall.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGCONT, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU,
	} {
		if ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
}

// ShieldFromInheritedFiles marks the descriptors that the host was started
// with close-on-exec. Commands never inherit them anyway; this spares each
// start a close for every number up to the highest.
//
// It changes the whole process: only main may call it, before the first Run.
func ShieldFromInheritedFiles() {
	for _, fd := range inheritedFDs() {
		unix.CloseOnExec(fd)
	}
	highestInheritedFD = func() int { return unix.Stderr }
}

// highestInheritedFD is the last descriptor that a child must close.
var highestInheritedFD = sync.OnceValue(func() int { return slices.Max(append(inheritedFDs(), 2)) })

// inheritedFDs lists the descriptors above 2 that an exec would leave open. Go
// opens all its own close-on-exec, so the host was started with these.
func inheritedFDs() []int {
	fds, _ := numberedEntries(fdDir) // without a list there is nothing to close
	return slices.DeleteFunc(fds, func(fd int) bool {
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		return fd <= 2 || err != nil || flags&unix.FD_CLOEXEC != 0
	})
}

// numberedEntries lists the names in a directory that are numbers.
func numberedEntries(path string) ([]int, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(-1)
	numbers := make([]int, 0, len(names))
	for _, name := range names {
		if n, err := strconv.Atoi(name); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers, err
}
