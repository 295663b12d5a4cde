package world

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newHost(t *testing.T, s Settings) *Host {
	t.Helper()
	s.Root = testkit.RealTempDir(t)
	h, err := NewHost(s)
	testkit.Must(t, err)
	t.Cleanup(func() {
		testkit.Must(t, h.Close())
		if _, err := os.Lstat(h.dirs.top); err == nil {
			t.Errorf("%s is left behind", h.dirs.top)
		}
	})
	return h
}

func newWorld(t *testing.T, h *Host) *World {
	t.Helper()
	w, err := h.New(t.Context(), event.Case{ID: "a.star", File: "a.star"})
	testkit.Must(t, err)
	return w
}

func TestACaseFindsNothingThatAnEarlierOneLeft(t *testing.T) {
	h := newHost(t, Settings{})
	var paths []string
	for _, script := range []string{
		":", "touch .hidden", "touch $HOME/a", "mkdir $TMPDIR/d", "touch ../beside", "chmod 755 .", "chmod 500 ..",
		"rmdir $HOME", "rmdir $HOME; ln -s $TMPDIR $HOME", "rmdir $TMPDIR; touch $TMPDIR", ":",
	} {
		w := newWorld(t, h)
		if slices.Contains(paths, w.cwd) {
			t.Errorf("%s is used twice", w.cwd)
		}
		paths = append(paths, w.cwd)
		for dir, count := range map[string]int{string(w.dirs): 3, w.dirs.work(): 0, w.dirs.home(): 0, w.dirs.tmp(): 0} {
			info, err := os.Lstat(dir)
			testkit.Must(t, err)
			if entries, _ := os.ReadDir(dir); len(entries) != count || info.Mode() != os.ModeDir|0o700 {
				t.Errorf("before %q, %s is %v and holds %v", script, dir, info.Mode(), entries)
			}
		}
		done, err := w.Run(Shell(script))
		if out := w.End(err); out.Verdict != event.Pass || done.Status != 0 {
			t.Errorf("%q: %+v, %+v", script, out, done)
		}
	}
}

