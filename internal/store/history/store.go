// Package history records runs, and answers questions about them.
// docs/history.md describes the stored format.
//
// What is on disk is not trusted. Damaged lines are passed over, values are
// checked against their digests, and no path in it leads a write out of the project.
package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

const (
	version      = 1
	formatPrefix = "starcheck history "

	formatFile  = "format"
	latestFile  = "latest.tsv"
	runsDir     = "runs"
	keptDir     = "kept"
	rejectedDir = "rejected"

	eventsFile   = "events.jsonl"
	verdictsFile = "verdicts.tsv"
	valuesDir    = "values"
	tempSuffix   = ".new"

	useOtherDir = "set STARCHECK_DIR to another directory"

	// maxFile bounds what is read into memory.
	maxFile = 1 << 30
	// lockTimeout bounds the wait for a process that was stopped while it held the lock.
	lockTimeout = 10 * time.Second
)

// A Store is one project's history. It need not exist yet. Any number of
// goroutines and processes may use it at once.
type Store struct {
	root, dir string
	maxRuns   int
	maxBytes  int64
}

// Open returns the history of the project at the real path root. It is in dir,
// or if that is empty, in .starcheck under the root. Open writes nothing.
func Open(root, dir string) (*Store, error) {
	if dir == "" {
		dir = filepath.Join(root, ".starcheck")
		if info, err := os.Lstat(dir); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, fmt.Errorf("%s is a link; set STARCHECK_DIR to keep the history elsewhere", dir)
		}
	}
	s := &Store{root: root, dir: dir, maxRuns: 50, maxBytes: 500 << 20}
	if _, err := s.checkFormat(); err != nil {
		return nil, err
	}
	return s, nil
}

// Root is the project's root.
func (s *Store) Root() string { return s.root }

func (s *Store) path(parts ...string) string { return filepath.Join(s.dir, filepath.Join(parts...)) }

// checkFormat refuses a history that this release does not understand.
func (s *Store) checkFormat() (exists bool, err error) {
	text, err := fsutil.ReadFile(s.path(formatFile), 4096)
	if errors.Is(err, fs.ErrNotExist) || err == nil && text == "" {
		return false, nil
	} else if err != nil {
		return false, err
	}
	line, _, _ := strings.Cut(text, "\n")
	number, ours := strings.CutPrefix(strings.TrimSpace(line), formatPrefix)
	switch n, err := strconv.Atoi(number); {
	case !ours || err != nil || n < 1:
		return false, fmt.Errorf("%s does not name a format of starcheck's history; %s", s.path(formatFile),
			useOtherDir)
	case n > version:
		return false, fmt.Errorf("the history in %s has format %d, which is newer than this starcheck's %d; "+
			"upgrade, or %s", s.dir, n, version, useOtherDir)
	}
	return true, nil
}

// change creates the history if need be, locks it and calls do. Every write goes through
// dir, which no link can lead out of.
func (s *Store) change(do func(dir *os.Root) error) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	dir, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	lock, err := dir.Open(".")
	if err != nil {
		return err
	}
	defer unlock(lock)
	if !fsutil.LockWithin(lock, lockTimeout) {
		return fmt.Errorf("another process keeps %s locked", s.dir)
	}
	exists, err := s.checkFormat()
	if err == nil && !exists {
		err = s.create(dir, lock)
	}
	if err != nil {
		return err
	}
	return do(dir)
}

// unlock closes f. Closing alone would leave the lock with a child that has forked and not yet started.
func unlock(f *os.File) {
	sys.Unlock(f)
	f.Close()
}

// create starts a history. A directory that holds other files keeps its mode, and is not hidden from git.
func (s *Store) create(dir *os.Root, listing *os.File) error {
	names, err := listing.Readdirnames(-1)
	if err != nil {
		return err
	}
	if !slices.Contains(names, formatFile) { // an empty one is left by a full disk
		for _, name := range []string{latestFile, latestFile + tempSuffix, runsDir, keptDir, rejectedDir} {
			if slices.Contains(names, name) {
				return fmt.Errorf("%s is not part of a history; %s", s.path(name), useOtherDir)
			}
		}
	}
	if !slices.ContainsFunc(names, func(name string) bool { return name != formatFile && name != ".gitignore" }) {
		_ = listing.Chmod(0o700) // only its owner may
		if info, err := dir.Lstat(".gitignore"); err != nil || info.Size() == 0 {
			if err := write(dir, ".gitignore", os.O_TRUNC, "*\n"); err != nil {
				return err
			}
		}
	}
	return write(dir, formatFile, os.O_TRUNC, formatPrefix+strconv.Itoa(version)+"\n")
}

// write writes a file of the history. It does not block if name is a pipe.
func write(dir *os.Root, name string, flag int, data string) error {
	f, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|sys.NonBlocking|flag, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(data)
	return errors.Join(err, f.Close())
}

// replace writes a file so that no reader sees a part of it.
func replace(dir *os.Root, name string, flag int, data string) error {
	if err := write(dir, name+tempSuffix, os.O_TRUNC|flag, data); err != nil {
		_ = dir.Remove(name + tempSuffix)
		return err
	}
	return dir.Rename(name+tempSuffix, name)
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func isDigest(name string) bool {
	return len(name) == 64 && strings.Trim(name, "0123456789abcdef") == ""
}
