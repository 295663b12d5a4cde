package supervisor

import (
	"os"
	"runtime"
	"strconv"
	"sync"
	"syscall"
)

const (
	// Self is the program's own image.
	Self = "/proc/self/exe"
	// RoleVariable holds a role, the pid that gave it, and the descriptors of the run's [Files].
	RoleVariable = "STARCHECK_INTERNAL_ROLE"
	// WatchdogVariable marks the image that a watchdog executes. It holds the host's pid, and when the watchdog started.
	WatchdogVariable = "STARCHECK_INTERNAL_WATCHDOG"
)

// The roles of the program's processes, besides the supervisor that the user started.
const (
	AsWorker  = "worker"  // does the work
	AsGuard   = "guard"   // a second supervisor, for when the first has children of its own
	AsCleaner = "cleaner" // what a worker becomes when its supervisor has died
)

// Files are the descriptors of the files in memory that the processes of one run share.
type Files struct {
	Journal int
	Crash   int // the worker's descriptor 2, where the Go runtime writes a crash report
}

// Environ is the environment that gives a role to a child, or to this process's next image.
func (f Files) Environ(role string) []string {
	for _, number := range []int{os.Getpid(), f.Journal, f.Crash} {
		role += " " + strconv.Itoa(number)
	}
	return append(os.Environ(), RoleVariable+"="+role)
}

// A Child is the next process of a run.
type Child struct {
	Files
	Role   string
	Status syscall.WaitStatus // how it ended

	pid   int
	alive sync.Mutex // held while signalling the child, and never released once it is to be reaped
}

// Early is the child that ran and ended during initialization, or nil.
var Early *Child

// StartFirst starts the child of the process that the user started. It returns nil if it cannot.
func StartFirst() *Child {
	journal, hasJournal := memoryFile("journal")
	crash, hasCrash := memoryFile("crash")
	if !hasJournal || !hasCrash {
		return nil
	}
	// A process that came with children, or is init, would inherit orphans that
	// are not the run's and could not tell them apart. A guard has neither problem.
	role := AsWorker
	if some, _ := PeekChildren(); some || os.Getpid() == 1 {
		role = AsGuard
	}
	// In a session of its own, the child survives a KILL of the user's process group.
	return Files{journal, crash}.start(role, true)
}

// StartUnderGuard is StartFirst for a guard.
func (f Files) StartUnderGuard() *Child { return f.start(AsWorker, false) }

func (f Files) start(role string, newSession bool) *Child {
	if role == AsWorker {
		BecomeSubreaper() // without it the worker still cleans up after the supervisor
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer setTimerSlack(timerSlack())
		setTimerSlack(timerSlack() + extraSlack)
	}
	pid, err := syscall.ForkExec(Self, os.Args, &syscall.ProcAttr{
		Env: f.Environ(role), Files: []uintptr{0, 1, 2},
		Sys: &syscall.SysProcAttr{Setsid: newSession, Pdeathsig: syscall.SIGCONT},
	})
	if err != nil {
		setSubreaper(0)
		return nil
	}
	return &Child{Files: f, pid: pid, Role: role}
}
