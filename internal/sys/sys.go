// Package sys gives portable names to the system's signals, errors and small services.
// Only it and the packages below it make system calls, so a port to another system changes nothing else.
package sys

import (
	"errors"
	"io/fs"
	"syscall"
)

// A Signal is a signal's number. It implements os.Signal.
type Signal = syscall.Signal

// The signals that starcheck sends or handles.
const (
	Hangup     = syscall.SIGHUP
	Interrupt  = syscall.SIGINT
	Quit       = syscall.SIGQUIT
	Terminate  = syscall.SIGTERM
	BrokenPipe = syscall.SIGPIPE
	Suspend    = syscall.SIGTSTP
	Resize     = syscall.SIGWINCH
)

// Errors to test for with errors.Is.
const (
	ErrNoEntry      = syscall.ENOENT
	ErrNotDir       = syscall.ENOTDIR
	ErrBrokenPipe   = syscall.EPIPE
	ErrNoSpace      = syscall.ENOSPC
	ErrTooManyFiles = syscall.EMFILE
	ErrPortInUse    = syscall.EADDRINUSE
)

// IsMissing reports whether err says that nothing is at a path, which includes a path below a file.
func IsMissing(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrNotDir) }
