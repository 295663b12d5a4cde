package shell

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// waiter returns a function that waits until one of fds may be readable, and one that releases it.
// It waits in Go's poller, since a blocking call would cost each command several changes of thread.
func waiter(fds []int) (wait, release func()) {
	blocking := func() { poll(fds) }
	set, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return blocking, func() {}
	}
	err = unix.SetNonblock(set, true)
	for _, fd := range fds {
		err = errors.Join(err, unix.EpollCtl(set, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN}))
	}
	file := os.NewFile(uintptr(set), "epoll")
	release = func() { _ = file.Close() } // nothing was written
	conn, connErr := file.SyscallConn()
	if err != nil || connErr != nil {
		return blocking, release
	}
	events := make([]unix.EpollEvent, 1)
	ready := func(uintptr) bool {
		n, err := unix.EpollWait(set, events, 0)
		return n > 0 || err != nil
	}
	return func() {
		if conn.Read(ready) != nil {
			blocking()
		}
	}, release
}
