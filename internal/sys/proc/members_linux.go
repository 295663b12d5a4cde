package proc

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxProbes is the longest range of pids that is cheaper to try one by one
	// than listing /proc.
	maxProbes = 256
	// wrapTime is less than the time that pids take to wrap around.
	wrapTime = 100 * time.Millisecond
	// maxRounds limits how often the search repeats while new pids keep appearing.
	maxRounds = 8
)

// members lists the live processes of the session, but for its leader.
func (s *session) members() ([]int, error) {
	// A subreaper inherits whatever outlives the leader, so an empty list of orphans settles it.
	if r := subreaper.Load(); r != nil && r.childList != nil && s.exited() && len(r.children()) == 0 {
		return nil, nil
	}
	found, _, err := startedSince(s.id, s.started, func(pid int) bool { return s.has(pid) && isLiveProcess(pid) })
	return found, err
}

// startedSince lists processes that match, among at least those started after the pid
// seen, which was the newest at the time since. Pids are handed out in order, so
// for most commands that is a range of none to a few. none says that there
// is provably no match.
func startedSince(seen int, since time.Time, match func(pid int) bool) (found []int, none bool, err error) {
	// A process can fork and exit between two probes. So an empty answer holds
	// only once no pid has been handed out during the search.
	for round := 0; round < maxRounds && len(found) == 0; round++ {
		newest := newestPID()
		mayHaveWrapped := round == 0 && time.Since(since) > wrapTime
		switch {
		case mayHaveWrapped || newest < seen || newest-seen > maxProbes:
			pids, err := numberedEntries("/proc")
			if err != nil {
				return nil, false, err
			}
			found = slices.DeleteFunc(pids, func(pid int) bool { return !match(pid) })
		case newest == seen:
			return nil, true, nil
		default:
			for pid := seen + 1; pid <= newest; pid++ {
				if match(pid) {
					found = append(found, pid)
				}
			}
		}
		seen = newest
	}
	return found, false, nil
}

// newestPID returns the pid handed out last, or 0 if that is unknown.
func newestPID() int {
	fd, err := unix.Open("/proc/loadavg", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0
	}
	defer unix.Close(fd)
	var buf [128]byte
	n, _ := unix.Read(fd, buf[:])
	line := bytes.TrimSpace(buf[:max(n, 0)])
	pid, _ := strconv.Atoi(string(line[bytes.LastIndexByte(line, ' ')+1:]))
	return pid
}

// isLiveProcess is false for the id of a further thread, and for a zombie,
// which stays for ever in a container whose init does not reap. In doubt it is true.
func isLiveProcess(pid int) bool {
	p, err := readStat(pid)
	return p.live || err != nil && !errors.Is(err, unix.ESRCH)
}

// signalMember signals pid if it is still in the session. The pidfd ties the
// check and the signal to one process.
func (s *session) signalMember(pid int, sig syscall.Signal) {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		if !errors.Is(err, unix.ESRCH) && s.has(pid) {
			_ = unix.Kill(pid, sig)
		}
		return
	}
	defer unix.Close(fd)
	if s.has(pid) {
		_ = unix.PidfdSendSignal(fd, sig, nil, 0)
	}
}