func TestTheEnvironmentHoldsOnlyWhatIsAskedFor(t *testing.T) {
	h := newHost(t, Settings{
		CallerEnv: []string{"HOME=/caller", "PATH=/bin", "PRIVATE=1", "PASSED=old", "PASSED=a=b"},
		PassEnv:   []string{"PASSED", "UNSET"}, Path: []string{"tools"},
		Env: map[string]string{"A": "$CALLER_HOME/x:${WORK}y", "B": "$ $$ $ROOTS ${NOPE} ${WORK $1 $OTHER$"},
	})
	w := newWorld(t, h)
	defer w.End(nil)
	want := []string{
		"A=/caller/x:" + w.cwd + "y", "B=$ $$ $ROOTS ${NOPE} ${WORK $1 $OTHER$", "BIN=" + h.dirs.bin(), "HOME=" + w.dirs.home(),
		"LANG=C.UTF-8", "PASSED=a=b", "PATH=" + h.dirs.bin() + ":" + w.Root() + "/tools:/bin", "ROOT=" + w.Root(),
		"TERM=dumb", "TMPDIR=" + w.dirs.tmp(), "TZ=UTC", "USER=test", "WORK=" + w.cwd,
	}
	if got := w.env.list(); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestTheSandboxHoldsThroughLinksAndDotDot(t *testing.T) {
	h, elsewhere := newHost(t, Settings{}), testkit.RealTempDir(t)
	w, other := newWorld(t, h), newWorld(t, h)
	defer w.End(nil)
	defer other.End(nil)
	for name, target := range map[string]string{"out": elsewhere, "dangling": elsewhere + "/new", "project": w.Root(), "loop": "loop"} {
		testkit.Must(t, os.Symlink(target, w.Abs(name)))
	}
	for path, want := range map[string]string{ // r: Readable, w: Writable, e: WritableEntry
		"a/b": "rwe", "../home/a": "rwe", "missing/../a": "rwe", "project/a": "r", "project": "re", h.dirs.bin() + "/a": "r",
		"out": "e", "out/": "e", "dangling": "e", "loop": "e",
		"..": "", "../work2": "", "out/a": "", "out/.": "", "out/../a": "", "missing/../out/a": "", "project/../a": "",
		other.Abs("a"): "", w.Root() + "x": "", "": "", "a\x00": "",
	} {
		got := ""
		for i, allowed := range []func(string) (string, error){w.Readable, w.Writable, w.WritableEntry} {
			if _, err := allowed(path); err == nil {
				got += "rwe"[i : i+1]
			}
		}
		if got != want {
			t.Errorf("%q allows %q, want %q", path, got, want)
		}
	}
}

func TestVerdictsRankAndOnlyChecksCanBeExpectedToFail(t *testing.T) {
	h := newHost(t, Settings{})
	endings := map[string]error{"skip": Skip("why"), "stop": context.Canceled}
	for _, kind := range []event.Kind{event.KindCheck, event.KindStatus, event.KindTimeout, event.KindLimit, event.KindError} {
		endings[string(kind)] = &event.Failure{Kind: kind}
	}
	for story, want := range map[string]event.Verdict{
		"": event.Fail, "print": event.Fail, "held": event.Pass, "skip": event.Skip, "held stop": event.NotRun,
		"new": event.Unclassified, "new skip": event.Unclassified, "new stop": event.NotRun, "new check": event.Fail,
		"differs skip": event.Fail, "differs stop": event.Fail, "cleanup held": event.Fail, "cleanup skip": event.Fail,
		"xfail check": event.Pass, "xfail status": event.Pass, "xfail differs": event.Pass, "xfail skip": event.Skip,
		"xfail held": event.Fail, "xfail timeout": event.Fail, "xfail limit": event.Fail, "xfail error": event.Fail,
		"xfail differs error": event.Fail, "differs xfail check": event.Fail, "cleanup xfail check": event.Fail,
	} {
		w := newWorld(t, h)
		var err error
		for step := range strings.FieldsSeq(story) {
			switch step {
			case "print":
				w.Print("text")
			case "held":
				w.Checked("holds")
			case "new":
				testkit.Must(t, w.Compare(Value{Mismatch: &event.Failure{Kind: event.KindNew}}))
			case "differs":
				testkit.Must(t, w.Compare(Value{Mismatch: &event.Failure{Kind: event.KindCheck}}))
			case "xfail":
				w.ExpectFailure("known", event.Failure{Kind: event.KindCheck})
			case "cleanup":
				w.Defer(func() error { return endings["check"] })
			default:
				err = endings[step]
			}
		}
		if got := w.End(err).Verdict; got != want {
			t.Errorf("%q: got %s, want %s", story, got, want)
		}
	}
}

func TestWaitingForALockIsNotTimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t, Settings{Timeout: time.Second})
		holder, waiter := newWorld(t, h), newWorld(t, h)
		testkit.Must(t, holder.Lock("a", "b"))
		time.AfterFunc(time.Hour, func() { holder.End(nil) })
		start := time.Now()
		testkit.Must(t, errors.Join(waiter.Sleep(time.Second/4), waiter.Lock("b", "c"), waiter.Sleep(time.Second/2)))
		if waiter.Lock("d") == nil {
			t.Error("a second call of Lock is accepted")
		}
		out := waiter.End(waiter.Sleep(time.Minute))
		if time.Since(start) < time.Hour || out.Duration != time.Second || out.Failures[0].Kind != event.KindTimeout {
			t.Errorf("after %v: %+v", time.Since(start), out)
		}
	})
}

func TestDeferredWorkGetsFreshTimeAndComesToAnEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, newHost(t, Settings{Timeout: time.Second}))
		last := errors.New("the first deferred function did not run")
		w.Defer(func() error { last = w.Sleep(9 * time.Second); return nil })
		var again func() error
		again = func() error {
			w.Defer(again)
			return w.Sleep(3 * time.Second)
		}
		w.Defer(again)
		if out := w.End(w.Sleep(time.Hour)); len(out.Failures) != 2 || last != nil {
			t.Errorf("got %+v and %v", out.Failures, last)
		}
	})
}
