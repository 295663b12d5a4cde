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
	// roleVariable tells a new image of the program its role. It is unset at
	// once, so commands never see it.
	roleVariable = "STARCHECK_INTERNAL_ROLE"
	// reapInterval is how long a dead orphan may wait. Catching SIGCHLD in its
	// place would add to the cost of every command.
	reapInterval = 10 * time.Millisecond
)

// The roles of the program's processes, besides the supervisor that the user started.
const (
	asWorker  = "worker"  // does the work
	asGuard   = "guard"   // a second supervisor, for when the first has children of its own
	asCleaner = "cleaner" // what a worker becomes when its supervisor has died
)

// A link holds the files that the processes of one run share.
type link struct {
	journal *os.File
	crash   *os.File // the worker's descriptor 2, where the Go runtime writes a crash report
	say     func(string)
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
	case asCleaner:
		return l.cleanUp()
	case asGuard:
	default:
		l.journal, _ = memoryFile("journal", 0) // without both, the work is done here
		l.crash, _ = memoryFile("crash", 0)
	}
	if l.journal != nil && l.crash != nil {
		if status, err := l.supervise(parent); err == nil {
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

// memoryFile returns a file that exists only in memory. Without MFD_CLOEXEC, an exec leaves it open.
func memoryFile(name string, flags int) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, flags)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// environ is the environment that gives a role to a child, or to this process's next image.
func (l link) environ(role string) []string {
	return append(os.Environ(),
		fmt.Sprintf("%s=%s %d %d %d", roleVariable, role, os.Getpid(), l.journal.Fd(), l.crash.Fd()))
}

// inheritRole reads what environ wrote. A variable that came any other way gives no role.
func inheritRole() (role string, from int, l link) {
	text, set := os.LookupEnv(roleVariable)
	if !set {
		return "", 0, l
	}
	_ = os.Unsetenv(roleVariable) // it cannot fail on Linux
	var journalFD, crashFD uintptr
	_, err := fmt.Sscan(text, &role, &from, &journalFD, &crashFD)
	if err != nil || !isMemoryFile(journalFD, "journal") || !isMemoryFile(crashFD, "crash") ||
		role == asCleaner && from != os.Getpid() {
		return "", 0, l
	}
	return role, from, link{journal: os.NewFile(journalFD, "journal"), crash: os.NewFile(crashFD, "crash")}
}

func isMemoryFile(fd uintptr, name string) bool {
	target, _ := os.Readlink(fmt.Sprint(fdDir, "/", fd))
	return target == "/memfd:"+name+" (deleted)"
}

func becomeSubreaper() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// work runs the worker process, and returns its exit status.
func (l link) work(supervisor int, work func() int) int {
	journal.file = l.journal
	runtimeStderr := os.Stderr
	defer runtime.KeepAlive(runtimeStderr) // collecting it would close descriptor 2
	if fd, err := unix.FcntlInt(runtimeStderr.Fd(), unix.F_DUPFD_CLOEXEC, 3); err == nil {
		os.Stderr = os.NewFile(uintptr(fd), runtimeStderr.Name())
		_ = unix.Dup3(int(l.crash.Fd()), unix.Stderr, 0) // at worst a crash shows its trace
	}
	r := newReaper()
	if becomeSubreaper() == nil {
		subreaper.Store(r)
	}
	go func() {
		awaitDeath(supervisor, r.reapDead)
		l.becomeCleaner()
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

// becomeCleaner replaces the worker's image. That halts all its threads in one
// step, so nothing more is started, reported or saved, and keeps its children.
func (l link) becomeCleaner() {
	journal.Lock() // no directory is made and not yet recorded
	_ = unix.Dup3(int(os.Stderr.Fd()), unix.Stderr, 0)
	for _, f := range []*os.File{l.journal, l.crash} {
		_, _ = unix.FcntlInt(f.Fd(), unix.F_SETFD, 0)
	}
	_ = syscall.Exec(self, os.Args, l.environ(asCleaner))
	// The exec failed, so do what can be done from here.
	journal.file = nil
	journal.Unlock()
	if r := subreaper.Load(); r != nil {
		r.forking.Lock()
	}
	os.Exit(l.cleanUp())
}

// cleanUp cleans up after a run that was cut off, and returns a status for it.
func (l link) cleanUp() int {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
	killDescendants()
	if err := undo(l.journal); err != nil {
		l.say("cannot remove the run's directories: " + err.Error())
	}
	return signalled + int(syscall.SIGKILL)
}
