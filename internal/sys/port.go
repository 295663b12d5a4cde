package sys

import (
	"fmt"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// ReservePort checks that a TCP port can be bound, or returns ErrPortInUse. On Linux it also holds
// an abstract socket named for the port, which keeps other starcheck processes off it until release.
func ReservePort(port int) (release func(), err error) {
	// A child forked now would keep the port bound until its exec.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if release, err = bind(unix.AF_INET, &unix.SockaddrInet4{Port: port}); err != nil {
		return nil, err
	}
	release()
	if runtime.GOOS != "linux" {
		return func() {}, nil
	}
	return bind(unix.AF_UNIX, &unix.SockaddrUnix{Name: fmt.Sprintf("@starcheck-port-%d", port)})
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
