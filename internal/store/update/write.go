package update

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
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
func writeAll(files []*file, values map[digest.Sum]string) {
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
			if err := f.write(dir, values[f.entries[0].new]); errors.Is(err, errChanged) {
				f.refusal = err.Error()
			} else if err != nil {
				f.refusal = cannotWrite(err)
			}
		})
	}
	wg.Wait()
}

// write syncs the new content first, so that the lock covers only a last comparison and the rename.
func (f *file) write(dir *directory, value string) error {
	if needed, err := f.needs(value); !needed {
		return err
	}
	staged, err := fsutil.Stage(f.path, value)
	if err != nil {
		return err
	}
	defer staged.Close()
	return dir.locked(func() error {
		needed, err := f.needs(value)
		if needed {
			err = staged.Commit()
			f.written = err == nil
		}
		return err
	})
}

// needs reports whether value has yet to be written. It returns errChanged if the file is not as its cases saw it.
func (f *file) needs(value string) (bool, error) {
	var now digest.Sum
	text, err := fsutil.ReadFile(f.path, int64(max(len(value), f.entries[0].oldSize)))
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, fsutil.ErrTooLarge):
		return false, errChanged
	case err != nil:
		return false, err
	case text == value:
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
	timeout time.Duration

	mu       sync.Mutex
	timedOut bool // the wait ran out once, so no other file waits
}

func (d *directory) locked(do func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	dir, err := os.Open(d.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	deadline := time.Now().Add(d.timeout)
	// Any other error means that the file system has no such locks, as on NFS.
	for errors.Is(syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		if d.timedOut = d.timedOut || time.Now().After(deadline); d.timedOut {
			return errLocked
		}
		time.Sleep(time.Millisecond)
	}
	return do()
}
