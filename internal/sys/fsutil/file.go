// Package fsutil holds the file operations that must not hang on a special file,
// follow a link by mistake or leave half a file behind.
package fsutil

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"syscall"
)

// ErrTooLarge is wrapped by the error for input that is past a size limit.
var ErrTooLarge = errors.New("too large")

// ReadFile returns the content of a regular file of at most limit bytes, following links.
func ReadFile(path string, limit int64) (string, error) {
	f, info, err := openRegular(path, os.O_RDONLY, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if info.Size() > limit {
		return "", tooLarge(path, limit)
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	// The size is only a hint: the file may grow, and those in /proc claim to be empty.
	buf := make([]byte, min(max(info.Size(), 512), 64<<10))
	n, err := io.CopyBuffer(&text, io.LimitReader(f, min(limit, math.MaxInt64-1)+1), buf)
	switch {
	case n > limit:
		return "", tooLarge(path, limit)
	case err != nil:
		return "", err
	}
	return text.String(), nil
}

// Open opens a regular file for reading, following links.
func Open(path string) (*os.File, error) {
	f, _, err := openRegular(path, os.O_RDONLY, 0)
	return f, err
}

// ReadHead returns up to n bytes from the start of a regular file.
func ReadHead(path string, n int64) (string, error) {
	f, err := Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	head, err := io.ReadAll(io.LimitReader(f, n))
	return string(head), err
}

func tooLarge(path string, limit int64) error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit > 0 && limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("%w: the limit is %s", ErrTooLarge, size)}
}

// WriteFile writes a regular file in place, following links. A new file gets
// perm less the umask. An existing one keeps its mode and gains the executable
// bits of perm. The file can be run as soon as WriteFile returns.
func WriteFile(path string, data string, perm fs.FileMode) error {
	return writeLocked(path, os.O_TRUNC, perm, func(f *os.File, mode fs.FileMode) error {
		if _, err := f.WriteString(data); err != nil {
			return err
		}
		if perm&^mode&0o100 != 0 {
			return f.Chmod(mode | perm&0o111)
		}
		return nil
	})
}

// writeLocked lets fill write a file while no process can be forked. A child
// would hold the descriptor until its exec, and running the file in that time
// fails with "text file busy".
func writeLocked(path string, flag int, perm fs.FileMode, fill func(*os.File, fs.FileMode) error) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	f, info, err := openRegular(path, os.O_WRONLY|os.O_CREATE|flag, perm)
	if err != nil {
		return err
	}
	if err := fill(f, info.Mode()); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}

// openRegular opens path unless it is a special file. It looks first, because
// opening a FIFO or a device has effects, and again after, in case of a swap.
func openRegular(path string, flag int, perm fs.FileMode) (*os.File, fs.FileInfo, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, nil, notRegular("open", path, info.Mode())
	}
	f, err := os.OpenFile(path, flag|syscall.O_NONBLOCK|syscall.O_NOCTTY, perm)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = notRegular("open", path, info.Mode())
	}
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

func notRegular(op, path string, mode fs.FileMode) error {
	kind := "a special file"
	switch {
	case mode.IsDir():
		return &fs.PathError{Op: op, Path: path, Err: syscall.EISDIR}
	case mode&fs.ModeNamedPipe != 0:
		kind = "a FIFO"
	case mode&fs.ModeSocket != 0:
		kind = "a socket"
	case mode&fs.ModeDevice != 0:
		kind = "a device"
	}
	return &fs.PathError{Op: op, Path: path, Err: fmt.Errorf("is %s, not a regular file", kind)}
}
