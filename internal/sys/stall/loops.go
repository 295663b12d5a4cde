package stall

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

const (
	watchTime  = 350 * time.Millisecond // for which a process is watched for the commands that it starts
	watchPause = 5 * time.Millisecond   // between two looks

	maxScript   = 1 << 20 // bytes of a shell script that is searched for a loop
	maxLoop     = 120     // bytes of a loop that is shown with its body
	maxRepeated = 3       // commands that are named for one process
)

// describeLoops changes the waits of the processes that keep starting a command, or whose child comes from a loop.
func (t *tree) describeLoops(list func() []int, waits map[int]string) {
	repeated := t.repeatedCommands(list)
	for _, p := range t.all {
		commands := repeated[p.pid]
		if len(commands) > 0 {
			waits[p.pid] = "keeps starting " + strings.Join(commands[:min(len(commands), maxRepeated)], " and ")
			p.children = slices.DeleteFunc(p.children, func(child *process) bool {
				return slices.Contains(commands, child.title) || !Alive(child.pid)
			})
		} else if waits[p.pid] == waitingForChild && len(p.children) == 1 {
			commands = []string{p.children[0].title}
		}
		if loop := loopAround(p.pid, commands); loop != "" {
			waits[p.pid] += ", in its loop at " + loop
		}
	}
}

// repeatedCommands watches the tree for a moment, if a process of it may be polling.
// It returns, by parent, the titles of the children that come and go.
func (t *tree) repeatedCommands(list func() []int) map[int][]string {
	if !slices.ContainsFunc(t.all, (*process).mayBePolling) {
		return nil
	}
	type child struct {
		parent int
		title  string
	}
	seen := map[int]child{}
	for end := time.Now().Add(watchTime); time.Now().Before(end); time.Sleep(watchPause) {
		for _, p := range readTree(list()).all {
			// It has started its program, and has not ended.
			if p.title != "" && !p.isSubshell() && arguments(p.pid)[0] != "" {
				seen[p.pid] = child{p.parent, p.title}
			}
		}
	}
	alike, repeated := map[child][]int{}, map[int][]string{}
	for pid, c := range seen {
		alike[c] = append(alike[c], pid)
	}
	isNew := func(pid int) bool { return !slices.ContainsFunc(t.all, func(p *process) bool { return p.pid == pid }) }
	hasEnded := func(pid int) bool { return !Alive(pid) }
	for c, pids := range alike {
		if len(pids) > 1 && slices.ContainsFunc(pids, isNew) && slices.ContainsFunc(pids, hasEnded) {
			repeated[c.parent] = append(repeated[c.parent], c.title)
			slices.Sort(repeated[c.parent])
		}
	}
	return repeated
}

// mayBePolling reports whether p has run for a while, has seen children end, and is not waiting for an old one.
func (p *process) mayBePolling() bool {
	const faultsOfEndedChildren = 8
	fields := statFields(procDir(p.pid))
	isYoung := func(child *process) bool { return age(child.pid) < watchTime }
	return len(fields) > faultsOfEndedChildren && fields[faultsOfEndedChildren] != "0" && age(p.pid) > 2*watchTime &&
		(len(p.children) == 0 || slices.ContainsFunc(p.children, isYoung))
}

// age is how long ago a process started, or 0 if it has gone.
func age(pid int) time.Duration {
	const startTime, tick = 19, 10 * time.Millisecond
	fields := statFields(procDir(pid))
	if len(fields) <= startTime {
		return 0
	}
	seconds, _, _ := strings.Cut(readFile("/proc/uptime"), " ")
	uptime, _ := time.ParseDuration(seconds + "s")
	ticks, _ := strconv.ParseInt(fields[startTime], 10, 64)
	return uptime - time.Duration(ticks)*tick
}

// loopAround is findLoop for the script that a shell is reading, if it is one.
func loopAround(pid int, commands []string) string {
	args := arguments(pid)
	if len(commands) == 0 || !strings.HasSuffix(args[0], "sh") {
		return ""
	}
	for _, fd := range numbered(procDir(pid) + "/fd") {
		isScript := func(arg string) bool { return filepath.Base(arg) == filepath.Base(link(pid, fd)) }
		if fd >= 10 && slices.ContainsFunc(args[1:], isScript) { // shells leave the first ten to the script
			script, _ := fsutil.ReadFile(fdPath(pid, fd), maxScript) // "" has no loop
			return findLoop(script, commands)
		}
	}
	return ""
}

// findLoop returns the line and the text of the while or until loop that starts the commands,
// or "" unless it is the only place in the script that can.
func findLoop(script string, commands []string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return ""
	}
	loops := map[*syntax.WhileClause]bool{}
	var path []*syntax.WhileClause // for each node that the walk is in, the innermost loop, or nil
	syntax.Walk(file, func(n syntax.Node) bool {
		if n == nil {
			path = path[:len(path)-1]
			return true
		}
		loop, _ := n.(*syntax.WhileClause)
		if loop == nil && len(path) > 0 {
			loop = path[len(path)-1]
		}
		if call, ok := n.(*syntax.CallExpr); ok &&
			slices.ContainsFunc(commands, func(title string) bool { return canStart(call, title) }) {
			loops[loop] = true
		}
		path = append(path, loop)
		return true
	})
	if len(loops) != 1 || loops[nil] {
		return ""
	}
	loop := slices.Collect(maps.Keys(loops))[0]
	text := oneLine(loop)
	if len(text) > maxLoop || strings.Contains(text, "\n") {
		text, _, _ = strings.Cut(script[loop.Pos().Offset():loop.DoPos.Offset()], "\n")
	}
	return fmt.Sprintf("line %d: %s", loop.Pos().Line(), strings.TrimRight(text, "; \t"))
}

// canStart reports whether a call agrees with a process's title, as far as its words are literal.
func canStart(call *syntax.CallExpr, title string) bool {
	words := strings.Fields(strings.TrimSuffix(title, " ..."))
	for i, arg := range call.Args[:min(len(call.Args), len(words))] {
		switch literal := arg.Lit(); {
		case i == 0 && filepath.Base(literal) != words[0]:
			return false
		case literal == "" || strings.ContainsAny(literal, `*?[~\`):
			return true
		case i > 0 && literal != words[i]:
			return false
		}
	}
	return len(call.Args) > 0 && len(words) > 0
}

func oneLine(n syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, n) // a Builder takes all
	return text.String()
}
