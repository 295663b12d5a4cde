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

const (
	// maxProbes is the longest range of pids that is cheaper to try one by one
	// than listing /proc.
	maxProbes = 256
	// wrapTime is less than pids need to go all the way round.
	wrapTime = 100 * time.Millisecond
	// maxRounds bounds the chase after new pids on a busy machine.
	maxRounds = 8
)

// members lists the live processes of the session, but for its leader. Pids
// are handed out in order, so those of a young session lie between its id and
// the newest one: for most commands, a range of none to a few.
func (s *session) members() (found []int, err error) {
	seen := s.id
	// A member can fork and exit between two probes. So an empty answer holds
	// only once no pid has been handed out during the search.
	for round := 0; round < maxRounds && len(found) == 0; round++ {
		newest := newestPID()
		mayHaveWrapped := round == 0 && time.Since(s.started) > wrapTime
		switch {
		case mayHaveWrapped || newest < seen || newest-seen > maxProbes:
			pids, err := numberedEntries("/proc")
			if err != nil {
				return nil, err
			}
			for _, pid := range pids {
				found = s.appendIfMember(found, pid)
			}
		case newest == seen:
			return nil, nil
		default:
			for pid := seen + 1; pid <= newest; pid++ {
				found = s.appendIfMember(found, pid)
			}
		}
		seen = newest
	}
	return found, nil
}

func (s *session) appendIfMember(found []int, pid int) []int {
	if s.has(pid) && isLiveProcess(pid) {
		return append(found, pid)
	}
	return found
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
// which stays for ever in a container whose init does not reap.
func isLiveProcess(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ESRCH)
	}
	const state, threads, exitSignal = 0, 17, 35 // counted from after the name
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= exitSignal || string(fields[exitSignal]) == "-1" {
		return false
	}
	// A process also shows as a zombie when only its first thread has ended.
	count, _ := strconv.Atoi(string(fields[threads]))
	return count > 1 || fields[state][0] != 'Z' && fields[state][0] != 'X'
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
