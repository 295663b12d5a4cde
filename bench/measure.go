package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A row compares starcheck with one peer on the same work.
type row struct {
	name       string
	prepare    func(dir string) error // writes the work where both will run; may be nil
	setUp      *command               // runs once after that; may be nil
	ours, peer command
	everyday   bool    // it counts in the geometric mean
	maxRuns    int     // for slow work, a bound on the runs; with 1 there is no warm-up
	repeats    int     // for quick or noisy work, a factor for the runs
	maxRatio   float64 // of starcheck's median time to the peer's
	maxMiB     float64 // starcheck's peak memory stays under this; 0 for no target
}

// A command is one side of a row, with the verdict that it must give.
type command struct {
	tool     tool
	args     []string
	halves   []string // for a tool without jobs: it runs once for each of these, at the same time
	inModule bool     // it runs in this directory, and finds the work at $BENCH_WORK
	stdin    string   // a file of the work
	status   int
	lines    map[string]int // how many lines of output match each regular expression
}

type measure struct{ seconds, mib float64 }

// A lab is the directory that holds the built tools and the work.
type lab string

// compare gives each side's median time and highest peak of memory. The sides
// take turns, after one run each that warms the caches and does not count.
func (l lab) compare(ctx context.Context, r row, runs int) (ours, theirs measure, err error) {
	work, err := os.MkdirTemp(string(l), "work")
	if err != nil {
		return ours, theirs, err
	}
	defer os.RemoveAll(work)
	if r.prepare != nil {
		if err := r.prepare(work); err != nil {
			return ours, theirs, err
		}
	}
	if r.setUp != nil {
		if _, err := l.run(ctx, *r.setUp, work); err != nil {
			return ours, theirs, err
		}
	}
	// A child's peak memory starts from its parent's, which preparing has raised. Only Linux can reset it.
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	var taken [2][]measure
	runs, warmUps := min(runs*max(r.repeats, 1), cmp.Or(r.maxRuns, math.MaxInt)), 1
	if r.maxRuns == 1 {
		warmUps = 0
	}
	for range warmUps + runs {
		for side, c := range []command{r.ours, r.peer} {
			m, err := l.run(ctx, c, work)
			if err != nil {
				return ours, theirs, fmt.Errorf("%s: %w", c.tool.name, err)
			}
			taken[side] = append(taken[side], m)
		}
	}
	return sumUp(taken[0][warmUps:]), sumUp(taken[1][warmUps:]), nil
}

func sumUp(taken []measure) (sum measure) {
	var times []float64
	for _, m := range taken {
		times, sum.mib = append(times, m.seconds), max(sum.mib, m.mib)
	}
	slices.Sort(times)
	sum.seconds = (times[(len(times)-1)/2] + times[len(times)/2]) / 2
	return sum
}

// run times c once. Its input and output stay in files, because a child's peak
// memory starts from that of its parent.
func (l lab) run(ctx context.Context, c command, work string) (m measure, err error) {
	binary, err := l.find(ctx, c.tool)
	if err != nil {
		return m, err
	}
	output, err := os.OpenFile(filepath.Join(string(l), "output"), os.O_RDWR|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return m, err
	}
	defer output.Close()
	cmd := exec.CommandContext(ctx, binary, c.args...)
	if c.halves != nil {
		script := `a=$1 b=$2; shift 2; "$@" "$a" & "$@" "$b" && wait $!`
		cmd = exec.CommandContext(ctx, "sh", slices.Concat([]string{"-c", script, "sh"}, c.halves, cmd.Args)...)
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = work, output, output
	if c.inModule {
		cmd.Dir = ""
	}
	cmd.Env = append(os.Environ(), "TMPDIR="+string(l), "BENCH_WORK="+work, "XDG_CACHE_HOME="+string(l)+"/cache")
	cmd.Env = append(cmd.Env, "GOCACHE="+goCache())
	if c.stdin != "" {
		input, err := os.Open(filepath.Join(work, c.stdin))
		if err != nil {
			return m, err
		}
		defer input.Close()
		cmd.Stdin = input
	}

	start := time.Now()
	err = cmd.Run()
	m.seconds = time.Since(start).Seconds()
	if cmd.ProcessState == nil {
		return m, err
	}
	m.mib = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes
		m.mib /= 1024
	}
	if _, err := output.Seek(0, io.SeekStart); err != nil {
		return m, err
	}
	return m, c.judge(cmd.ProcessState.ExitCode(), output)
}

// judge returns an error unless the command gave the right verdict.
func (c command) judge(status int, output io.Reader) error {
	seen := map[*regexp.Regexp]int{}
	for pattern := range c.lines {
		seen[regexp.MustCompile(pattern)] = 0
	}
	var last []byte
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		last = append(last[:0], lines.Bytes()...)
		for re := range seen {
			if re.Match(last) {
				seen[re]++
			}
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	if status != c.status {
		return fmt.Errorf("exit status %d, want %d; the last line was %q", status, c.status, last)
	}
	for re, n := range seen {
		if want := c.lines[re.String()]; n != want {
			return fmt.Errorf("%d lines match %q, want %d; the last line was %q", n, re, want, last)
		}
	}
	return nil
}

// goCache is the caller's, which a private XDG_CACHE_HOME would otherwise move.
var goCache = sync.OnceValue(func() string {
	out, _ := exec.Command("go", "env", "GOCACHE").Output() // go says so if it is missing
	return strings.TrimSpace(string(out))
})
