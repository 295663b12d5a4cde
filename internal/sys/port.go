package sys

import (
	"fmt"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// reservedPorts holds this process's reservations, where there are no abstract sockets.
var reservedPorts sync.Map

// ReservePort checks that a TCP port can be bound, or returns ErrPortInUse, as later calls do until release.
// On Linux that holds for other starcheck processes too, through an abstract socket named for the port.
func ReservePort(port int) (release func(), err error) {
	// A child forked now would keep the port bound until its exec.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if release, err = bind(unix.AF_INET, &unix.SockaddrInet4{Port: port}); err != nil {
		return nil, err
	}
	release()
	if runtime.GOOS == "linux" {
		return bind(unix.AF_UNIX, &unix.SockaddrUnix{Name: fmt.Sprintf("@starcheck-port-%d", port)})
	} else if _, taken := reservedPorts.LoadOrStore(port, true); taken {
		return nil, ErrPortInUse
	}
	return func() { reservedPorts.Delete(port) }, nil
}

func bind(family int, address unix.Sockaddr) (release func(), err error) {
	fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	unix.CloseOnExec(fd)
	if err := unix.Bind(fd, address); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return func() { _ = unix.Close(fd) }, nil
}
