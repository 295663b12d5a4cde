package update

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/digest"
)

const (
	// writers is how many files are written at once. A journaling file system
	// serves concurrent syncs with one flush.
	writers = 32
	// lockTimeout bounds the wait for a process that was stopped while it held a directory.
	lockTimeout = 30 * time.Second
)

var (
	errChanged = errors.New("it changed on disk after it was read")
	errLocked  = errors.New("another process keeps its directory locked")
)

// writeAll writes the files that are not refused, and notes in each how that went.
func writeAll(files []*file) {
	dirs := map[string]*directory{}
	slots := make(chan struct{}, writers)
	var wg sync.WaitGroup
	for _, f := range files {
		if f.refusal != "" {
			continue
		}
		path := filepath.Dir(f.path)
		if dirs[path] == nil {
			dirs[path] = &directory{path: path, timeout: lockTimeout}
		}
		dir := dirs[path]
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			if err := f.write(dir); errors.Is(err, errChanged) {
				f.refusal = err.Error()
			} else if err != nil {
				f.refusal = cannotWrite(err)
			}
		})
	}
	wg.Wait()
}

// write syncs the new content first, so that the lock covers only a last comparison and the rename.
func (f *file) write(dir *directory) error {
	if stale, err := f.isStale(); !stale {
		return err
	}
	staged, err := fsutil.Stage(f.path, f.value.New)
	if err != nil {
		return err
	}
	defer staged.Close()
	return dir.locked(func() error {
		stale, err := f.isStale()
		if stale {
			err = staged.Commit()
			f.written = err == nil
		}
		return err
	})
}

// isStale reports whether the file has yet to be written. It returns errChanged if it is not as its cases saw it.
func (f *file) isStale() (bool, error) {
	var now digest.Sum
	text, err := fsutil.ReadFile(f.path, int64(max(len(f.value.New), len(f.value.Old))))
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, fsutil.ErrTooLarge):
		return false, errChanged
	case err != nil:
		return false, err
	case text == f.value.New:
		return false, nil
	default:
		now = digest.Of(text)
	}
	if slices.ContainsFunc(f.entries, func(e entry) bool { return e.old != now }) {
		return false, errChanged
	}
	return true, nil
}

// A directory is locked against other updates, in this process and in others.
type directory struct {
	path    string
	timeout time.Duration // 0 once a wait has run out, so that no other file waits
	mu      sync.Mutex
}

func (d *directory) locked(do func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	dir, err := os.Open(d.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if !fsutil.LockWithin(dir, d.timeout) {
		d.timeout = 0
		return errLocked
	}
	return do()
}
