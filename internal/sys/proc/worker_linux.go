package proc

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/sys/proc/supervisor"
)

// reapInterval is how long a dead orphan may wait. Catching SIGCHLD in its
// place would add to the cost of every command.
const reapInterval = 10 * time.Millisecond

// A link holds the files that the processes of one run share.
type link struct {
	supervisor.Files
	journal, crash *os.File
	say            func(string)
}

func newLink(f supervisor.Files, say func(string)) link {
	return link{f, os.NewFile(uintptr(f.Journal), "journal"), os.NewFile(uintptr(f.Crash), "crash"), say}
}

// Supervise calls work in a second copy of this program, the worker, and returns
// its exit status. The worker inherits the orphans of its commands, so that
// groups can end them. Whichever of the two processes outlives the other kills
// all descendants, removes each [TempDir] and restores the terminal. say prints
// a line for the user. If no worker can start, work is called here.
//
// Only main may call it, first of all, as the worker repeats what came before.
func Supervise(work func() int, say func(string)) int {
	role, parent, files := inheritRole()
	child := supervisor.Early
	switch {
	case role == supervisor.AsWorker:
		return newLink(files, say).work(parent, work)
	case role == supervisor.AsCleaner:
		return newLink(files, say).cleanUp()
	case role == supervisor.AsGuard:
		if child = files.StartUnderGuard(); child != nil {
			go func() {
				awaitDeath(parent, func() {})
				child.Kill()
			}()
			child.Wait()
		}
	case child == nil:
		if child = supervisor.StartFirst(); child != nil {
			child.Wait()
		}
	}
	if child == nil {
		return work()
	}
	return newLink(child.Files, say).follow(child, parent != 0 && os.Getppid() != parent)
}

// AwaitForeground stops a background job until it may change the terminal on
// standard input. Call it before [Supervise]: job control does not reach a worker.
func AwaitForeground() {
	_ = unix.IoctlSetInt(unix.Stdin, unix.TCSBRK, 1) // tcdrain; it fails if there is no terminal
}

// memoryFile returns a file that exists only in memory.
func memoryFile(name string) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// inheritRole reads and unsets the role variable, so that commands never see it.
// One that no supervisor has set gives no role.
func inheritRole() (role string, from int, f supervisor.Files) {
	text, set := os.LookupEnv(supervisor.RoleVariable)
	if !set {
		return "", 0, f
	}
	_ = os.Unsetenv(supervisor.RoleVariable) // it cannot fail on Linux
	_, err := fmt.Sscan(text, &role, &from, &f.Journal, &f.Crash)
	if err != nil || !isMemoryFile(f.Journal, "journal") || !isMemoryFile(f.Crash, "crash") ||
		role == supervisor.AsCleaner && from != os.Getpid() {
		return "", 0, f
	}
	return role, from, f
}

func isMemoryFile(fd int, name string) bool {
	target, _ := os.Readlink(fmt.Sprint(fdDir, "/", fd))
	return target == "/memfd:"+name+" (deleted)"
}

// work runs the worker process, and returns its exit status.
func (l link) work(parent int, work func() int) int {
	journal.file = l.journal
	supervisor.NoteSlack()
	runtimeStderr := os.Stderr
	defer runtime.KeepAlive(runtimeStderr) // collecting it would close descriptor 2
	if fd, err := unix.FcntlInt(runtimeStderr.Fd(), unix.F_DUPFD_CLOEXEC, 3); err == nil {
		os.Stderr = os.NewFile(uintptr(fd), runtimeStderr.Name())
		_ = unix.Dup3(l.Crash, unix.Stderr, 0) // at worst a crash shows its trace
	}
	r := newReaper()
	if supervisor.BecomeSubreaper() {
		subreaper.Store(r)
	}
	go func() {
		awaitDeath(parent, r.reapDead)
		l.becomeCleaner()
	}()
	// With no command forked from the main thread, its children are mostly
	// orphans, and so usually none: that makes the look after each case cheap.
	runtime.LockOSThread()
	status := make(chan int)
	go func() {
		stop := prestartWatchdog()
		result := work()
		stop()
		status <- result
	}()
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
	for _, fd := range []int{l.Journal, l.Crash} {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFD, 0)
	}
	_ = syscall.Exec(supervisor.Self, os.Args, l.Environ(supervisor.AsCleaner))
	// The exec failed, so do what can be done from here.
	journal.file = nil
	journal.Unlock()
	openSessions.forking.Lock()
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
