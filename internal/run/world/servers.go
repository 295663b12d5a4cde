package world

import (
	"slices"

	"github.com/starcheck/starcheck/event"
)

// A Server is a stand-in that runs inside starcheck for a world's programs.
type Server interface {
	// Close stops it. An error fails the case, whatever failure that expects.
	Close() error
	// Notes say what it has seen, for a failure. Any goroutine may ask, before Close or after.
	Notes() []event.Note
}

// AddServer has End close s, after the deferred work and the case's processes, which may still use it.
// Its notes go on a failure of w, and of every case that has w as a fixture.
func (w *World) AddServer(s Server) { w.ownServers = append(w.ownServers, s) }

// servers returns those of w and of its fixtures.
func (w *World) servers() []Server {
	users := []*World{w}
	var servers []Server
	for i := 0; i < len(users); i++ {
		servers = append(servers, users[i].ownServers...)
		for _, f := range users[i].fixtures {
			if !slices.Contains(users, f.world) {
				users = append(users, f.world)
			}
		}
	}
	return servers
}

// closeServers closes w's own servers.
func (w *World) closeServers() (errs []error) {
	for _, s := range w.ownServers {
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
