package proc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/sys/proc/supervisor"
)

// A watchdog cleans up after a host that dies with a [TempDir] open: an embedding
// program, or a worker of [Supervise] that is killed together with its supervisor. It is
// a shell that waits for the end of a pipe which only the host holds. A shell cannot
// signal a process without a race for its id, so it then executes the host's binary,
// which this package's init turns into a cleaner before main or any test can run.
const (
	watchdogScript = "read line; exec " + watchdogImage
	watchdogImage  = "/proc/self/fd/5" // a descriptor, because go test deletes its binary

	watchdogJournalFD, watchdogSessionsFD = 3, 4
)

func init() {
	if len(os.Args) != 1 || os.Args[0] != watchdogImage {
		return
	}
	if text, set := os.LookupEnv(supervisor.WatchdogVariable); set {
		cleanUpAfterHost(text)
		syscall.Exit(0) // not os.Exit, whose hooks would write the host's coverage
	}
}

// watchdog is guarded by the journal's lock.
var watchdog struct {
	pid         int      // 0 if none is running
	lifeline    *os.File // the pipe's write end
	ownsJournal bool     // a worker has its journal already
	dirs        int      // how many open directories it serves
}

// acquireWatchdog reports whether a watchdog now serves one more directory, in which
// case releaseWatchdog must follow. Both need the journal locked.
func acquireWatchdog() bool {
	if !ensureWatchdog() {
		return false // the run can go on without
	}
	watchdog.dirs++
	return true
}

func ensureWatchdog() bool { return watchdog.pid != 0 || canReexec() && startWatchdog() == nil }

// prestartWatchdog starts the watchdog in the background, so that the first directory need not wait for it.
// stop ends it if no directory has done so.
func prestartWatchdog() (stop func()) {
	journal.Lock()
	go func() {
		defer journal.Unlock()
		ensureWatchdog()
	}()
	return func() {
		journal.Lock()
		defer journal.Unlock()
		stopIdleWatchdog()
	}
}

func releaseWatchdog() {
	watchdog.dirs--
	stopIdleWatchdog()
}

func stopIdleWatchdog() {
	if watchdog.dirs > 0 || watchdog.pid == 0 {
		return
	}
	if isChild(watchdog.pid) { // an embedding host may have reaped it
		_ = unix.Kill(watchdog.pid, unix.SIGKILL)
	}
	reap(watchdog.pid)
	watchdog.pid = 0
	watchdog.lifeline.Close()
	if watchdog.ownsJournal {
		journal.file.Close()
		journal.file = nil
	}
	openSessions.mirrorTo(nil).Close()
}

// canReexec reports whether executing the host's binary would reach init before
// any main. It would not if this code is in a library or a plug-in.
var canReexec = sync.OnceValue(func() bool {
	if info, ok := debug.ReadBuildInfo(); ok {
		if slices.Contains(info.Settings, debug.BuildSetting{Key: "-buildmode", Value: "c-archive"}) {
			return false
		}
	}
	host, err := readStat(os.Getpid())
	here := uint64(reflect.ValueOf(readStat).Pointer())
	return err == nil && host.codeStart <= here && here < host.codeEnd
})

func startWatchdog() error {
	input, lifeline, pipeErr := os.Pipe()
	null, nullErr := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	image, imageErr := os.Open(supervisor.Self)
	defer closeFiles(input, null, image)
	sessions, sessionsErr := memoryFile("sessions")
	err := errors.Join(pipeErr, nullErr, imageErr, sessionsErr)

	var ownJournal *os.File
	if watchdog.ownsJournal = journal.file == nil; watchdog.ownsJournal && err == nil {
		ownJournal, err = memoryFile("journal")
	}
	records := cmp.Or(journal.file, ownJournal)
	if err == nil {
		// In a session of its own, it is spared what is sent to the host's process group.
		watchdog.pid, err = forkCommand("/bin/sh", []string{"sh", "-c", watchdogScript}, &syscall.ProcAttr{
			Env:   append(os.Environ(), fmt.Sprintf("%s=%d %d", supervisor.WatchdogVariable, os.Getpid(), bootTicks())),
			Files: []uintptr{input.Fd(), null.Fd(), null.Fd(), records.Fd(), sessions.Fd(), image.Fd()},
			Sys:   &syscall.SysProcAttr{Setsid: true},
		})
	}
	if err != nil {
		closeFiles(lifeline, sessions, ownJournal)
		return err
	}
	watchdog.lifeline, journal.file = lifeline, records
	openSessions.mirrorTo(sessions)
	return nil
}

// closeFiles closes those of files that are not nil.
func closeFiles(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}

// cleanUpAfterHost kills what the host's commands left, and removes its directories.
func cleanUpAfterHost(variable string) {
	var host int
	s := search{reaper: os.Getppid}
	_, err := fmt.Sscan(variable, &host, &s.since)
	if err != nil || !isMemoryFile(watchdogJournalFD, "journal") || !isMemoryFile(watchdogSessionsFD, "sessions") {
		return
	}
	for os.Getppid() == host { // its pipe closes before its children get their new parent
		time.Sleep(reapInterval)
	}
	records := os.NewFile(watchdogJournalFD, "journal")
	s.sessions = readSessions(os.NewFile(watchdogSessionsFD, "sessions"))
	dirs, _ := outstanding(records)
	for path := range dirs {
		s.dirs = append(s.dirs, path)
	}
	s.end(0)
	_ = undo(records) // nobody is left to tell
}
