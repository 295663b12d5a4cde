package world

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Ports come from below the range that the system hands to outgoing
// connections, so none is taken by chance before its server binds it.
const (
	firstPort = 11_000
	lastPort  = 32_767
	portTries = 1000
)

// A portTable holds the ports of a run's running cases.
type portTable struct {
	mu   sync.Mutex
	held map[int]int // to the socket that claims it among processes, or -1
}

// FreePort returns a TCP port that nothing uses, and that no other case gets until this one has ended.
func (w *World) FreePort() (int, error) {
	t := w.host.ports
	t.mu.Lock()
	defer t.mu.Unlock()
	// A child forked now would keep the port bound until its exec.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	for range portTries {
		port := firstPort + rand.IntN(lastPort-firstPort+1)
		if _, taken := t.held[port]; taken {
			continue
		}
		claim, err := claimPort(port)
		if errors.Is(err, unix.EADDRINUSE) {
			continue
		} else if err != nil {
			return 0, fmt.Errorf("cannot look for a free port: %w", err)
		}
		t.held[port], w.ports = claim, append(w.ports, port)
		return port, nil
	}
	return 0, errors.New("no port is free")
}

// claimPort checks that port can be bound. On Linux it returns an abstract
// socket named for the port, which keeps other starcheck processes off it.
func claimPort(port int) (int, error) {
	probe, err := boundSocket(unix.AF_INET, &unix.SockaddrInet4{Port: port})
	if err != nil {
		return -1, err
	}
	_ = unix.Close(probe)
	if runtime.GOOS != "linux" {
		return -1, nil
	}
	return boundSocket(unix.AF_UNIX, &unix.SockaddrUnix{Name: fmt.Sprintf("@starcheck-port-%d", port)})
}

func boundSocket(family int, address unix.Sockaddr) (int, error) {
	fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
	if err != nil {
		return -1, err
	}
	unix.CloseOnExec(fd)
	if err := unix.Bind(fd, address); err != nil {
		_ = unix.Close(fd)
		return -1, err
	}
	return fd, nil
}

func (t *portTable) release(ports []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, port := range ports {
		if claim := t.held[port]; claim >= 0 {
			_ = unix.Close(claim)
		}
		delete(t.held, port)
	}
}
