// Package watch tells when someone has changed a project's files, and tells
// those changes from the ones that running its tests makes.
package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

const (
	debounce    = 100 * time.Millisecond // a save is several events, and a checkout many
	maxDebounce = time.Second            // so that a file that keeps changing cannot delay a run
)

// Options names what belongs to the caller, and so is never a change.
type Options struct {
	Paths []string      // real absolute paths of files and directories
	Files []fs.FileInfo // open files, such as standard output
}

// A Watcher follows the files under a root. Events only say where to look. Changes come from
// comparing scans, so a save by renaming needs no special handling. It is for one goroutine, which
// alternates between a run, AfterRun and Wait.
type Watcher struct {
	root   string
	own    Options
	events *fsnotify.Watcher
	add    func(dir string) error
	dirs   map[string]bool // the absolute paths that were added
	files  map[string]file // by path from the root
	built  []change        // by the first run's build, until AfterRun

	stale      pathSet // named by events since the last scan
	links      pathSet // the symbolic links that scans have met
	readBudget int64   // the bytes that the scan may still read
	classifier
}

// New starts to watch the real directory root.
func New(root string, own Options) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, explain(root, err)
	}
	w := &Watcher{root: root, own: own, events: events, add: events.Add, classifier: newClassifier()}
	w.dirs, w.files, w.stale = map[string]bool{}, map[string]file{}, pathSet{}
	if _, err := w.scan(wholeTree()); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close stops watching.
func (w *Watcher) Close() error { return w.events.Close() }

// Wrote says that the caller has just written these files, named from the root.
func (w *Watcher) Wrote(paths ...string) {
	for _, path := range paths {
		if c, ok := w.examine(path); ok {
			w.files[path] = c.now
		}
	}
}

// AfterFirstBuild attributes the changes since New to the build, except those to scripts. The user has
// only just typed the command, so an edit is unlikely.
func (w *Watcher) AfterFirstBuild() error {
	changes, err := w.scan(wholeTree())
	for i := range changes {
		changes[i].byBuild = true
	}
	w.built = append(w.built, changes...)
	return err
}

// AfterRun classifies the changes since the last call. edits call for another run. generated lists the
// files that are now, for the first time, assumed to be written by runs.
func (w *Watcher) AfterRun(ctx context.Context) (edits, generated []string, err error) {
	w.stale = wholeTree() // or else a late event would make the run's own file look like an edit
	changes, err := w.debouncedScan(ctx)
	edits, generated = w.duringRun(append(w.built, changes...))
	w.built = nil
	return edits, generated, err
}

// Wait returns the next files to change, named from the root, or the cause of ctx's end.
func (w *Watcher) Wait(ctx context.Context) ([]string, error) {
	for {
		if _, err := w.nextEvent(ctx, nil); err != nil {
			return nil, err
		}
		changes, err := w.debouncedScan(ctx)
		if edits := w.whileIdle(changes); len(edits) > 0 || err != nil {
			return edits, err
		}
	}
}

// debouncedScan waits for the events to stop, and scans.
func (w *Watcher) debouncedScan(ctx context.Context) ([]change, error) {
	for start := time.Now(); time.Since(start) < maxDebounce; {
		if woken, err := w.nextEvent(ctx, time.After(debounce)); err != nil {
			return nil, err
		} else if !woken {
			break
		}
	}
	defer clear(w.stale)
	return w.scan(w.stale)
}

// nextEvent waits for a file event, and reports whether one came before the time-out.
func (w *Watcher) nextEvent(ctx context.Context, timeout <-chan time.Time) (bool, error) {
	for {
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-timeout:
			return false, nil
		case e := <-w.events.Events:
			if e.Has(fsnotify.Rename) && w.dirs[e.Name] {
				w.unwatch(e.Name)
			}
			path, _ := filepath.Rel(w.root, e.Name)
			if w.stale[cmp.Or(path, ".")] = true; !isTempFile(path) {
				return true, nil
			}
		case err := <-w.events.Errors:
			if errors.Is(err, fsnotify.ErrEventOverflow) {
				w.unwatch(w.root)
				w.stale = wholeTree()
				return true, nil
			}
			return false, explain(w.root, err)
		}
	}
}

// unwatch drops the watches at and below a directory that may have moved, as their events would
// keep the old names. The next scan adds them again.
func (w *Watcher) unwatch(top string) {
	for dir := range w.dirs {
		if fsutil.Within(top, dir) {
			_ = w.events.Remove(dir) // the system may have dropped it
			delete(w.dirs, dir)
		}
	}
}

// explain rewords the errors for inotify's limits, which the kernel reports as a full disk and as too many
// open files.
func explain(dir string, err error) error {
	switch {
	case errors.Is(err, sys.ErrNoSpace):
		return fmt.Errorf("cannot watch %s: no inotify watches are left, and each directory needs one; "+
			"raise fs.inotify.max_user_watches with sysctl", dir)
	case errors.Is(err, sys.ErrTooManyFiles):
		return fmt.Errorf("cannot watch %s: %w; raise `ulimit -n` or, on Linux, "+
			"fs.inotify.max_user_instances with sysctl", dir, err)
	}
	return fmt.Errorf("cannot watch %s: %w", dir, err)
}
