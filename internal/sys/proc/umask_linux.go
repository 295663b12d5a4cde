package proc

import (
	"bytes"
	"os"

	"golang.org/x/sys/unix"
)

// noteHostUmask reads the umask from /proc, as the system call can only swap it.
func noteHostUmask(string) {
	status, _ := os.ReadFile("/proc/self/status") // if it is unknown, each command has its own set
	usualUmask.Store(bytes.Contains(status, []byte("\nUmask:\t0022\n")))
}

// setThreadUmask gives the calling thread a umask of its own, and reports whether it could.
func setThreadUmask() bool {
	if unix.Unshare(unix.CLONE_FS) != nil {
		return false
	}
	unix.Umask(commandUmask)
	return true
}
