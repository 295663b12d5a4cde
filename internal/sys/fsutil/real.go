package fsutil

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// The functions here change files at real paths, as [Resolve] gives them. They work from a
// descriptor of the directory and follow no link, so one that a program makes after the
// sandbox has checked the path cannot lead them elsewhere.

// inParent calls do with the directory that holds path, and path's name in it.
func inParent(op, path string, do func(dir int, name string) error) error {
	dir, err := openReal(filepath.Dir(path), searchOnly|unix.O_DIRECTORY, 0)
	if err == nil {
		err = do(dir, filepath.Base(path))
		_ = unix.Close(dir)
	}
	if errno, ok := err.(syscall.Errno); ok { //nolint:errorlint // any other error names its path already
		return &fs.PathError{Op: op, Path: path, Err: errno}
	}
	return err
}

// Chmod sets a mode that is numbered as for chmod(1).
func Chmod(path string, bits uint32) error {
	return inParent("chmod", path, func(dir int, name string) error { return chmodAt(dir, name, bits) })
}

// Symlink makes path a link to target.
func Symlink(target, path string) error {
	return inParent("symlink", path, func(dir int, name string) error { return unix.Symlinkat(target, dir, name) })
}

// Rename moves a file or a directory.
func Rename(from, to string) error {
	return inParent("rename", from, func(fromDir int, fromName string) error {
		return inParent("rename to", to, func(dir int, name string) error {
			return unix.Renameat(fromDir, fromName, dir, name)
		})
	})
}

// Remove is [RemoveAll] for a real path.
func Remove(path string) error {
	err := inParent("remove", path, func(dir int, name string) error { return removeAllAt(dir, name, path) })
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) {
		return nil
	}
	return err
}

// MkdirAll is os.MkdirAll for a real path, except that the umask does not apply.
func MkdirAll(path string, perm fs.FileMode) error {
	mkdir := func(dir int, name string) error {
		made := unix.Mkdirat(dir, name, uint32(perm))
		var stat unix.Stat_t
		switch err := unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW); {
		case err != nil:
			return cmp.Or(made, err)
		case stat.Mode&unix.S_IFMT != unix.S_IFDIR:
			return unix.ENOTDIR
		case made == nil && fs.FileMode(stat.Mode).Perm() != perm:
			return chmodAt(dir, name, uint32(perm|fs.FileMode(stat.Mode&unix.S_ISGID)))
		}
		return nil
	}
	return withParents(path, perm, func() error { return inParent("mkdir", path, mkdir) })
}

// withParents calls create, and again after making the directories above path if it missed them.
func withParents(path string, perm fs.FileMode, create func() error) error {
	if err := create(); !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR) {
		return err
	}
	if parent := filepath.Dir(path); parent != path {
		if err := MkdirAll(parent, perm); err != nil {
			return err
		}
	}
	return create()
}

// WriteFileAll is [WriteFile] that makes the directories above the file.
func WriteFileAll(path string, data string, perm fs.FileMode) error {
	return withParents(path, 0o755, func() error { return WriteFile(path, data, perm) })
}

// WriteFile writes a regular file in place. A new file gets perm, whatever the umask. An existing one
// keeps its mode and gains the executable bits of perm. The file can be run as soon as WriteFile returns.
func WriteFile(path string, data string, perm fs.FileMode) error {
	write := func(flag int, wanted func(mode fs.FileMode) fs.FileMode) error {
		return writeLocked(path, flag, perm, func(f *os.File, mode fs.FileMode) error {
			if _, err := f.WriteString(data); err != nil || wanted(mode) == mode {
				return err
			}
			return f.Chmod(wanted(mode))
		})
	}
	if err := write(os.O_EXCL, func(fs.FileMode) fs.FileMode { return perm }); !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := refuseSpecial(path); err != nil {
		return err
	}
	return write(os.O_TRUNC|unix.O_NONBLOCK|unix.O_NOCTTY, func(mode fs.FileMode) fs.FileMode {
		if perm&^mode&0o100 != 0 {
			return mode | perm&0o111
		}
		return mode
	})
}

// writeLocked lets fill write a file while no process can be forked. A child
// would hold the descriptor until its exec, and running the file in that time
// fails with "text file busy".
func writeLocked(path string, flag int, perm fs.FileMode, fill func(*os.File, fs.FileMode) error) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := openReal(path, os.O_WRONLY|os.O_CREATE|flag, uint32(perm))
	if err != nil {
		return &fs.PathError{Op: "open", Path: path, Err: err}
	}
	f, info, err := keepIfRegular(os.NewFile(uintptr(fd), path))
	if err != nil {
		return err
	}
	return cmp.Or(fill(f, info.Mode()), f.Close())
}
