package fsutil

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// removeTries allows for a dying process that still adds a file or two.
	removeTries = 3
	// maxDepth bounds the directories that a removal holds open.
	maxDepth = 8
)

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
		switch err := removeEntry(dir, name); {
		case err == nil:
			return nil
		case !notEmpty(err) || try == removeTries:
			return cmp.Or(first, removalError(path, err))
		}
		first = empty(dir, name, strings.TrimRight(path, "/"))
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

// empty removes all that the directory name in parent holds, and returns the first error. path is for errors.
func empty(parent int, name, path string) error {
	for {
		var r remover
		if err := r.empty(parent, name, path, 0); !r.lifted {
			return err
		}
	}
}

// A remover works from open directories, and moves those below maxDepth up to the top for its next pass.
// So neither the limit on descriptors nor that on a path's length bounds the depth.
type remover struct {
	top    int
	lifted bool
}

func (r *remover) empty(parent int, name, path string, depth int) error {
	dir, err := openToEmpty(parent, name)
	if err != nil {
		return removalError(path, err)
	}
	defer dir.Close()
	fd := int(dir.Fd())
	switch depth {
	case 0:
		r.top = fd
	case maxDepth:
		err := unix.Renameat(parent, name, r.top, rand.Text())
		r.lifted = r.lifted || err == nil
		return removalError(path, err)
	}
	names, err := dir.Readdirnames(-1)
	first := removalError(path, err)
	for _, entry := range names {
		err := removeEntry(fd, entry)
		if notEmpty(err) {
			first = cmp.Or(first, r.empty(fd, entry, path+"/"+entry, depth+1))
			err = removeEntry(fd, entry)
		}
		first = cmp.Or(first, removalError(path+"/"+entry, err))
	}
	return first
}

// openToEmpty opens a directory, and gives its owner every right to it.
func openToEmpty(parent int, name string) (*os.File, error) {
	var stat unix.Stat_t
	if unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && stat.Mode&privateDir != privateDir {
		_ = chmodAt(parent, name, privateDir) // if this matters, what follows says so
	}
	fd, err := openDir(parent, name)
	return os.NewFile(uintptr(fd), name), err
}

func openDir(parent int, name string) (int, error) {
	return unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
}

// removalError names path in err. That something is gone already is no error.
func removalError(path string, err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return &fs.PathError{Op: "remove", Path: path, Err: err}
}
