package proc

import (
	"context"
	"errors"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestABackgroundChildDoesNotHoldUpRunAndEndsWithTheGroup(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"holding the pipes":        "sleep 600 & echo $!",
		"without the pipes":        "sleep 600 >/dev/null 2>&1 & echo $!",
		"of an old command":        "sleep 600 >/dev/null 2>&1 & echo $!; sleep 0.15",
		"that ignores SIGTERM":     "trap '' TERM; sleep 600 & echo $!",
		"that is stopped":          "sleep 600 & kill -STOP $!; echo $!",
		"in another process group": "bash -c 'set -m; sleep 600 & echo $!' 2>/dev/null",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need(t, "bash")
			g := newGroup(t)
			r := run(t, g, shell(script))
			pids := pidsIn(t, r.Stdout)
			if r.Stop != NotStopped || r.Status != 0 || !alive(pids[0]) {
				t.Errorf("result %+v, child alive: %v", r, alive(pids[0]))
			}
			if !g.Close() {
				t.Error("Close reported no leftovers")
			}
			expectGone(t, pids)
		})
	}
}

func TestABackgroundChildCanGoOnWriting(t *testing.T) {
	t.Parallel()
	g, dir := newGroup(t), t.TempDir()
	s := shell(`(until [ -e go ]; do sleep 0.01; done
		head -c 1000000 /dev/zero && head -c 1000000 /dev/zero >&2 && : >wrote) & echo up`)
	s.Dir = dir
	expect(t, run(t, g, s), Result{Stdout: "up\n"})
	writeFile(t, dir, "go", "", 0o644)
	eventually(t, "the child has written", exists(filepath.Join(dir, "wrote")))
}

func TestATimeOutEndsACommandThatIgnoresSIGTERMAndKeepsItsOutput(t *testing.T) {
	t.Parallel()
	s := shell("trap '' TERM; echo step1 >&2; sleep 600 & echo $!; wait; true")
	s.Timeout = time.Second
	r := run(t, newGroup(t), s)
	expect(t, r, Result{Stdout: r.Stdout, Stderr: "step1\n", Status: 137, Signal: syscall.SIGKILL, Stop: TimedOut})
	expectGone(t, pidsIn(t, r.Stdout))
}

func TestCancellingEndsTheWholeTree(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"a child":                   "sleep 600 & echo $$ $!; wait",
		"another process group":     "exec bash -c 'set -m; sleep 600 & echo $$ $!; wait'",
		"a child that outlasts all": "trap '' TERM; sleep 600 >/dev/null 2>&1 & trap - TERM; echo $$ $!; wait",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			need(t, "bash")
			g := newGroup(t)
			r := runUntilOutput(t, g, shell(script))
			if r.Stop != Cancelled {
				t.Errorf("got %+v", r)
			}
			expectGone(t, pidsIn(t, r.Stdout))
			if g.Close() {
				t.Error("something was left for Close")
			}
		})
	}
}

func TestAStoppedCommandGetsTheGentleSignalAndItsLastWordsAreKept(t *testing.T) {
	s := shell("trap 'echo bye; exit 0' USR1; echo ready; while :; do kill -STOP $$; done")
	s.Gentle = syscall.SIGUSR1
	expect(t, runUntilOutput(t, newGroup(t), s), Result{Stdout: "ready\nbye\n", Stop: Cancelled})
}

func TestNothingStartsOnceTheContextHasEnded(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r, err := newGroup(t).Run(ctx, shell("echo ran"))
	check(t, err)
	expect(t, r, Result{Status: -1, Stop: Cancelled})
}

func TestCloseCancelsRunningCommandsAndRefusesNewOnes(t *testing.T) {
	g := newGroup(t)
	s := shell("echo up; exec sleep 600")
	s.Stdout = writerFunc(func(data []byte) (int, error) {
		go g.Close()
		return len(data), nil
	})
	expect(t, run(t, g, s), Result{Status: 143, Signal: syscall.SIGTERM, Stop: Cancelled})
	if _, err := g.Run(t.Context(), shell("true")); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestCloseLeavesOtherGroupsAlone(t *testing.T) {
	const script = "sleep 600 >/dev/null 2>&1 & echo $!"
	first, second := newGroup(t), newGroup(t)
	ended := pidsIn(t, run(t, first, shell(script)).Stdout)
	spared := pidsIn(t, run(t, second, shell(script)).Stdout)
	first.Close()
	expectGone(t, ended)
	if !alive(spared[0]) {
		t.Error("the other group's child has ended")
	}
}

func TestAGroupDoesNotGrowWithWhatHasEnded(t *testing.T) {
	g := newGroup(t)
	for range 40 {
		pid := pidsIn(t, run(t, g, shell("sleep 600 >/dev/null 2>&1 & echo $!")).Stdout)[0]
		check(t, syscall.Kill(pid, syscall.SIGKILL))
		eventually(t, "the child ends", func() bool { return !alive(pid) })
	}
	if len(g.leftovers) > 8 {
		t.Errorf("the group holds %d leftovers", len(g.leftovers))
	}
	if g.Close() {
		t.Error("Close counted children that had ended")
	}
}
