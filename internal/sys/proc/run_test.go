package proc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestRunReportsOutputAndHowTheCommandEnded(t *testing.T) {
	for script, want := range map[string]Result{
		`printf 'a\0\377\r\n'; echo b >&2; exit 3`: {Stdout: "a\x00\xff\r\n", Stderr: "b\n", Status: 3},
		`echo ok; kill -KILL $$`:                   {Stdout: "ok\n", Status: 137, Signal: syscall.SIGKILL},
		`exit 137`:                                 {Status: 137},
		`echo a; echo b >/dev/stdout`:              {Stdout: "a\nb\n"},
		`exec >&- 2>&-; sleep 0.05; exit 4`:        {Status: 4},
	} {
		t.Run(script, func(t *testing.T) { expect(t, run(t, newGroup(t), shell(script)), want) })
	}
}

func TestACommandGetsItsDirectoryAndOnlyItsEnvironment(t *testing.T) {
	t.Setenv("HOST_ONLY", "leaked")
	s := shell(`cat file; echo "$GIVEN$HOST_ONLY $1"`, "two words")
	s.Dir, s.Env = t.TempDir(), append(s.Env, "GIVEN=yes")
	writeFile(t, s.Dir, "file", "here ", 0o644)
	expect(t, run(t, newGroup(t), s), Result{Stdout: "here yes two words\n"})
}

func TestMergeKeepsTheTrueOrder(t *testing.T) {
	s := shell("echo 1; echo 2 >&2; echo 3")
	s.Merge = true
	expect(t, run(t, newGroup(t), s), Result{Stdout: "1\n2\n3\n"})
}

func init() {
	hosts["cat"] = func() { printRun("cat; echo end") }
}

func TestACommandDoesNotReadTheHostsStdin(t *testing.T) {
	s := host(t, "cat", `exec "$1"`)
	s.Stdin = strings.Repeat("for the host\n", 1<<20)
	expect(t, run(t, newGroup(t), s), Result{Stdout: "end\n"})
}

func TestTenMegabytesOfInputNeverBlock(t *testing.T) {
	var text strings.Builder
	for i := 0; text.Len() < 10<<20; i++ {
		fmt.Fprintln(&text, i, strings.Repeat("-", 100))
	}
	for script, want := range map[string]Result{
		"cat":       {Stdout: text.String()},
		"cat >&2":   {Stderr: text.String()},
		"true":      {},
		"head -c 1": {Stdout: "0"},
	} {
		s := shell(script)
		s.Stdin = text.String()
		expect(t, run(t, newGroup(t), s), want)
	}
}

func TestWritersGetTheStreamsAndNothingIsKept(t *testing.T) {
	var stdout, stderr strings.Builder
	s := shell("echo out; echo err >&2")
	s.Stdout, s.Stderr = &stdout, &stderr
	expect(t, run(t, newGroup(t), s), Result{})
	if stdout.String() != "out\n" || stderr.String() != "err\n" {
		t.Errorf("got %q and %q", &stdout, &stderr)
	}
}

func TestAWriterHasNoLimit(t *testing.T) {
	t.Parallel()
	total := 0
	s := shell(fmt.Sprint("head -c ", MaxOutput+1, " /dev/zero"))
	s.Stdout = writerFunc(func(data []byte) (int, error) {
		total += len(data)
		return len(data), nil
	})
	expect(t, run(t, newGroup(t), s), Result{})
	if total != MaxOutput+1 {
		t.Errorf("got %d bytes", total)
	}
}

func TestAFailingWriterDoesNotDisturbTheCommand(t *testing.T) {
	s := shell("head -c 1000000 /dev/zero")
	s.Stdout = writerFunc(func([]byte) (int, error) { return 0, errors.New("full") })
	expect(t, run(t, newGroup(t), s), Result{})
}

func TestOutputFromBeforeTheExitSurvivesAStarvedPump(t *testing.T) {
	s := shell("sleep 600 & echo last words")
	p, err := start(&s)
	check(t, err)
	eventually(t, "the command exits", p.session.checkExit)
	p.session.ended = p.session.ended.Add(-2 * linger)
	p.pump(func() bool { return false })
	expect(t, p.result(), Result{Stdout: "last words\n"})
	newGroup(t).adopt(p.release())
}

func TestTheExitIsSeenWithoutADescriptorForIt(t *testing.T) {
	s := shell("exec >&- 2>&-; sleep 0.02; exit 5")
	p, err := start(&s)
	check(t, err)
	closeFD(&p.exitFD)
	p.pump(func() bool { return false })
	expect(t, p.result(), Result{Status: 5})
	newGroup(t).adopt(p.release())
}

func TestACommandThatEndedInTimeBehindASlowWriterDidNotTimeOut(t *testing.T) {
	t.Parallel()
	s := shell("echo a; sleep 0.01")
	s.Timeout = time.Hour
	p, err := start(&s)
	check(t, err)
	eventually(t, "the command exits", func() bool {
		_, exited, _ := peekExit(p.session.id)
		return exited
	})
	p.timeout = time.Nanosecond
	p.pump(func() bool { return false })
	expect(t, p.result(), Result{Stdout: "a\n"})
	newGroup(t).adopt(p.release())
}

func TestScriptsWrittenWhileOthersStartAreNeverBusy(t *testing.T) {
	g, dir := newGroup(t), t.TempDir()
	concurrently(20, func(worker int) {
		for i := range 10 {
			path := filepath.Join(dir, fmt.Sprint(worker, "-", i))
			if err := os.WriteFile(path, []byte("#!/bin/sh\necho ran\n"), 0o755); err != nil {
				t.Error(err)
			}
			if r, err := g.Run(t.Context(), Spec{Path: path, Args: []string{path}}); err != nil || r.Stdout != "ran\n" {
				t.Errorf("result %+v, error %v", r, err)
			}
		}
	})
}

func TestSignalNamesReadBack(t *testing.T) {
	for _, name := range SignalNames() {
		for _, spelling := range []string{name, strings.TrimPrefix(name, "SIG")} {
			if sig, ok := ParseSignal(spelling); !ok || SignalName(sig) != name {
				t.Errorf("%s gave %s, %v", spelling, SignalName(sig), ok)
			}
		}
	}
	if sig, _ := ParseSignal("TERM"); sig != syscall.SIGTERM || SignalName(40) != "signal 40" {
		t.Errorf("TERM is %d, and 40 is %s", sig, SignalName(40))
	}
	for _, name := range []string{"", "SIG", "any", "SIGSIGTERM", "15"} {
		if _, ok := ParseSignal(name); ok {
			t.Errorf("%q is a signal", name)
		}
	}
}

func BenchmarkEcho(b *testing.B) {
	ShieldFromInheritedFiles()
	g, s := newGroup(b), Spec{Path: "/bin/echo", Args: []string{"echo", "hello"}}
	b.ReportAllocs()
	for b.Loop() {
		if r := run(b, g, s); r.Stdout != "hello\n" {
			b.Fatalf("got %+v", r)
		}
	}
}

func BenchmarkLongOutput(b *testing.B) {
	const size = 64 << 20
	g, s := newGroup(b), shell(fmt.Sprint("head -c ", size, " /dev/zero"))
	b.SetBytes(size)
	for b.Loop() {
		if r := run(b, g, s); len(r.Stdout) != size {
			b.Fatalf("got %d bytes", len(r.Stdout))
		}
	}
}
