package proc

import "syscall"

// Supervise only calls work: macOS has no subreapers.
func Supervise(work func() int, _ func(string)) int { return work() }

// HasDaemons is always false, as they cannot be seen here.
func HasDaemons() bool { return false }

// AwaitForeground does nothing: with one process, job control works by itself.
func AwaitForeground() {}

func forkCommand(path string, args []string, attr *syscall.ProcAttr) (int, error) {
	return forkExec(path, args, attr)
}

func forgetCommand(int)     {}
func noteLeftover(*session) {}

func acquireWatchdog() bool { return false }
func releaseWatchdog()      {}

type pidMark struct{}

func (*Group) claimDaemons()    {}
func (*Group) dropClaim() int64 { return 0 }
func (*Group) endDaemons() bool { return false }

func (*Group) mayHaveDaemons() bool { return true }
