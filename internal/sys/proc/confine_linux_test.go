package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func needLandlock(t *testing.T) {
	t.Helper()
	if err := CheckConfinement(); err != nil {
		t.Skip(err)
	}
}

func realTempDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return dir
}

func TestConfinementReachesNeitherTheHostNorOtherCommands(t *testing.T) {
	needLandlock(t)
	g, inside, outside := newGroup(t), realTempDir(t), realTempDir(t)
	script := fmt.Sprintf("if true >'%s/f'; then echo in; fi; if true >'%s/f'; then echo out; fi", inside, outside)
	concurrently(4, func(int) {
		for range 20 {
			s := shell(script)
			s.Confine = &Confinement{Writable: []string{inside}}
			confined, err1 := g.Run(t.Context(), s)
			free, err2 := g.Run(t.Context(), shell(script))
			err3 := os.WriteFile(outside+"/host", nil, 0o600)
			if confined.Stdout != "in\n" || free.Stdout != "in\nout\n" || err1 != nil || err2 != nil || err3 != nil {
				t.Errorf("confined %+v, free %+v, errors %v, %v, %v", confined, free, err1, err2, err3)
			}
		}
	})
}

func TestAWritablePathThatIsGoneOrBecameALinkAllowsNothing(t *testing.T) {
	needLandlock(t)
	dir, outside := realTempDir(t), realTempDir(t)
	check(t, os.Symlink(outside, dir+"/link"))
	s := shell(fmt.Sprintf("echo >'%s/f'", outside))
	s.Confine = &Confinement{Writable: []string{dir + "/link", dir + "/gone"}}
	if r := run(t, newGroup(t), s); !strings.Contains(r.Stderr, "Permission denied") {
		t.Errorf("got %+v", r)
	}
}

func init() {
	hosts["spare threads"] = func() {
		onMain := 0
		for range 500 {
			_ = onSpareThread(func() error {
				if unix.Gettid() == unix.Getpid() {
					onMain++
				}
				return nil
			})
			runtime.Gosched()
		}
		fmt.Println(onMain)
	}
}

func TestTheMainThreadIsNeverTheSpareOne(t *testing.T) {
	expect(t, run(t, newGroup(t), host(t, "spare threads", `GOMAXPROCS=1 exec "$1"`)), Result{Stdout: "0\n"})
}

func TestKernelsThatCannotKeepThePromiseAreRefused(t *testing.T) {
	for _, c := range []struct {
		abi   int
		errno unix.Errno
		want  string
	}{{-1, unix.ENOSYS, "has no Landlock"}, {-1, unix.EOPNOTSUPP, "turned off"}, {2, 0, "cannot stop truncation"}} {
		if _, err := handledRights(c.abi, c.errno); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestEachKernelIsAskedForTheRightsThatItKnows(t *testing.T) {
	for abi, want := range map[int]uint64{3: 0x7ff2, 4: 0x7ff2, 5: 0xfff2, 99: 0xfff2} {
		if got, err := handledRights(abi, 0); got != want || err != nil {
			t.Errorf("version %d: got %#x, %v", abi, got, err)
		}
	}
}
