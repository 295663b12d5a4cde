package proc

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func alive(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err == nil && !strings.Contains(string(status), "State:\tZ") && !strings.Contains(string(status), "State:\tX")
}

func init() {
	hosts["signals"] = func() {
		ShieldFromIgnoredSignals()
		_ = unix.Kill(os.Getpid(), unix.SIGHUP) // must still do nothing
		printRun("exec grep SigIgn /proc/self/status")
	}
	hosts["descriptors"] = func() { printRun("ls /proc/$$/fd; true") }
	hosts["marked descriptors"] = func() {
		ShieldFromInheritedFiles()
		hosts["descriptors"]()
		fmt.Println("highest", highestInheritedFD())
	}
	hosts["terminal"] = func() {
		if _, err := os.Open("/dev/tty"); err != nil {
			fmt.Println("the host has no terminal:", err)
		}
		printRun("bash --norc -ic true; (stty raw </dev/tty) || echo refused")
	}
	hosts["flood"] = func() {
		var g Group
		defer g.Close()
		r, _ := g.Run(context.Background(), shell("exec yes"))
		var usage unix.Rusage
		_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
		fmt.Println(int(r.Stop), len(r.Stdout), strings.Count(r.Stdout, "y"), usage.Maxrss<<10)
	}
}

func TestCommandsGetDefaultDispositionsFromAHostThatIgnoresSignals(t *testing.T) {
	r := run(t, newGroup(t), host(t, "signals", `trap '' HUP INT QUIT PIPE TERM USR1 CONT TSTP TTIN TTOU; exec "$1"`))
	ignored, err := strconv.ParseUint(strings.TrimSpace(strings.TrimPrefix(r.Stdout, "SigIgn:")), 16, 64)
	check(t, err)
	if named := ignored & (1<<lastNamedSignal - 1); named != 0 {
		t.Errorf("the command ignores the signals %b", named)
	}
}

func TestCommandsGetAnEmptySignalMaskAndTheHostKeepsItsOwn(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var blocked, saved, after unix.Sigset_t
	blocked.Val[0] = 1 << (unix.SIGUSR1 - 1)
	check(t, unix.PthreadSigmask(unix.SIG_SETMASK, &blocked, &saved))
	grep, err := LookPath("grep", os.Getenv("PATH"), "/")
	check(t, err)
	r := run(t, newGroup(t), Spec{Path: grep, Args: []string{"grep", "SigBlk", "/proc/self/status"}})
	check(t, unix.PthreadSigmask(unix.SIG_SETMASK, &saved, &after))
	expect(t, r, Result{Stdout: "SigBlk:\t0000000000000000\n"})
	if after != blocked {
		t.Errorf("the host's mask became %x", after.Val[0])
	}
}

func TestCommandsDoNotInheritTheHostsDescriptors(t *testing.T) {
	r := run(t, newGroup(t), host(t, "descriptors", `exec "$1" 3</dev/null 9>&1`))
	expect(t, r, Result{Stdout: "0\n1\n2\n"})
	r = run(t, newGroup(t), host(t, "marked descriptors", `exec "$1" 3</dev/null 9>&1`))
	expect(t, r, Result{Stdout: "0\n1\n2\nhighest 2\n"})
}

func TestCommandsNeitherStopNorAlterTheHostsTerminal(t *testing.T) {
	need(t, "bash")
	master, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		t.Skip(err)
	}
	defer unix.Close(master)
	check(t, unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(master, unix.TIOCGPTN)
	check(t, err)
	before, err := unix.IoctlGetTermios(master, unix.TCGETS)
	check(t, err)

	// A session leader that opens a terminal makes it its controlling one.
	r := run(t, newGroup(t), host(t, "terminal", fmt.Sprintf(`exec "$1" <>/dev/pts/%d`, number)))
	expect(t, r, Result{Stdout: "refused\n"})
	after, err := unix.IoctlGetTermios(master, unix.TCGETS)
	check(t, err)
	if *after != *before {
		t.Errorf("the terminal changed from %+v to %+v", before, after)
	}
}

func TestEndlessOutputStopsAtTheLimitInBoundedMemory(t *testing.T) {
	t.Parallel()
	r := run(t, newGroup(t), host(t, "flood", `exec "$1"`))
	var stop, size, lines, peak int
	if _, err := fmt.Sscan(r.Stdout, &stop, &size, &lines, &peak); err != nil {
		t.Fatalf("%v in %q", err, r.Stdout)
	}
	if Stop(stop) != Flooded || size != MaxOutput || lines != MaxOutput/2 {
		t.Errorf("stop %d, with %d bytes in %d lines", stop, size, lines)
	}
	// The race detector shadows the heap, which multiplies the peak.
	build, _ := debug.ReadBuildInfo()
	if !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) && peak > MaxOutput*5/4 {
		t.Errorf("memory peaked at %d MiB", peak>>20)
	}
}

func TestUnreadInputRaisesNoSIGPIPEInTheHost(t *testing.T) {
	caught := make(chan os.Signal, 2)
	signal.Notify(caught, syscall.SIGPIPE, syscall.SIGWINCH)
	defer signal.Stop(caught)
	s := shell("exec <&-; sleep 0.05")
	s.Stdin = strings.Repeat("x", 10<<20)
	expect(t, run(t, newGroup(t), s), Result{})
	check(t, unix.Kill(os.Getpid(), unix.SIGWINCH)) // arrives after any SIGPIPE
	if sig := <-caught; sig != syscall.SIGWINCH {
		t.Errorf("the host got %v", sig)
	}
}

func TestALeaderKeepsItsPidOnlyWhileItsSessionHasMembers(t *testing.T) {
	g := newGroup(t)
	taken := func(script string) func() bool {
		return exists(fmt.Sprint("/proc/", pidsIn(t, run(t, g, shell(script)).Stdout)[0]))
	}
	if taken("echo $$; sleep 0")() {
		t.Error("a leader that left nothing was not reaped")
	}
	leader := taken("sleep 600 >/dev/null 2>&1 & echo $$")
	if !leader() {
		t.Error("a leader was reaped before its session was over")
	}
	if g.Close(); leader() {
		t.Error("Close did not reap the leader")
	}
}

func TestAChildThatForksAwayAtOnceIsStillFound(t *testing.T) {
	concurrently(4, func(int) {
		for range 10 {
			var g Group
			r, err := g.Run(t.Context(), shell("exec >/dev/null 2>&1; ( ( ( (exec sleep 600) & ) & ) & ) &"))
			if had := g.Close(); err != nil || r.Status != 0 || !had {
				t.Errorf("result %+v, error %v, leftovers %v", r, err, had)
			}
		}
	})
}

func TestAnOpenScriptIsRetriedUntilItIsClosed(t *testing.T) {
	t.Parallel()
	g, path := newGroup(t), writeFile(t, t.TempDir(), "script", "#!/bin/sh\necho ran\n", 0o755)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	check(t, err)
	defer file.Close()
	_, err = g.Run(t.Context(), Spec{Path: path, Args: []string{path}})
	if err == nil || !strings.Contains(err.Error(), "still open for writing") {
		t.Errorf("got %v", err)
	}
	go file.Close()
	expect(t, run(t, g, Spec{Path: path, Args: []string{path}}), Result{Stdout: "ran\n"})
}
