package world

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit"
)

func output(t *testing.T, w *World, script string) string {
	t.Helper()
	done, err := w.Run(Command{Args: []string{"sh", "-ec", script}})
	if err != nil || done.Status != 0 {
		t.Fatalf("%q: %v, %+v", script, err, done)
	}
	return done.Stdout
}

func TestEveryCaseAndRoundOfEveryRunHasPathsOfOneLength(t *testing.T) {
	lengths := map[[2]int]bool{}
	for range 40 {
		h := newHost(t, Settings{})
		for _, count := range []int64{0, 35, 36 * 36 * 36} {
			h.dirs.count = count
			w := newWorld(t, h)
			round, err := w.Fork(t.Context(), NoTimeout)
			testkit.Must(t, err)
			lengths[[2]int{len(w.cwd), len(h.Bin())}], lengths[[2]int{len(round.cwd), len(h.Bin())}] = true, true
			round.End(nil)
			w.End(nil)
		}
	}
	if len(lengths) != 1 {
		t.Errorf("the lengths of $WORK and $BIN: %v", lengths)
	}
}

func TestProgramsHaveUmask022AndTheHostAndBuildKeepTheirs(t *testing.T) {
	root := testkit.RealTempDir(t)
	defer syscall.Umask(syscall.Umask(0o022))
	for mask, text := range map[int]string{0: "0000", 0o002: "0002", 0o022: "0022", 0o077: "0077", 0o777: "0777"} {
		syscall.Umask(mask)
		h, err := NewHost(Settings{Root: root})
		testkit.Must(t, err)
		w := newWorld(t, h)
		got := output(t, w, `umask; ls -ld . .. ../.. "$HOME" "$TMPDIR" "$BIN" | cut -c1-10 | sort -u`)
		if got != "0022\ndrwx------\n" {
			t.Errorf("under %s a case sees %q", text, got)
		}
		w.End(nil)
		if built, _, err := h.Build(t.Context(), "umask", ""); err != nil || built.Stdout != text+"\n" {
			t.Errorf("under %s the build sees %q, %v", text, built.Stdout, err)
		}
		testkit.Must(t, h.Close())
		if now := syscall.Umask(0o022); now != mask {
			t.Errorf("the host's umask went from %s to %o", text, now)
		}
	}
}

func TestAReusedDirectoryIsAsGoodAsNew(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reuses directories")
	}
	// Tools that are missing add nothing to the description.
	const describe = `cd ..; find . -amin +5 -o -mmin +5 -o -amin -0 -o -mmin -0; find . | sort; stat -c '%a %u %g %s %n' . *
		{ getfacl . *; getfattr -d . *; lsattr -d . *; } 2>/dev/null; cd work; `
	for _, change := range []string{
		"setfacl -d -m o::rwx @", "setfacl -m u:1:- @", "setfattr -n user.a -v b @", "chattr +d @", "chown 1 @", "chgrp 1 @",
		"chmod g+s @", "touch -m -t 200001010000 @", "touch -a -t 200001010000 @", "touch -a -t 203701010000 @",
		"mkdir -p @/d/e; : >@/d/e/f; chmod 0 @/d", "(cd @; seq 1000 1400 | xargs touch)", ": >@/f; touch -t 200001010000 @",
	} {
		for _, fineTimes := range []bool{false, true} {
			h, first := newHost(t, Settings{}), ""
			h.dirs.model.FineTimes = h.dirs.model.FineTimes && fineTimes
			for _, dir := range []string{".", "..", "$HOME", "$TMPDIR", "."} {
				w := newWorld(t, h)
				done, err := w.Run(Command{Args: []string{"sh", "-c", describe + strings.ReplaceAll(change, "@", dir)}})
				if first = cmp.Or(first, done.Stdout); done.Stdout != first {
					t.Errorf("%s, before that to %s: got\n%swant\n%s", change, dir, done.Stdout, first)
				}
				w.End(err)
			}
		}
	}
}

