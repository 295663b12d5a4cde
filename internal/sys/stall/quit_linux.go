package stall

import (
	"debug/elf"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func isGo(pid int) bool {
	exe, err := elf.Open(procDir(pid) + "/exe")
	if err != nil {
		return false
	}
	defer exe.Close()
	return exe.Section(".go.buildinfo") != nil
}

// GoPrograms returns those of the processes that are worth a SIGQUIT: Go programs whose dump would
// come to this process, and that are not merely above another Go program, as go run is.
func GoPrograms(pids []int) (found []GoProgram) {
	host := hostLinks()
	var search func(p *process) (hasGo bool)
	search = func(p *process) (hasGo bool) {
		for _, child := range p.children {
			hasGo = search(child) || hasGo
		}
		if hasGo || !isGo(p.pid) {
			return hasGo
		}
		stderr := link(p.pid, 2)
		info, err := os.Stat(fdPath(p.pid, 2))
		if err == nil && host[stderr] && (info.Mode()&fs.ModeNamedPipe != 0 || strings.HasPrefix(stderr, "/dev/pts/")) {
			found = append(found, GoProgram{p.pid, runningThread(p.pid)})
		}
		return true
	}
	for _, root := range readTree(pids).roots {
		search(root)
	}
	return found
}

// Quit makes the program, which may be stopped, dump its goroutines and exit without a core file.
func (g GoProgram) Quit() {
	// Errors are of no use: it has ended, or is not ours to signal.
	if unix.Prlimit(g.Pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil) == nil {
		_ = unix.Tgkill(g.Pid, g.thread, unix.SIGQUIT)
	}
	_ = unix.Kill(g.Pid, unix.SIGCONT)
}

// runningThread returns the running thread that has used the most CPU time, or else the main one.
func runningThread(pid int) int {
	found, most := pid, -1
	for _, tid := range numbered(procDir(pid) + "/task") {
		if state, _ := readState(threadDir(pid, tid)); state == "R" {
			nanoseconds, _, _ := strings.Cut(readFile(threadDir(pid, tid)+"/schedstat"), " ")
			if used, _ := strconv.Atoi(nanoseconds); used > most {
				found, most = tid, used
			}
		}
	}
	return found
}
