package proc

import (
	"bytes"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/sys/proc/supervisor"
)

// subreaper is nil unless this process is a worker of [Supervise]. Being a
// subreaper is a property of the whole process, so there can be only one.
var subreaper atomic.Pointer[reaper]

// A reaper tells the orphans that a subreaper inherits from the commands that
// it started, whose statuses are for their sessions to collect.
type reaper struct {
	// childList is the main thread's list of children, where the kernel puts
	// orphans. It is nil if the kernel keeps no such file.
	childList *os.File

	mu     sync.Mutex
	owners map[*Group]int64 // the groups that may have processes, and when each began
	clock  int64            // counts those beginnings

	orphansMu sync.Mutex // orphans are reaped only under it, so it makes their pids safe to use
	orphans   map[int]*orphan
}

// An orphan is an inherited child that has not been reaped.
type orphan struct {
	seen   int64 // a group that began later than this cannot be its owner
	warned bool  // it has been sent SIGTERM
}

func newReaper() *reaper {
	list, _ := os.Open("/proc/self/task/" + strconv.Itoa(os.Getpid()) + "/children")
	return &reaper{childList: list, owners: map[*Group]int64{}, orphans: map[int]*orphan{}}
}

// reapDead collects the orphans that have ended.
func (r *reaper) reapDead() {
	if _, anyDead := supervisor.PeekChildren(); anyDead {
		r.orphansMu.Lock()
		defer r.orphansMu.Unlock()
		r.refresh()
	}
}

// refresh brings orphans up to date. It reports false if they come and go too
// fast for the list to be complete. The caller holds orphansMu.
func (r *reaper) refresh() (complete bool) {
	for range maxRounds {
		r.adopt(slices.DeleteFunc(r.children(),
			func(pid int) bool { return r.orphans[pid] != nil || openSessions.has(pid) }))
		before := len(r.orphans)
		for pid := range r.orphans {
			if got, err := unix.Wait4(pid, nil, unix.WNOHANG, nil); got == pid || err != nil {
				delete(r.orphans, pid)
			}
		}
		if len(r.orphans) == before { // or else the dead may have left children
			return true
		}
	}
	return false
}

// adopt records those of pids that prove to be orphans once no fork is under way.
func (r *reaper) adopt(pids []int) {
	if len(pids) == 0 {
		return
	}
	openSessions.forking.Lock()
	defer openSessions.forking.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pid := range pids {
		if !openSessions.has(pid) && isChild(pid) {
			r.orphans[pid] = &orphan{seen: r.clock}
		}
	}
}

// children lists every orphan, and perhaps some commands.
func (r *reaper) children() (pids []int) {
	if r.childList == nil {
		return scanChildren()
	}
	// The kernel can skip an entry when an earlier one goes, which a second reading shows.
	var text []byte
	for range maxRounds {
		previous := text
		if text = readFromStart(r.childList); bytes.Equal(text, previous) {
			break
		}
	}
	for field := range bytes.FieldsSeq(text) {
		if pid, err := strconv.Atoi(string(field)); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// readFromStart returns what can be read of f, and leaves its offset alone.
func readFromStart(f *os.File) []byte {
	all, _ := io.ReadAll(io.NewSectionReader(f, 0, math.MaxInt64))
	return all
}

func scanChildren() []int {
	pids, _ := numberedEntries("/proc") // without it nothing can be found
	return slices.DeleteFunc(pids, func(pid int) bool { return !isChild(pid) })
}

// isChild asks the kernel. The answer holds until this process reaps pid.
func isChild(pid int) bool {
	_, _, err := peekExit(pid)
	return err == nil
}

// signalChild signals an unreaped child, and its process group if it leads one.
func signalChild(pid int, sig syscall.Signal) {
	if group, err := unix.Getpgid(pid); err == nil && group == pid {
		pid = -pid
	}
	_ = unix.Kill(pid, sig) // it has ended, or has become another user's
}