func TestDirectoriesAreEmptiedAndReused(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reuses directories")
	}
	h := newHost(t, Settings{})
	// Any process on the machine that starts a session meanwhile prevents it.
	for range 200 {
		w := newWorld(t, h)
		output(t, w, "ls . ..; mkdir d; : >d/f")
		if w.End(nil); len(h.dirs.spare) > 0 {
			return
		}
	}
	t.Error("directories are never reused")
}

func TestACaseInheritsNoACLOrGroupFromTheTemporaryDirectory(t *testing.T) {
	parent := testkit.RealTempDir(t)
	if exec.Command("setfacl", "-d", "-m", "u::rwx,g::rwx,o::rwx", parent).Run() != nil {
		t.Skip("needs setfacl, and a file system with ACLs")
	}
	testkit.Must(t, os.Chmod(parent, os.ModeSetgid|0o700))
	w := newWorld(t, newHost(t, Settings{TempDir: parent}))
	defer w.End(nil)
	if got := output(t, w, "mkdir d; touch f; ls -ld d f | cut -c1-10"); got != "drwxr-xr-x\n-rw-r--r--\n" {
		t.Errorf("got %q", got)
	}
}

// running takes a zombie for ended: in a container, init may never reap it.
func running(pid string) bool {
	stat, err := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func needSetsid(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("setsid"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs Linux and setsid")
	}
}

func TestAnEmbeddedCaseEndsItsOwnDaemonsAndNoOtherProcess(t *testing.T) {
	needSetsid(t)
	h := newHost(t, Settings{})
	daemon := func(w *World, prefix string) string {
		return output(t, w, prefix+` setsid -f sh -c 'sleep 60 >/dev/null & echo $!; exec >&-; wait' 2>&- | cat`)
	}
	w, other := newWorld(t, h), newWorld(t, h)
	defer other.End(nil)
	own := []string{daemon(w, ""), daemon(w, "cd /;"), daemon(w, "env -i")}
	others := daemon(other, "")

	visitor := exec.Command("sleep", "60")
	visitor.Dir, visitor.Env = w.cwd, []string{"WORK=" + w.cwd}
	visitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	testkit.Must(t, visitor.Start())

	if out := w.End(nil); out.Verdict != event.Pass {
		t.Errorf("got %+v", out)
	}
	for i, pid := range own {
		if running(pid) {
			t.Errorf("daemon %d outlived its case", i)
		}
	}
	if !running(others) {
		t.Error("another case's daemon was ended")
	}
	testkit.Must(t, visitor.Process.Signal(syscall.SIGUSR1))
	if err := visitor.Wait(); err == nil || !strings.Contains(err.Error(), "user defined signal 1") {
		t.Errorf("a process that the case did not start ended with %v", err)
	}
}

func TestADaemonThatShowsNothingCannotWriteIntoALaterEmbeddedCase(t *testing.T) {
	needSetsid(t)
	h := newHost(t, Settings{})
	w := newWorld(t, h)
	output(t, w, `exec 3<.; cd /; env -i setsid -f sh -c 'exec >&- 2>&-; i=0
		until [ -f "$0/go" ] || [ $((i += 1)) = 3000 ]; do sleep 0.01; done
		touch /dev/fd/3/late; touch "$0/done"' "$ROOT" | cat`)
	w.End(nil)
	w = newWorld(t, h)
	defer w.End(nil)
	if got := output(t, w, `touch "$ROOT/go"; until [ -f "$ROOT/done" ]; do sleep 0.01; done; ls -A`); got != "" {
		t.Errorf("the next case found %q", got)
	}
}

func TestAChangedDirectoryIsMadeAnewBesideTheOthers(t *testing.T) {
	h := newHost(t, Settings{})
	for _, dir := range []string{".", "$HOME", "$TMPDIR", "..", "$HOME", "."} {
		w := newWorld(t, h)
		got := output(t, w, `cd ..; find . | sort; ls -ld . * | cut -c1-10 | sort -u; cd work; chmod 750 `+dir+"; : >"+dir+"/f")
		if got != ".\n./home\n./tmp\n./work\ndrwx------\n" {
			t.Errorf("before a change to %s: %q", dir, got)
		}
		w.End(nil)
	}
}
