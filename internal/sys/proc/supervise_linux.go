package proc

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	self = "/proc/self/exe"
	// roleVariable tells a new image of the program its part. It is unset at
	// once, so commands never see it.
	roleVariable = "STARCHECK_INTERNAL_ROLE"
	// reapInterval is how long a dead orphan may wait. Catching SIGCHLD in its
	// place would add to the cost of every command.
	reapInterval = 10 * time.Millisecond
)

// The parts that the program plays, besides the front that the user started.
const (
	asWorker  = "worker"  // does the work
	asGuard   = "guard"   // a second front, below one that has children of its own
	asSweeper = "sweeper" // what a worker becomes when its front has died
)

// A link is what the processes of one run share.
type link struct {
	ledger *os.File
	crash  *os.File // the worker's descriptor 2, where the Go runtime writes its last words
	say    func(string)
}

// Supervise calls work in a second copy of this program, the worker, and returns
// its exit status. The worker inherits the orphans of its commands, so that
// groups can end them. Whichever of the two processes outlives the other kills
// all descendants, removes each [TempDir] and restores the terminal. say prints
// a line for the user. If no worker can start, work is called here.
//
// Only main may call it, first of all, as the worker repeats what came before.
func Supervise(work func() int, say func(string)) int {
	role, parent, l := inheritRole()
	l.say = say
	switch role {
	case asWorker:
		return l.work(parent, work)
	case asSweeper:
		return l.sweep()
	case asGuard:
	default:
		l.ledger, l.crash = memoryFile("ledger"), memoryFile("crash")
	}
	if l.ledger != nil && l.crash != nil {
		if status, err := l.front(parent); err == nil {
			return status
		}
	}
	return work()
}

// AwaitForeground stops a background job until it may change the terminal on
// standard input. Call it before [Supervise]: job control does not reach a worker.
func AwaitForeground() {
	_ = unix.IoctlSetInt(unix.Stdin, unix.TCSBRK, 1) // tcdrain; it fails if there is no terminal
}

// memoryFile returns a file that an exec leaves open, or nil.
func memoryFile(name string) *os.File {
	fd, err := unix.MemfdCreate(name, 0)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), name)
}

// environ is the environment that gives a role to a child, or to this process's next image.
func (l link) environ(role string) []string {
	return append(os.Environ(), fmt.Sprintf("%s=%s %d %d %d", roleVariable, role, os.Getpid(), l.ledger.Fd(), l.crash.Fd()))
}

// inheritRole reads what environ wrote. A variable that came any other way gives no role.
func inheritRole() (role string, from int, l link) {
	text, set := os.LookupEnv(roleVariable)
	if !set {
		return "", 0, l
	}
	_ = os.Unsetenv(roleVariable) // it cannot fail on Linux
	var ledgerFD, crashFD uintptr
	_, err := fmt.Sscan(text, &role, &from, &ledgerFD, &crashFD)
	if err != nil || !isMemoryFile(ledgerFD, "ledger") || !isMemoryFile(crashFD, "crash") || role == asSweeper && from != os.Getpid() {
		return "", 0, l
	}
	return role, from, link{ledger: os.NewFile(ledgerFD, "ledger"), crash: os.NewFile(crashFD, "crash")}
}

func isMemoryFile(fd uintptr, name string) bool {
	target, _ := os.Readlink(fmt.Sprint(fdDir, "/", fd))
	return target == "/memfd:"+name+" (deleted)"
}

func becomeSubreaper() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// work is the life of a worker.
func (l link) work(front int, work func() int) int {
	ledger.file = l.ledger
	runtimeStderr := os.Stderr
	defer runtime.KeepAlive(runtimeStderr) // collecting it would close descriptor 2
	if fd, err := unix.FcntlInt(runtimeStderr.Fd(), unix.F_DUPFD_CLOEXEC, 3); err == nil {
		os.Stderr = os.NewFile(uintptr(fd), runtimeStderr.Name())
		_ = unix.Dup3(int(l.crash.Fd()), unix.Stderr, 0) // at worst a crash shows its trace
	}
	r := newReaper()
	if becomeSubreaper() == nil {
		adopter.Store(r)
	}
	go func() {
		awaitDeath(front, r.reapDead)
		l.becomeSweeper()
	}()
	// With no command forked from the main thread, its children are mostly
	// orphans, and so usually none: that makes the look after each case cheap.
	runtime.LockOSThread()
	status := make(chan int)
	go func() { status <- work() }()
	return <-status
}

// awaitDeath returns when parent has died, and calls meanwhile now and then.
// The death sends SIGCONT, which also wakes a process that Ctrl-Z has stopped.
func awaitDeath(parent int, meanwhile func()) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	for tick := time.Tick(reapInterval); os.Getppid() == parent; {
		select {
		case <-continued:
		case <-tick:
			meanwhile()
		}
	}
}

// becomeSweeper replaces the worker's image. That halts all its threads in one
// step, so nothing more is started, reported or saved, and keeps its children.
func (l link) becomeSweeper() {
	ledger.Lock() // no directory is made and not yet recorded
	_ = unix.Dup3(int(os.Stderr.Fd()), unix.Stderr, 0)
	for _, f := range []*os.File{l.ledger, l.crash} {
		_, _ = unix.FcntlInt(f.Fd(), unix.F_SETFD, 0)
	}
	_ = syscall.Exec(self, os.Args, l.environ(asSweeper))
	// The exec failed, so do what can be done from here.
	ledger.file = nil
	ledger.Unlock()
	if r := adopter.Load(); r != nil {
		r.forking.Lock()
	}
	os.Exit(l.sweep())
}

// sweep cleans up after a run that was cut off, and returns a status for it.
func (l link) sweep() int {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	killDescendants()
	if err := undo(l.ledger); err != nil {
		l.say("cannot remove the run's directories: " + err.Error())
	}
	return signalled + int(syscall.SIGKILL)
}
