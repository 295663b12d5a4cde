package world

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/starcheck/starcheck/internal/sys"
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
	held map[int]func() // by port, what releases it
}

// FreePort returns a TCP port that nothing uses, and that no other case gets until this one has ended.
func (w *World) FreePort() (int, error) {
	t := w.host.ports
	t.mu.Lock()
	defer t.mu.Unlock()
	for range portTries {
		port := firstPort + rand.IntN(lastPort-firstPort+1)
		if _, taken := t.held[port]; taken {
			continue
		}
		release, err := sys.ReservePort(port)
		if errors.Is(err, sys.ErrPortInUse) {
			continue
		} else if err != nil {
			return 0, fmt.Errorf("cannot look for a free port: %w", err)
		}
		t.held[port], w.ports = release, append(w.ports, port)
		return port, nil
	}
	return 0, errors.New("no port is free")
}

func (t *portTable) release(ports []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, port := range ports {
		if release := t.held[port]; release != nil {
			release()
		}
		delete(t.held, port)
	}
}
