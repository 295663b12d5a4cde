// Package stall explains a command that hangs: what each of its processes is waiting on, and where
// a Go program's goroutines are. It reads /proc, so it finds nothing on other systems.
package stall

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// A Report is what is known of a command that ran out of time.
type Report struct {
	Processes  string // a line for each, with children indented
	Goroutines string // those of its Go programs that are in the programs' own code
	Quit       bool   // a Go program was sent SIGQUIT, so the output may hold its dump
}

const (
	maxProcesses = 200 // that are examined, so that a fork bomb does not hold up the clean-up
	maxLines     = 20
	maxTitle     = 60 // bytes of a command line
)

// A process is one member of a command's session.
type process struct {
	pid, parent int
	title       string
	children    []*process
}

// isSubshell reports whether p is a fork of its parent that has not started another program.
func (p *process) isSubshell() bool { return slices.Equal(arguments(p.pid), arguments(p.parent)) }

const waitingForChild = "waiting for a child"

// A tree is the processes of one command.
type tree struct {
	all, roots []*process
}

// readTree reads the processes that are still there. The first is the command itself.
func readTree(pids []int) *tree {
	t, byPid := &tree{}, map[int]*process{}
	for i, pid := range pids[:min(len(pids), maxProcesses)] {
		if !Alive(pid) {
			continue
		}
		p := &process{pid: pid, title: Title(pid)}
		if i == 0 { // whose arguments the report has already shown
			p.title = name(pid)
		}
		_, p.parent = readState(procDir(pid))
		t.all, byPid[pid] = append(t.all, p), p
	}
	for _, p := range t.all {
		if parent := byPid[p.parent]; parent != nil {
			parent.children = append(parent.children, p)
		} else {
			t.roots = append(t.roots, p)
		}
	}
	return t
}

// Describe says what each of a command's processes is waiting on. list gives them, the command itself first.
func Describe(list func() []int) string {
	pids := list()
	t := readTree(pids)
	waits := t.waits()
	t.describeLoops(list, waits)
	var lines []string
	var add func(indent string, siblings []*process)
	add = func(indent string, siblings []*process) {
		for _, p := range siblings {
			for indent != "" && len(p.children) == 1 && p.isSubshell() && waits[p.pid] == waitingForChild {
				p = p.children[0]
			}
			lines = append(lines, indent+p.title+": "+waits[p.pid])
			add(indent+"  ", p.children)
		}
	}
	add("", t.roots)
	lines = countRepeats(lines)
	if len(lines) > maxLines || len(pids) > maxProcesses {
		lines = append(lines[:min(len(lines), maxLines)], fmt.Sprintf("[... %d processes in all]", len(pids)))
	}
	return strings.Join(lines, "\n")
}

// countRepeats replaces each run of equal lines by one, with its count.
func countRepeats(lines []string) (counted []string) {
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && lines[n] == lines[0] {
			n++
		}
		line := lines[0]
		if n > 1 {
			line += fmt.Sprintf(" (%d of these)", n)
		}
		counted, lines = append(counted, line), lines[n:]
	}
	return counted
}

// Title returns the start of a process's command line, or "" if it has gone. It never
// cuts inside an argument, so a secret stays whole for masking.
func Title(pid int) string {
	title, args := name(pid), arguments(pid)
	if len(args) > 1 && strings.HasPrefix(filepath.Base(args[1]), title) && !isNamed(args[0], title) {
		args = args[1:] // a script, after its interpreter
	}
	for _, arg := range args[1:] {
		if len(title)+len(arg) > maxTitle || strings.Contains(arg, "\n") {
			return title + " ..."
		}
		if arg == "-e" && slices.Contains(args, "-c") {
			break // a subshell, which has the whole text of sh()
		}
		title += " " + arg
	}
	return strings.TrimSpace(title)
}

// name returns the name of a process's program or script. The kernel keeps only 15 bytes of it.
func name(pid int) string {
	short := strings.TrimSuffix(readFile(procDir(pid)+"/comm"), "\n")
	if first := arguments(pid)[0]; len(short) == 15 && isNamed(first, short) {
		return filepath.Base(first)
	}
	return short
}

func isNamed(path, short string) bool { return strings.HasPrefix(filepath.Base(path), short) }

// arguments returns a process's argv, with at least one item.
func arguments(pid int) []string {
	return strings.Split(strings.TrimSuffix(readFile(procDir(pid)+"/cmdline"), "\x00"), "\x00")
}

// Alive reports whether a process exists and some thread of it has not exited.
func Alive(pid int) bool {
	state, _ := readState(procDir(pid))
	return state != "" && (state != "Z" && state != "X" || len(numbered(procDir(pid)+"/task")) > 1)
}

// readState returns the state letter and the parent from the stat file of a process or thread.
func readState(dir string) (state string, parent int) {
	fields := statFields(dir)
	if len(fields) < 2 {
		return "", 0
	}
	parent, _ = strconv.Atoi(fields[1])
	return fields[0], parent
}

// statFields returns the fields of a stat file that follow the name.
func statFields(dir string) []string {
	stat := readFile(dir + "/stat")
	return strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
}

// Disposition says whether a process "catches", "ignores" or "blocks" a signal, or else returns "".
func Disposition(pid int, signal syscall.Signal) string {
	status := readFile(procDir(pid) + "/status")
	for _, mask := range [][2]string{{"SigIgn:", "ignores"}, {"SigCgt:", "catches"}, {"SigBlk:", "blocks"}} {
		var bits uint64
		_, rest, _ := strings.Cut(status, "\n"+mask[0])
		if _, err := fmt.Sscanf(rest, "%x", &bits); err == nil && signal > 0 && bits>>(signal-1)&1 != 0 {
			return mask[1]
		}
	}
	return ""
}

func procDir(pid int) string { return "/proc/" + strconv.Itoa(pid) }

func fdPath(pid, fd int) string { return fmt.Sprintf("/proc/%d/fd/%d", pid, fd) }

func link(pid, fd int) string {
	target, _ := os.Readlink(fdPath(pid, fd))
	return target
}

// readFile returns "" for a file that cannot be read, as when its process has gone.
func readFile(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// numbered lists, in order, the entries of a directory of threads or descriptors.
func numbered(dir string) (numbers []int) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.SortFunc(numbers, cmp.Compare)
	return numbers
}
