package fsutil

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A snapshot keeps small files in memory, up to a total, so that restoring one needs no read.
const (
	maxHeldFile  = 64 << 10
	maxHeldTotal = 32 << 20
)

// A Snapshot lists a directory that no longer changes, to make many copies of it. In each copy,
// one path is replaced by another of the same length, which leaves binary files sound.
// It is safe for concurrent use.
type Snapshot struct {
	dir, path string
	entries   []snapshotEntry // each directory before what it holds
	held      int
}

type snapshotEntry struct {
	name     string // from dir, with a leading slash
	mode     fs.FileMode
	modified time.Time
	size     int64
	link     string  // a symbolic link's target
	sameAs   string  // an earlier name of the same file
	content  []byte  // nil unless it is held
	patches  []patch // where the path occurs in the file
}

// TakeSnapshot lists dir, and finds where path occurs in its files. Sockets and devices are left out.
// What its owner cannot read is made readable, though not in the copies.
func TakeSnapshot(ctx context.Context, dir, path string) (*Snapshot, error) {
	s := &Snapshot{dir: dir, path: path}
	firstNames := map[uint64]string{} // by inode, for files with several
	err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err = cmp.Or(err, ctx.Err()); err != nil || name == dir {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		e := snapshotEntry{name: name[len(dir):], mode: info.Mode(), modified: info.ModTime(), size: info.Size()}
		if need := map[fs.FileMode]fs.FileMode{0: 0o400, fs.ModeDir: 0o500}[e.mode.Type()]; e.mode&need != need {
			_ = os.Chmod(name, e.mode|need) // if this matters, the reading says so
		}
		switch stat := info.Sys().(*syscall.Stat_t); info.Mode().Type() {
		case fs.ModeDir, fs.ModeNamedPipe:
		case fs.ModeSymlink:
			e.link, err = os.Readlink(name)
		case 0:
			if e.sameAs = firstNames[stat.Ino]; e.sameAs == "" {
				err = s.scan(name, &e)
			}
			if e.sameAs == "" && stat.Nlink > 1 {
				firstNames[stat.Ino] = e.name
			}
		default:
			return nil
		}
		s.entries = append(s.entries, e)
		return err
	})
	return s, err
}

// scan reads a file for the places of the path, and holds it if it is small.
func (s *Snapshot) scan(name string, e *snapshotEntry) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	if e.patches, err = findPath(f, e.size, s.path); errors.Is(err, errPathInLog) {
		return fmt.Errorf("%s %w", e.name[1:], err)
	}
	if err == nil && e.size <= maxHeldFile && s.held < maxHeldTotal {
		e.content, err = io.ReadAll(f)
		s.held += len(e.content)
	}
	return err
}

// Restore copies the snapshot into dir, with modes, links and times, replacing what has the same
// name there. path takes the place of the snapshot's own. If the snapshot began as a copy of
// bases, and so did dir, only what it changed is changed in dir.
func (s *Snapshot) Restore(ctx context.Context, dir, path string, bases ...*Snapshot) error {
	if len(path) != len(s.path) {
		return fmt.Errorf("%s and %s differ in length", s.path, path)
	}
	changed, removed := s.since(bases)
	for _, name := range removed {
		// What a link in its path leads to is not dir's to remove.
		if parent, _ := filepath.EvalSymlinks(filepath.Dir(dir + name)); parent == filepath.Dir(dir+name) {
			if err := RemoveAll(dir + name); err != nil {
				return err
			}
		}
	}
	for _, e := range changed {
		err := cmp.Or(ctx.Err(), s.restore(ctx, e, dir, path))
		if errors.Is(err, fs.ErrExist) {
			if info, _ := os.Lstat(dir + e.name); e.mode.IsDir() && info != nil && info.IsDir() {
				err = os.Chmod(dir+e.name, 0o700)
			} else if err = RemoveAll(dir + e.name); err == nil {
				err = s.restore(ctx, e, dir, path)
			}
		}
		if err != nil {
			return err
		}
	}
	// Filling a directory changes its time, and its own mode may forbid that.
	for _, e := range slices.Backward(changed) {
		if e.mode.IsDir() || e.mode.Type() == fs.ModeNamedPipe {
			if err := cmp.Or(os.Chmod(dir+e.name, e.mode), os.Chtimes(dir+e.name, e.modified, e.modified)); err != nil {
				return err
			}
		}
	}
	return nil
}

// since returns the entries that differ from those of bases, with the directories above them, and
// the names that only bases have.
func (s *Snapshot) since(bases []*Snapshot) (changed []snapshotEntry, removed []string) {
	if len(bases) == 0 {
		return s.entries, nil
	}
	before := map[string]snapshotEntry{}
	for _, base := range bases {
		for _, e := range base.entries {
			e.link = strings.ReplaceAll(e.link, base.path, s.path)
			before[e.name] = e
		}
	}
	needed := map[string]bool{}
	for _, e := range slices.Backward(s.entries) {
		old, had := before[e.name]
		delete(before, e.name)
		isSame := had && old.mode == e.mode && old.link == e.link &&
			(!e.mode.IsRegular() || old.size == e.size && old.modified.Equal(e.modified))
		if !isSame || needed[e.name] {
			changed, needed[filepath.Dir(e.name)], needed[e.sameAs] = append(changed, e), true, true
		}
	}
	slices.Reverse(changed)
	return changed, slices.Collect(maps.Keys(before))
}

// restore makes one entry, and fails with fs.ErrExist if the name is taken.
func (s *Snapshot) restore(ctx context.Context, e snapshotEntry, dir, path string) error {
	name := dir + e.name
	switch {
	case e.mode.IsDir():
		if err := os.Mkdir(name, 0o700); err != nil {
			return err
		}
		return os.Chmod(name, 0o700) // whatever the umask
	case e.mode.Type() == fs.ModeNamedPipe:
		return unix.Mkfifo(name, 0o600)
	case e.link != "":
		return os.Symlink(strings.ReplaceAll(e.link, s.path, path), name)
	case e.sameAs != "":
		return os.Link(dir+e.sameAs, name)
	}
	if err := s.restoreFile(ctx, e, name, path); err != nil {
		return err
	}
	return os.Chtimes(name, e.modified, e.modified)
}

func (s *Snapshot) restoreFile(ctx context.Context, e snapshotEntry, name, path string) error {
	// A child that is forked meanwhile would keep the file open, so that a program could not be executed.
	if e.mode&0o111 != 0 {
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	fd, err := unix.Open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return &fs.PathError{Op: "open", Path: name, Err: err}
	}
	f := os.NewFile(uintptr(fd), name)
	if e.content != nil {
		_, err = f.Write(e.content)
	} else if e.size > 0 {
		err = copyFrom(ctx, f, s.dir+e.name, e.size)
	}
	for _, p := range e.patches {
		if err == nil {
			_, err = f.WriteAt([]byte(path[p.from:p.to]), p.at)
		}
	}
	return cmp.Or(err, f.Chmod(e.mode), f.Close())
}

// copyFrom fills f from a file of the given size.
func copyFrom(ctx context.Context, f *os.File, name string, size int64) error {
	source, err := os.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	return copyContent(ctx, f, source, size)
}
