package proc

import (
	"os"
	"os/signal"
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

// highestInheritedFD returns the highest descriptor that an exec would leave
// open. Go opens all its own close-on-exec, so these are the ones that the
// host was started with, and one look is enough.
var highestInheritedFD = sync.OnceValue(func() int {
	highest := 0
	fds, _ := numberedEntries(fdDir) // without a list there is nothing to close
	for _, fd := range fds {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			highest = max(highest, fd)
		}
	}
	return highest
})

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
