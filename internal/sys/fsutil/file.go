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
	f, info, err := openRegular(path)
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
	f, _, err := openRegular(path)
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

// openRegular opens path for reading, unless it is a special file.
func openRegular(path string) (*os.File, fs.FileInfo, error) {
	if err := refuseSpecial(path); err != nil {
		return nil, nil, err
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	return keepIfRegular(f)
}

// refuseSpecial comes before an open, because opening a FIFO or a device has effects.
func refuseSpecial(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return notRegular("open", path, info.Mode())
	}
	return nil
}

// keepIfRegular looks again after the open, in case of a swap. It closes f if it returns an error.
func keepIfRegular(f *os.File) (*os.File, fs.FileInfo, error) {
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = notRegular("open", f.Name(), info.Mode())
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
