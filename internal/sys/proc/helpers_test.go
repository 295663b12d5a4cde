package proc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/sys/unix"
)

// hostRole names, in the environment, the entry of hosts to play.
const hostRole = "PROC_TEST_HOST"

// hosts are programs that use the package in a process of their own, for tests
// that need a particular state of the whole process.
var hosts = map[string]func(){}

// TestMain fails the run if the tests leave a goroutine, descriptor or child.
func TestMain(m *testing.M) {
	if role := os.Getenv(hostRole); role != "" {
		hosts[role]()
		return
	}
	before := openDescriptors()
	status := m.Run()
	leak := goleak.Find()
	if after := openDescriptors(); after != before {
		leak = fmt.Errorf("%d descriptors before the tests, %d after", before, after)
	}
	if pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); err == nil {
		leak = fmt.Errorf("a child is left (wait4 gave %d)", pid)
	}
	if leak != nil {
		fmt.Println("leak:", leak)
		status = 1
	}
	os.Exit(status)
}

func openDescriptors() int {
	if r, w, err := os.Pipe(); err == nil { // makes the runtime open its poller
		r.Close()
		w.Close()
	}
	fds, _ := numberedEntries(fdDir)
	return len(fds)
}

func newGroup(t testing.TB) *Group {
	g := new(Group)
	t.Cleanup(func() { g.Close() })
	return g
}

func shell(script string, args ...string) Spec {
	return Spec{
		Path: "/bin/sh",
		Args: append([]string{"sh", "-c", script, "sh"}, args...),
		Env:  []string{"PATH=" + os.Getenv("PATH")},
	}
}

// host runs a script in which "$1" is the test binary, playing role.
func host(t *testing.T, role, script string) Spec {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	s := shell(script, self)
	s.Env = append(s.Env, hostRole+"="+role, "GORACE=atexit_sleep_ms=0")
	s.Merge = true
	return s
}

// printRun is for hosts: it runs a script and prints what came of it.
func printRun(script string) {
	var g Group
	defer g.Close()
	r, err := g.Run(context.Background(), shell(script))
	fmt.Print(r.Stdout)
	if err != nil {
		fmt.Println(err)
	}
}

func run(t testing.TB, g *Group, s Spec) Result {
	t.Helper()
	if s.Timeout == 0 {
		s.Timeout = time.Minute
	}
	r, err := g.Run(t.Context(), s)
	check(t, err)
	return r
}

// runUntilOutput cancels a command once it has written to stdout.
func runUntilOutput(t *testing.T, g *Group, s Spec) Result {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var out strings.Builder
	s.Timeout = time.Minute
	s.Stdout = writerFunc(func(data []byte) (int, error) {
		cancel()
		return out.Write(data)
	})
	r, err := g.Run(ctx, s)
	check(t, err)
	r.Stdout = out.String()
	return r
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, got, want Result) {
	t.Helper()
	if (got.Stall != nil) != (got.Stop == TimedOut) {
		t.Errorf("with stop %v, the diagnosis is %v", got.Stop, got.Stall)
	}
	got.Pid, got.Duration, got.Late, got.Stall = 0, 0, want.Late, nil
	if got != want {
		t.Errorf("got  %.200s\nwant %.200s", fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
	}
}

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := LookPath(program, os.Getenv("PATH"), "/"); err != nil {
		t.Skip(err)
	}
}

func writeFile(t *testing.T, dir, name, text string, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), mode))
	return path
}

func pidsIn(t *testing.T, text string) []int {
	t.Helper()
	var pids []int
	for field := range strings.FieldsSeq(text) {
		pid, err := strconv.Atoi(field)
		check(t, err)
		pids = append(pids, pid)
	}
	if len(pids) == 0 {
		t.Fatal("the command printed no pid")
	}
	return pids
}

func expectGone(t *testing.T, pids []int) {
	t.Helper()
	for _, pid := range pids {
		if alive(pid) {
			t.Errorf("process %d is still running", pid)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func exists(path string) func() bool {
	return func() bool {
		_, err := os.Stat(path)
		return err == nil
	}
}

func concurrently(n int, work func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { work(i) })
	}
	all.Wait()
}
