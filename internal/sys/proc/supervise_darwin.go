package proc

import "syscall"

// Supervise only calls work: macOS has no subreapers.
func Supervise(work func() int, _ func(string)) int { return work() }

// HasStrays is always false, as they cannot be seen here.
func HasStrays() bool { return false }

// AwaitForeground does nothing: with one process, job control works by itself.
func AwaitForeground() {}

func forkCommand(path string, args []string, attr *syscall.ProcAttr) (int, error) {
	return forkExec(path, args, attr)
}

func forgetCommand(int)     {}
func noteLeftover(*session) {}

func hireJanitor() bool { return false }
func dismissJanitor()   {}

type birthMark struct{}

func (*Group) claimStrays()     {}
func (*Group) dropClaim() int64 { return 0 }
func (*Group) endStrays() bool  { return false }
