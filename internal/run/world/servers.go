package world

import (
	"slices"
	"sync"

	"github.com/starcheck/starcheck/event"
)

// A Server is a stand-in that runs inside starcheck for a world's programs.
type Server interface {
	// Close stops it. An error fails the case, whatever failure that expects.
	Close() error
	// Notes say what it has seen, for a failure. Any goroutine may ask, before Close or after.
	Notes() []event.Note
}

// A serverTable holds the servers of a run's live worlds.
type serverTable struct {
	mu      sync.Mutex
	byWorld map[*World][]Server
}

// AddServer has End close s, after the deferred work and the case's processes, which may still use it.
// Its notes go on a failure of w, and of every case that has w as a fixture.
func (w *World) AddServer(s Server) {
	t := &w.host.ports.servers
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byWorld == nil {
		t.byWorld = map[*World][]Server{}
	}
	t.byWorld[w] = append(t.byWorld[w], s)
}

// servers returns those of w and of its fixtures.
func (w *World) servers() []Server {
	t := &w.host.ports.servers
	t.mu.Lock()
	defer t.mu.Unlock()
	servers := slices.Clone(t.byWorld[w])
	seen := map[*fixture]bool{}
	var visit func(*World)
	visit = func(user *World) {
		for _, f := range user.fixtures {
			if !seen[f] {
				seen[f], servers = true, append(servers, t.byWorld[f.world]...)
				visit(f.world)
			}
		}
	}
	visit(w)
	return servers
}

// closeServers closes w's own servers.
func (w *World) closeServers() (errs []error) {
	t := &w.host.ports.servers
	t.mu.Lock()
	own := t.byWorld[w]
	delete(t.byWorld, w)
	t.mu.Unlock()
	for _, s := range own {
		errs = append(errs, s.Close())
	}
	return errs
}

// addServerNotes adds to the first failure, which is the one that a fixture or a round passes on.
func addServerNotes(failures []event.Failure, servers []Server) {
	if len(failures) == 0 {
		return
	}
	for _, s := range servers {
		failures[0].Notes = slices.Concat(failures[0].Notes, s.Notes())
	}
}
