package world

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/starcheck/starcheck/internal/sys"
)

// Ports come from below the range that the system hands to outgoing
// connections, so none is taken by chance before its server binds it.
const (
	firstPort = 11_000
	lastPort  = 32_767
	portTries = 1000
)

// FreePort returns a TCP port that nothing uses, and that no other case gets until this one has ended.
func (w *World) FreePort() (int, error) {
	for range portTries {
		port := firstPort + rand.IntN(lastPort-firstPort+1)
		release, err := sys.ReservePort(port)
		if errors.Is(err, sys.ErrPortInUse) {
			continue
		} else if err != nil {
			return 0, fmt.Errorf("cannot look for a free port: %w", err)
		}
		w.releasePorts = append(w.releasePorts, release)
		return port, nil
	}
	return 0, errors.New("no port is free")
}
