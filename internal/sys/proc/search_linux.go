package proc

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A search ends a run's processes where there is no subreaper to inherit them. It
// finds them in /proc, and so signals only those that provably belong to the run.
type search struct {
	since    uint64         // in bootTicks; older processes are not the run's
	dirs     []string       // what a daemon must show
	reaper   func() int     // the pid that the run's orphans get as their parent
	sessions map[int]uint64 // commands' sessions, each with a time at which its id was the command's

	matched map[int]uint64 // by pid, the time of its start
}

// end sends SIGTERM, and SIGKILL after grace, until nothing more is found.
func (s *search) end(grace time.Duration) {
	s.matched = map[int]uint64{}
	warned := map[int]bool{}
	// A scan misses a process that forks and exits meanwhile, so it takes two empty ones.
	for start, empty := time.Now(), 0; empty < 2; {
		elapsed, found := time.Since(start), s.find()
		if len(found) == 0 {
			empty++
			continue
		}
		for _, p := range found {
			if elapsed >= grace {
				p.signal(syscall.SIGKILL)
			} else if !warned[p.pid] {
				warned[p.pid] = true
				p.signal(syscall.SIGTERM, syscall.SIGCONT)
			}
		}
		if empty = 0; elapsed >= grace+killTimeout {
			return
		}
		time.Sleep(min(max(elapsed/2, time.Millisecond), heartbeat))
	}
}

// find returns the run's live processes: its sessions' members, its daemons, and their descendants.
func (s *search) find() (found []procStat) {
	pids, _ := numberedEntries("/proc") // without it nothing can be found
	children := map[int][]procStat{}
	var young []procStat
	for _, pid := range pids {
		if p, _ := readStat(pid); p.live && p.started >= s.since && pid != os.Getpid() {
			young, children[p.parent] = append(young, p), append(children[p.parent], p)
		}
	}
	// Had a session's id passed to an unrelated process, all its members would be younger than the record.
	proven := map[int]bool{}
	for _, p := range young {
		if held, ok := s.sessions[p.session]; ok && (p.started <= held || s.isMatched(p)) {
			proven[p.session] = true
		}
	}
	for _, p := range young {
		if proven[p.session] || s.isMatched(p) || s.isDaemon(p) {
			found, s.matched[p.pid] = append(found, p), p.started
		}
	}
	for i := 0; i < len(found); i++ {
		for _, p := range children[found[i].pid] {
			if !s.isMatched(p) && p.started >= found[i].started {
				found, s.matched[p.pid] = append(found, p), p.started
			}
		}
	}
	return found
}

func (s *search) isMatched(p procStat) bool {
	started, ok := s.matched[p.pid]
	return ok && started == p.started
}

// isDaemon reports whether p is an orphan without a terminal that has one of the
// run's directories as a case's variable, or works in one. The latter does not
// count with the caller's $HOME, which an editor opened there would have.
func (s *search) isDaemon(p procStat) bool {
	if p.hasTerminal || !isForeignSession(p.session) {
		return false
	}
	inside := func(path string) bool {
		return slices.ContainsFunc(s.dirs, func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
	}
	entry := "/proc/" + strconv.Itoa(p.pid)
	environ, err := os.ReadFile(entry + "/environ")
	if err != nil {
		return false
	}
	env := strings.Split(string(environ), "\x00")
	shows := slices.ContainsFunc(env, func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"HOME", "TMPDIR", "WORK", "BIN"}, name) && inside(value)
	})
	if !shows && !slices.Contains(env, "HOME="+os.Getenv("HOME")) {
		cwd, _ := os.Readlink(entry + "/cwd") // what cannot be read shows nothing
		shows = inside(cwd)
	}
	return shows && p.parent == s.reaper()
}

// isForeignSession reports whether a session is neither this process's nor a command's.
// The id is 0 for the kernel's threads, and for sessions from outside a container.
func isForeignSession(id int) bool {
	own, _ := unix.Getsid(0)
	return id > 0 && id != own && !openSessions.has(id)
}

// A pidMark records the time and the newest pid, to tell which processes started later.
type pidMark struct {
	at     time.Time
	ticks  uint64
	newest int
}

func markPIDs() pidMark { return pidMark{time.Now(), bootTicks(), newestPID()} }

// searchForDaemons is endDaemons outside [Supervise]. Any young process in a session
// of its own may be g's, and those that show g's directory are ended.
func (g *Group) searchForDaemons() (mayHaveAny bool) {
	if g.Dir == "" {
		return false
	}
	suspects, none := g.suspects()
	if none {
		return false
	}
	s := search{since: g.first.ticks, dirs: []string{g.Dir}, reaper: sync.OnceValue(findReaper)}
	if len(suspects) == 0 || slices.ContainsFunc(suspects, func(pid int) bool {
		p, err := readStat(pid)
		return err != nil || s.isDaemon(p) // one that has gone may have left a child
	}) {
		s.end(grace)
	}
	return true
}

// suspects lists the processes that may be g's daemons. none says that there is provably no such process.
func (g *Group) suspects() (pids []int, none bool) {
	if g.first.at.IsZero() {
		return nil, true
	}
	pids, none, _ = startedSince(g.first.newest, g.first.at, func(pid int) bool {
		if id, err := unix.Getsid(pid); err != nil || !isForeignSession(id) {
			return false
		}
		p, _ := readStat(pid)
		// A child of the host's own is its watchdog, or a command that is just starting.
		return p.live && p.started >= g.first.ticks && (p.parent != os.Getpid() || adoptsOrphans())
	})
	return pids, none
}

// adoptsOrphans reports whether the host is init, or has made itself a subreaper.
func adoptsOrphans() bool {
	flag := new(int32)
	_, _, _ = unix.Syscall(unix.SYS_PRCTL, unix.PR_GET_CHILD_SUBREAPER, uintptr(unsafe.Pointer(flag)), 0)
	return *flag != 0 || os.Getpid() == 1
}

// findReaper makes an orphan to see who inherits it, which nothing else tells. It returns -1 if that fails.
func findReaper() int {
	g := Group{InheritUmask: true}
	defer g.Close()
	const script = "command -p sleep 60 >/dev/null 2>&1 & echo $!"
	r, _ := g.Run(context.Background(), Spec{Path: "/bin/sh", Args: []string{"sh", "-c", script}, Dir: "/"})
	pid, _ := strconv.Atoi(strings.TrimSpace(r.Stdout))
	if orphan, err := readStat(pid); err == nil {
		return orphan.parent
	}
	return -1
}
