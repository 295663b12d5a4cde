package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// searchOnly opens a directory that need not be readable.
const searchOnly = unix.O_PATH

func openNoLinks(path string, flag int, perm uint32) (int, error) {
	how := unix.OpenHow{Flags: uint64(flag | unix.O_CLOEXEC), Mode: uint64(perm), Resolve: unix.RESOLVE_NO_SYMLINKS}
	return unix.Openat2(unix.AT_FDCWD, path, &how)
}

// openReal opens path unless it has a link in it. Without openat2, which came in
// Linux 5.6 and which some containers refuse, it can see only one at the end.
func openReal(path string, flag int, perm uint32) (int, error) {
	fd, err := openNoLinks(path, flag, perm)
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
		return unix.Open(path, flag|unix.O_NOFOLLOW|unix.O_CLOEXEC, perm)
	}
	return fd, err
}

// hasNoLinks reports whether the part of path that exists is certainly free of symbolic links.
// The kernel checks that in one call, where a walk takes one for each element.
func hasNoLinks(path string) bool {
	fd, err := openNoLinks(path, unix.O_PATH, 0)
	if err == nil {
		_ = unix.Close(fd)
	}
	return err == nil || errors.Is(err, unix.ENOENT)
}

// chmodAt sets a mode, and does not follow a link. Before Linux 6.6
// fchmodat always follows links, so this goes through a descriptor.
func chmodAt(parent int, name string, bits uint32) error {
	fd, err := unix.Openat(parent, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if err := unix.Chmod(procPath(fd), bits); !errors.Is(err, unix.ENOENT) {
		return err
	}
	return unix.Fchmodat(parent, name, bits, unix.AT_SYMLINK_NOFOLLOW) // there is no /proc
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
