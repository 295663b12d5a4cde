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

// spawnWithUmask forks from a thread that has stopped sharing the host's umask.
func spawnWithUmask(s Spec, stdio [3]int) (started *session, err error) {
	onThread := onSpareThread
	if s.Confine != nil {
		onThread = s.Confine.do
	}
	err = onThread(func() (err error) {
		if unix.Unshare(unix.CLONE_FS) != nil {
			return errSharedUmask
		}
		unix.Umask(commandUmask)
		started, err = spawn(&s, stdio)
		return err
	})
	return started, err
}
