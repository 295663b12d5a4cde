package proc

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A procStat is what /proc/PID/stat says. The pid and the start together name one process for good.
type procStat struct {
	pid, parent, session int
	started              uint64 // in bootTicks
	live                 bool   // neither a zombie nor a further thread
	hasTerminal          bool
	codeStart, codeEnd   uint64 // the addresses of its executable's code
}

// readStat fails with ESRCH if there is no such process.
func readStat(pid int) (procStat, error) {
	text, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil && !errors.Is(err, unix.ENOENT) {
		return procStat{}, err
	}
	// The fields are counted from after the name.
	const state, parent, session, terminal, threads, started = 0, 1, 3, 4, 17, 19
	const codeStart, codeEnd, exitSignal = 23, 24, 35
	fields := bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
	if len(fields) <= exitSignal {
		return procStat{}, unix.ESRCH
	}
	number := func(field int) uint64 {
		n, _ := strconv.ParseUint(string(fields[field]), 10, 64)
		return n
	}
	// A process also shows as a zombie when only its first thread has ended.
	running := number(threads) > 1 || fields[state][0] != 'Z' && fields[state][0] != 'X'
	return procStat{
		pid: pid, parent: int(number(parent)), session: int(number(session)), started: number(started),
		live: running && string(fields[exitSignal]) != "-1", hasTerminal: string(fields[terminal]) != "0",
		codeStart: number(codeStart), codeEnd: number(codeEnd),
	}, nil
}

// signal signals the process if it still has its pid. The pidfd ties the check
// and the signals to one process; without one, as before Linux 5.3, none is sent.
func (p procStat) signal(signals ...syscall.Signal) {
	fd, err := unix.PidfdOpen(p.pid, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if now, err := readStat(p.pid); err == nil && now.started == p.started {
		for _, sig := range signals {
			_ = unix.PidfdSendSignal(fd, sig, nil, 0) // it has ended, or is not ours to signal
		}
	}
}

// bootTicks is the present in the unit of /proc: hundredths of a second since boot.
func bootTicks() uint64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // every supported kernel has it
	return uint64(now.Nano() / int64(10*time.Millisecond))
}
