package supervisor

import (
	"os"
	"os/signal"
	"syscall"
)

// Wait forwards signals to the child until it ends, and sets Status.
func (c *Child) Wait() {
	go c.forward()
	for errno := syscall.EINTR; errno == syscall.EINTR; {
		_, errno = peek(oneChild, uintptr(c.pid), 0)
	}
	c.alive.Lock()
	if _, err := syscall.Wait4(c.pid, &c.Status, syscall.WNOHANG, nil); err != nil {
		c.Status = syscall.WaitStatus(syscall.SIGKILL) // an unknown end must not read as success
	}
}

// LeftNothing reports, after Wait, whether the child exited by itself, with no process left and no crash report.
func (c *Child) LeftNothing() bool {
	var crash syscall.Stat_t
	some, _ := PeekChildren()
	return c.Status.Exited() && !some && syscall.Fstat(c.Crash, &crash) == nil && crash.Size == 0
}

// Kill kills the child, unless Wait has returned.
func (c *Child) Kill() { c.signal(c.pid, syscall.SIGKILL) }

func (c *Child) signal(target int, sig syscall.Signal) {
	c.alive.Lock()
	defer c.alive.Unlock()
	_ = syscall.Kill(target, sig) // it may have ended
}

func (c *Child) forward() {
	received := make(chan os.Signal, 16)
	signal.Notify(received, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGWINCH)
	for _, sig := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTSTP} {
		if !IsIgnored(sig) {
			signal.Notify(received, sig)
		}
	}
	for sig := range received {
		if sig != syscall.SIGTSTP {
			c.signal(c.pid, sig.(syscall.Signal))
			continue
		}
		// A guard and its worker are one process group.
		c.signal(-c.pid, syscall.SIGSTOP)
		Raise(syscall.SIGTSTP)
		c.signal(-c.pid, syscall.SIGCONT)
	}
}
