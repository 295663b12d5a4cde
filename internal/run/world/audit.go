package world

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// An Auditor stands between a script and its commands' output. It must be safe for concurrent use.
type Auditor interface {
	// Output may change the streams of a command that w's script is about to get. The function
	// that it returns, unless nil, is called with the name of each field of the result that is read.
	Output(w *World, done *event.Command) (onRead func(field string))
}

// AuditedBy returns a view of h whose worlds have an auditor.
func (h *Host) AuditedBy(a Auditor) *Host {
	view := *h
	view.auditor = a
	return &view
}

// Auditor is nil outside an audit.
func (w *World) Auditor() Auditor { return w.host.auditor }

// Confined returns a view of h whose cases' programs are confined, and may write in dir too.
func (h *Host) Confined(dir string) (*Host, error) {
	view := *h
	view.settings.Confine = true
	if err := view.confine(); err != nil {
		return nil, err
	}
	paths, err := view.writable()
	paths = append(paths, dir)
	view.writable = func() ([]string, error) { return paths, nil }
	return &view, err
}

// SharedDir makes a directory beside $BIN, which lasts until Close.
func (h *Host) SharedDir(name string) (string, error) {
	dir := filepath.Join(h.dirs.top, name)
	if _, err := fsutil.MakePrivateDir(dir); err != nil {
		return "", fmt.Errorf("cannot make a temporary directory: %w", err)
	}
	return dir, nil
}

// DirNames returns the names, beside $BIN, of the directories of w and of the fixtures that it has got.
func (w *World) DirNames() []string {
	names := []string{filepath.Base(string(w.dirs))}
	for _, f := range w.fixtures {
		names = append(names, f.world.DirNames()...)
	}
	return names
}

// InFixture reports whether w is a fixture's world, or a round of one.
func (w *World) InFixture() bool { return w.owner().fixture != nil }

// CapTimeout lowers the time limit of a case or a fixture to limit, if it is higher.
func (w *World) CapTimeout(limit time.Duration) {
	if w.parent == nil && !w.ending && w.clock.limit > limit {
		w.clock.setLimit(limit)
	}
}

// HasJustMismatched reports whether the latest value that the case compared has failed it.
func (w *World) HasJustMismatched() bool {
	return len(w.values) > 0 && w.values[len(w.values)-1].Mismatch != nil
}

// BlamesConfinement reports whether f shows signs of a write that confinement denied.
func BlamesConfinement(f event.Failure) bool {
	return slices.Contains(f.Notes, phrase.Hint(confinementHint))
}
