package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// removeTries allows for a dying process that still adds a file or two.
const removeTries = 3

// RemoveAll removes path and all under it, whatever the modes and however deep.
// It removes links without following them and does not enter mount points. It
// removes what it can and returns the first error. A missing path is no error.
func RemoveAll(path string) error {
	name := strings.TrimRight(path, "/")
	if _, base := filepath.Split(name); base == "" || base == "." || base == ".." {
		return &fs.PathError{Op: "remove", Path: path, Err: unix.EINVAL}
	}
	return removeAllAt(unix.AT_FDCWD, name, path)
}

// removeAllAt is RemoveAll for a name in an open directory. path is for errors.
func removeAllAt(dir int, name, path string) error {
	var first error
	for try := 0; ; try++ {
		err := removeEntry(dir, name)
		switch {
		case err == nil:
			return nil
		case notEmpty(err) && try < removeTries:
			r := remover{above: strings.TrimSuffix(strings.TrimRight(path, "/"), name)}
			r.empty(dir, name)
			first = r.err
		case first != nil:
			return first
		default:
			return &fs.PathError{Op: "remove", Path: path, Err: err}
		}
	}
}

// removeEntry removes a file, a link or an empty directory.
func removeEntry(dir int, name string) error {
	err := unix.Unlinkat(dir, name, 0)
	if errors.Is(err, unix.EISDIR) || errors.Is(err, unix.EPERM) { // Linux, macOS
		if dirErr := unix.Unlinkat(dir, name, unix.AT_REMOVEDIR); !errors.Is(dirErr, unix.ENOTDIR) {
			err = dirErr
		}
	}
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) {
		return nil
	}
	return err
}

func notEmpty(err error) bool {
	return errors.Is(err, unix.ENOTEMPTY) || errors.Is(err, unix.EEXIST)
}

// A remover walks a tree with one open directory and no full paths, so that
// neither the limit on descriptors nor that on a path's length bounds the depth.
type remover struct {
	above  string   // what precedes the first level in errors
	dir    *os.File // that of the last level
	levels []level
	err    error
}

// A level is a directory on the way from the top to the remover's place.
type level struct {
	name    string
	info    fs.FileInfo
	pending []string // its subdirectories that still hold something
}

// empty removes all that the directory name in parent holds.
func (r *remover) empty(parent int, name string) {
	r.descend(parent, name)
	for len(r.levels) > 0 {
		here := &r.levels[len(r.levels)-1]
		if len(here.pending) > 0 {
			name := here.pending[0]
			here.pending = here.pending[1:]
			r.descend(int(r.dir.Fd()), name)
		} else if !r.ascend() {
			r.dir.Close()
			return
		}
	}
}

// descend enters a directory and removes all in it that goes in one step.
func (r *remover) descend(parent int, name string) {
	dir, info, err := openDir(parent, name)
	if errors.Is(err, unix.EACCES) && chmodAt(parent, name, 0o700) == nil {
		dir, info, err = openDir(parent, name)
	}
	if err != nil {
		r.note(name, err)
		return
	}
	if info.Mode()&0o700 != 0o700 {
		_ = dir.Chmod(0o700) // if this matters, a removal below says so
	}
	names, err := dir.Readdirnames(-1)
	r.note(name, err)
	if r.dir != nil {
		r.dir.Close()
	}
	r.dir, r.levels = dir, append(r.levels, level{name: name, info: info})
	here, fd := &r.levels[len(r.levels)-1], int(dir.Fd())
	for _, entry := range names {
		if err := removeEntry(fd, entry); notEmpty(err) {
			here.pending = append(here.pending, entry)
		} else {
			r.note(entry, err)
		}
	}
}

// ascend leaves the current directory and removes it. It reports false at the
// top, and if the way up no longer leads to the directory that it came from.
func (r *remover) ascend() bool {
	last := len(r.levels) - 1
	if last == 0 {
		return false
	}
	name := r.levels[last].name
	r.levels = r.levels[:last]
	parent, info, err := openDir(int(r.dir.Fd()), "..")
	if err != nil {
		r.note(name, err)
		return false
	}
	r.dir.Close()
	r.dir = parent
	if !os.SameFile(info, r.levels[last-1].info) {
		r.note(name, errors.New("moved while it was being removed"))
		return false
	}
	r.note(name, removeEntry(int(parent.Fd()), name))
	return true
}

// note keeps the first error, which is about name in the current directory.
func (r *remover) note(name string, err error) {
	if r.err != nil || err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	var parts []string
	for _, l := range r.levels {
		parts = append(parts, l.name)
	}
	r.err = &fs.PathError{Op: "remove", Path: r.above + strings.Join(append(parts, name), "/"), Err: err}
}

func openDir(parent int, name string) (*os.File, fs.FileInfo, error) {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	dir := os.NewFile(uintptr(fd), name)
	info, err := dir.Stat()
	if err != nil {
		dir.Close()
		return nil, nil, err
	}
	return dir, info, nil
}
