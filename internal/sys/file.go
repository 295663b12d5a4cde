package sys

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// NonBlocking is the flag of os.OpenFile that keeps it from waiting for the other end of a FIFO.
const NonBlocking = unix.O_NONBLOCK

// A LockKind says whether others may hold a file's lock too.
type LockKind int

// The kinds of advisory lock.
const (
	Shared    LockKind = unix.LOCK_SH
	Exclusive LockKind = unix.LOCK_EX
)

// Lock waits for an exclusive lock on f. It does nothing where the file system has no locks.
func Lock(f *os.File) { _ = unix.Flock(int(f.Fd()), unix.LOCK_EX) }

// TryLock locks f, and returns false only if another holder prevents it.
func TryLock(f *os.File, kind LockKind) bool {
	return !errors.Is(unix.Flock(int(f.Fd()), int(kind)|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// Unlock releases f's lock, even if a forked child still shares the descriptor.
func Unlock(f *os.File) { _ = unix.Flock(int(f.Fd()), unix.LOCK_UN) }

// ModeBits returns a file's mode as chmod(1) numbers it. info must come from package os.
func ModeBits(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Mode & 0o7777) }

// CanWrite reports whether this user may write at path.
func CanWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }

// AwaitInput reports whether a read of f would return at once, waiting up to limit for that.
func AwaitInput(f *os.File, limit time.Duration) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(f.Fd()), Events: unix.POLLIN}}, int(limit.Milliseconds()))
	return ready > 0
}

// Rename is os.Rename for a new name that is known to be free, which saves a look at it.
func Rename(from, to string) error { return os.NewSyscallError("rename", unix.Rename(from, to)) }

// HasOtherNames reports whether path is a regular file with more than one hard link.
func HasOtherNames(path string) bool {
	var stat unix.Stat_t
	return unix.Stat(path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG && stat.Nlink > 1
}
