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
)

// A watchdog cleans up after a host that dies with a [TempDir] open: an embedding
// program, or a worker of [Supervise] that is killed together with its supervisor. It is
// a shell that waits for the end of a pipe which only the host holds. A shell cannot
// signal a process without a race for its id, so it then executes the host's binary,
// which this package's init turns into a cleaner before main or any test can run.
const (
	watchdogScript = "read line; exec " + watchdogImage
	watchdogImage  = "/proc/self/fd/5" // a descriptor, because go test deletes its binary
	// watchdogVariable holds the host's pid, and when the watchdog started.
	watchdogVariable = "STARCHECK_INTERNAL_WATCHDOG"

	watchdogJournalFD, watchdogSessionsFD = 3, 4
)

func init() {
	if len(os.Args) != 1 || os.Args[0] != watchdogImage {
		return
	}
	if text, set := os.LookupEnv(watchdogVariable); set {
		cleanUpAfterHost(text)
		syscall.Exit(0) // not os.Exit, whose hooks would write the host's coverage
	}
}

// watchdog is guarded by the journal's lock.
var watchdog struct {
	process     *os.Process
	lifeline    *os.File // the pipe's write end
	ownsJournal bool     // a worker has its journal already
	dirs        int      // how many open directories it serves
}

// acquireWatchdog reports whether a watchdog now serves one more directory, in which
// case releaseWatchdog must follow. Both need the journal locked.
func acquireWatchdog() bool {
	if watchdog.dirs == 0 && (!canReexec() || startWatchdog() != nil) {
		return false // the run can go on without
	}
	watchdog.dirs++
	return true
}

func releaseWatchdog() {
	if watchdog.dirs--; watchdog.dirs > 0 {
		return
	}
	_ = watchdog.process.Kill() // it may have been killed already
	_, _ = watchdog.process.Wait()
	watchdog.lifeline.Close()
	forgetCommand(watchdog.process.Pid)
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
	host, ok := readStat(os.Getpid())
	here := uint64(reflect.ValueOf(readStat).Pointer())
	return ok && host.codeStart <= here && here < host.codeEnd
})

func startWatchdog() error {
	input, lifeline, pipeErr := os.Pipe()
	null, nullErr := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	image, imageErr := os.Open(self)
	defer closeFiles(input, null, image)
	sessions, sessionsErr := memoryFile("sessions", unix.MFD_CLOEXEC)
	err := errors.Join(pipeErr, nullErr, imageErr, sessionsErr)

	var ownJournal *os.File
	if watchdog.ownsJournal = journal.file == nil; watchdog.ownsJournal && err == nil {
		ownJournal, err = memoryFile("journal", unix.MFD_CLOEXEC)
	}
	records := cmp.Or(journal.file, ownJournal)
	if err == nil {
		_, err = subreaper.Load().register(func() (pid int, err error) {
			// In a session of its own, it is spared what is sent to the host's process group.
			watchdog.process, err = os.StartProcess("/bin/sh", []string{"sh", "-c", watchdogScript}, &os.ProcAttr{
				Env:   append(os.Environ(), fmt.Sprintf("%s=%d %d", watchdogVariable, os.Getpid(), bootTicks())),
				Files: []*os.File{input, null, null, records, sessions, image},
				Sys:   &syscall.SysProcAttr{Setsid: true},
			})
			if err != nil {
				return 0, err
			}
			return watchdog.process.Pid, nil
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
