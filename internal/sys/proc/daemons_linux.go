package proc

import (
	"bytes"
	"math"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A daemon is an orphan that has left its command's session. Nothing records
// whose it is, so it is ended once every group that could own it has closed,
// or sooner if it shows the directory of the group that is closing.

// HasDaemons reports whether a process that left its command's session may be
// running. It is always false outside [Supervise], which alone can know.
func HasDaemons() bool {
	r := subreaper.Load()
	if r == nil {
		return false
	}
	r.orphansMu.Lock()
	defer r.orphansMu.Unlock()
	return !r.refresh() || len(r.daemons()) > 0
}

// mayHaveDaemons reports whether a process that left its command's session may be g's.
func (g *Group) mayHaveDaemons() bool {
	r := subreaper.Load()
	if r == nil {
		_, none := g.suspects()
		return !none
	}
	r.mu.Lock()
	began := r.owners[g]
	r.mu.Unlock()
	r.orphansMu.Lock()
	defer r.orphansMu.Unlock()
	complete := r.refresh()
	for pid := range r.daemons() {
		if began != 0 && r.orphans[pid].seen >= began {
			return true
		}
	}
	return !complete
}

// daemons returns the session of each daemon, by pid. The caller holds orphansMu.
func (r *reaper) daemons() map[int]int {
	sessions := map[int]int{}
	for pid := range r.orphans {
		if sid, err := unix.Getsid(pid); err == nil && !openSessions.has(sid) {
			sessions[pid] = sid
		}
	}
	return sessions
}

// claimDaemons makes g a possible owner of the daemons that appear from now on.
func (g *Group) claimDaemons() {
	if r := subreaper.Load(); r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.owners[g] == 0 {
			r.clock++
			r.owners[g] = r.clock
		}
	} else if g.first.at.IsZero() {
		g.first = markPIDs()
	}
}

// dropClaim undoes claimDaemons, and returns when that was, or 0 if never.
func (g *Group) dropClaim() (began int64) {
	if r := subreaper.Load(); r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		began = r.owners[g]
		delete(r.owners, g)
	}
	return began
}

func (r *reaper) oldestClaim() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	oldest := int64(math.MaxInt64)
	for _, began := range r.owners {
		oldest = min(oldest, began)
	}
	return oldest
}

// endDaemons ends the daemons that no open group can own, now that g's sessions
// are over. It reports whether g may have had any.
func (g *Group) endDaemons() bool {
	if subreaper.Load() == nil {
		return g.searchForDaemons()
	}
	s := daemonStopper{reaper: subreaper.Load(), group: g, began: g.dropClaim(), stopping: map[int]bool{}}
	if s.began == 0 {
		return false
	}
	for start := time.Now(); ; {
		elapsed := time.Since(start)
		if !s.signal(elapsed >= grace) || elapsed >= grace+killTimeout {
			return s.found
		}
		time.Sleep(min(max(elapsed/2, 200*time.Microsecond), heartbeat))
	}
}

// A daemonStopper ends daemons as a group closes. It signals only children; theirs are
// inherited in turn.
type daemonStopper struct {
	*reaper
	group    *Group
	began    int64
	stopping map[int]bool // sessions; all members of one have the same owner
	found    bool
}

// signal reports whether there is anything left to wait for.
func (s *daemonStopper) signal(kill bool) (waiting bool) {
	s.orphansMu.Lock()
	defer s.orphansMu.Unlock()
	complete := s.refresh()
	oldest := s.oldestClaim()
	s.found = s.found || !complete
	for pid, sid := range s.daemons() {
		o := s.orphans[pid]
		mayBeOurs := o.seen >= s.began
		s.found = s.found || mayBeOurs
		if !s.stopping[sid] && mayBeOurs && showsDir(pid, s.group.Dir) {
			s.group.noteLeft(pid)
		} else if !s.stopping[sid] && o.seen >= oldest { // an open group may own it
			continue
		}
		s.stopping[sid], waiting = true, true
		if kill {
			signalChild(pid, syscall.SIGKILL)
		} else if !o.warned {
			o.warned = true
			signalChild(pid, syscall.SIGTERM)
			signalChild(pid, syscall.SIGCONT)
		}
	}
	return waiting || !complete && oldest == math.MaxInt64
}

// showsDir reports whether a process works below dir, or has a variable that points there.
func showsDir(pid int, dir string) bool {
	if dir == "" {
		return false
	}
	entry := "/proc/" + strconv.Itoa(pid)
	if cwd, _ := os.Readlink(entry + "/cwd"); strings.HasPrefix(cwd, dir+"/") {
		return true
	}
	env, _ := os.ReadFile(entry + "/environ") // what cannot be read shows nothing
	return bytes.Contains(env, []byte("="+dir+"/"))
}
