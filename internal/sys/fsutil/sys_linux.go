package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// hasNoLinks reports whether the part of path that exists is certainly free of symbolic links.
// The kernel checks that in one call, where a walk takes one for each element.
func hasNoLinks(path string) bool {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if err == nil {
		_ = unix.Close(fd)
	}
	return err == nil || errors.Is(err, unix.ENOENT)
}

// unlockDir gives a directory mode 0700, and refuses a link. Before Linux 6.6
// fchmodat always follows links, so this goes through a descriptor.
func unlockDir(parent int, name string) error {
	fd, err := unix.Openat(parent, name, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Chmod(procPath(fd), 0o700)
}

// createUnnamed opens a file in dir that vanishes with the process unless
// linkUnnamed names it. It returns nil where that cannot be done.
func createUnnamed(dir string, perm fs.FileMode) *os.File {
	f, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, perm)
	if err != nil {
		return nil
	}
	if _, err := os.Lstat(procPath(int(f.Fd()))); err != nil {
		f.Close()
		return nil
	}
	return f
}

func linkUnnamed(f *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, procPath(int(f.Fd())), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

func procPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }
