package fsutil

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/testkit"
)

// asUser calls f with a directory of its own, on a thread that modes bind even if the test runs as root.
func asUser(t *testing.T, f func(dir string) error) {
	t.Helper()
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends here
		if os.Getuid() == 0 {
			_ = unix.Setfsuid(65534)
		}
		dir, err := os.MkdirTemp("", "fsutil")
		if err == nil {
			err = errors.Join(f(dir), RemoveAll(dir))
		}
		done <- err
	}()
	testkit.Must(t, <-done)
}

func TestRemoveAllOpensLockedDirectoriesAndFollowsNoLink(t *testing.T) {
	asUser(t, func(dir string) error {
		top, out := dir+"/top", dir+"/out"
		err := errors.Join(
			os.MkdirAll(out+"/kept", 0o755), os.Chmod(out, 0o500), os.Symlink(out, dir+"/link"),
			os.MkdirAll(top+"/d/e/f", 0o755), os.MkdirAll(top+"/r/s", 0o755), os.Symlink(out, top+"/d/e/link"),
			os.Chmod(top+"/d/e", 0o555), os.Chmod(top+"/d", 0), os.Chmod(top+"/r", 0o400), os.Chmod(top, 0),
			RemoveAll(top), RemoveAll(top), RemoveAll(dir+"/link/"),
		)
		wantGone(t, top)
		wantGone(t, dir+"/link")
		if err := RemoveAll(out + "/kept"); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("under a read-only parent: %v", err)
		}
		wantMode(t, out, 0o500)
		return errors.Join(err, unix.Access(out+"/kept", unix.F_OK))
	})
}

func TestRemoveAllGoesDeeperThanPathsAndDescriptorsReach(t *testing.T) {
	top := layout(t, "top/") + "/top"
	fd, err := unix.Open(top, unix.O_RDONLY, 0)
	testkit.Must(t, err)
	for range 3000 {
		testkit.Must(t, unix.Mkdirat(fd, "dd", 0o700))
		next, err := unix.Openat(fd, "dd", unix.O_RDONLY, 0)
		testkit.Must(t, errors.Join(err, unix.Close(fd)))
		fd = next
	}
	testkit.Must(t, unix.Close(fd))
	var limit unix.Rlimit
	testkit.Must(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &limit))
	testkit.Must(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 64, Max: limit.Max}))
	err = RemoveAll(top)
	testkit.Must(t, errors.Join(err, unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)))
	wantGone(t, top)
}

func TestRemoveAllOpensLockedDirectoriesAtAnyDepth(t *testing.T) {
	asUser(t, func(dir string) error {
		deepest := dir + "/top" + strings.Repeat("/d", 3*maxDepth)
		err := errors.Join(os.MkdirAll(deepest, 0o755), os.WriteFile(deepest+"/f", nil, 0))
		for at := deepest; at != dir; at = filepath.Dir(at) {
			err = errors.Join(err, os.Chmod(at, 0))
		}
		err = errors.Join(err, RemoveAll(dir+"/top"))
		wantGone(t, dir+"/top")
		return err
	})
}

func TestRemoveAllRefusesAPathThatEndsInDots(t *testing.T) {
	dir := layout(t, "d/e/f=x")
	for _, path := range []string{"", dir + "/d/.", dir + "/d/e/../"} {
		wantError(t, RemoveAll(path), "invalid")
	}
	wantText(t, dir+"/d/e/f", "x")
}
