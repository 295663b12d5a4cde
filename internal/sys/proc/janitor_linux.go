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

// A janitor cleans up after a host that dies with a [TempDir] open: an embedding
// program, or a worker of [Supervise] that is killed together with its front. It is
// a shell that waits for the end of a pipe which only the host holds. A shell cannot
// signal a process without a race for its id, so it then executes the host's binary,
// which this package's init turns into a sweeper before main or any test can run.
const (
	janitorScript = "read line; exec " + janitorImage
	janitorImage  = "/proc/self/fd/5" // a descriptor, because go test deletes its binary
	// janitorVariable holds the host's pid, and when the janitor started.
	janitorVariable = "STARCHECK_INTERNAL_JANITOR"

	janitorLedgerFD, janitorSessionsFD = 3, 4
)

func init() {
	if len(os.Args) != 1 || os.Args[0] != janitorImage {
		return
	}
	if text, set := os.LookupEnv(janitorVariable); set {
		sweepAfterHost(text)
		syscall.Exit(0) // not os.Exit, whose hooks would write the host's coverage
	}
}

// janitor is guarded by the ledger's lock.
var janitor struct {
	process    *os.Process
	lifeline   *os.File // the pipe's write end
	ownsLedger bool     // a worker has its ledger already
	dirs       int      // how many open directories it serves
}

// hireJanitor reports whether a janitor now serves one more directory, in which
// case dismissJanitor must follow. Both need the ledger locked.
func hireJanitor() bool {
	if janitor.dirs == 0 && (!canSweep() || startJanitor() != nil) {
		return false // the run can go on without
	}
	janitor.dirs++
	return true
}

func dismissJanitor() {
	if janitor.dirs--; janitor.dirs > 0 {
		return
	}
	_ = janitor.process.Kill() // it may have been killed already
	_, _ = janitor.process.Wait()
	janitor.lifeline.Close()
	forgetCommand(janitor.process.Pid)
	if janitor.ownsLedger {
		ledger.file.Close()
		ledger.file = nil
	}
	openSessions.mirrorTo(nil).Close()
}

// canSweep reports whether executing the host's binary would reach init before
// any main. It would not if this code is in a library or a plug-in.
var canSweep = sync.OnceValue(func() bool {
	if info, ok := debug.ReadBuildInfo(); ok {
		if slices.Contains(info.Settings, debug.BuildSetting{Key: "-buildmode", Value: "c-archive"}) {
			return false
		}
	}
	host, ok := readStat(os.Getpid())
	here := uint64(reflect.ValueOf(readStat).Pointer())
	return ok && host.codeStart <= here && here < host.codeEnd
})

func startJanitor() error {
	input, lifeline, pipeErr := os.Pipe()
	null, nullErr := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	image, imageErr := os.Open(self)
	defer closeFiles(input, null, image)
	sessions, sessionsErr := privateMemoryFile("sessions")
	err := errors.Join(pipeErr, nullErr, imageErr, sessionsErr)

	var ownLedger *os.File
	if janitor.ownsLedger = ledger.file == nil; janitor.ownsLedger && err == nil {
		ownLedger, err = privateMemoryFile("ledger")
	}
	records := cmp.Or(ledger.file, ownLedger)
	if err == nil {
		_, err = adopter.Load().register(func() (pid int, err error) {
			// In a session of its own, it is spared what is sent to the host's process group.
			janitor.process, err = os.StartProcess("/bin/sh", []string{"sh", "-c", janitorScript}, &os.ProcAttr{
				Env:   append(os.Environ(), fmt.Sprintf("%s=%d %d", janitorVariable, os.Getpid(), bootTicks())),
				Files: []*os.File{input, null, null, records, sessions, image},
				Sys:   &syscall.SysProcAttr{Setsid: true},
			})
			if err != nil {
				return 0, err
			}
			return janitor.process.Pid, nil
		})
	}
	if err != nil {
		closeFiles(lifeline, sessions, ownLedger)
		return err
	}
	janitor.lifeline, ledger.file = lifeline, records
	openSessions.mirrorTo(sessions)
	return nil
}

// closeFiles closes those of files that are not nil.
func closeFiles(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}

func privateMemoryFile(name string) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// sweepAfterHost kills what the host's commands left, and removes its directories.
func sweepAfterHost(variable string) {
	var host int
	h := hunt{reaper: os.Getppid}
	_, err := fmt.Sscan(variable, &host, &h.since)
	if err != nil || !isMemoryFile(janitorLedgerFD, "ledger") || !isMemoryFile(janitorSessionsFD, "sessions") {
		return
	}
	for os.Getppid() == host { // its pipe closes before its children get their new parent
		time.Sleep(reapInterval)
	}
	records := os.NewFile(janitorLedgerFD, "ledger")
	h.sessions = readSessions(os.NewFile(janitorSessionsFD, "sessions"))
	dirs, _ := outstanding(records)
	for path := range dirs {
		h.dirs = append(h.dirs, path)
	}
	h.end(0)
	_ = undo(records) // nobody is left to tell
}
