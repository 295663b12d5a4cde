package fsutil

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit"
)

// layout makes a directory from entries such as "d/", "file=text" and "link->target".
func layout(t *testing.T, entries ...string) string {
	t.Helper()
	dir := testkit.RealTempDir(t)
	for _, e := range entries {
		name, target, isLink := strings.Cut(e, "->")
		name, text, isFile := strings.Cut(name, "=")
		testkit.Must(t, os.MkdirAll(filepath.Dir(dir+"/"+name), 0o755))
		if isLink {
			testkit.Must(t, os.Symlink(target, dir+"/"+name))
		} else if isFile {
			testkit.Must(t, os.WriteFile(dir+"/"+name, []byte(text), 0o644))
		}
	}
	return dir
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	if err != nil {
		t.Error(err)
	} else if info.Mode().Perm() != want {
		t.Errorf("%s has mode %o, want %o", path, info.Mode().Perm(), want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got error %v, want one with %q", err, part)
	}
}

func wantGone(t *testing.T, path string) {
	t.Helper()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s is there: %v", path, err)
	}
}

func TestReadFileStopsOneBytePastTheLimit(t *testing.T) {
	path := layout(t, "f=12345") + "/f"
	if text, err := ReadFile(path, 5); text != "12345" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := ReadFile(path, 4); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAFIFOIsRefusedWithoutBlocking(t *testing.T) {
	dir := layout(t, "f=x", "d/")
	fifo := dir + "/d/p"
	testkit.Must(t, syscall.Mkfifo(fifo, 0o644))
	_, err := ReadFile(fifo, 10)
	for _, err := range []error{
		err, WriteFile(fifo, "x", 0o644), Replace(fifo, "x"),
		Copy(t.Context(), dir+"/d", dir+"/e", anywhere), Copy(t.Context(), dir+"/f", fifo, anywhere),
	} {
		wantError(t, err, "is a FIFO")
	}
}

func TestWriteFileKeepsAModeAndAddsExecutableBits(t *testing.T) {
	path := layout(t, "f=a long text") + "/f"
	testkit.Must(t, os.Chmod(path, 0o640))
	testkit.Must(t, WriteFile(path, "a", 0o755))
	testkit.Must(t, WriteFile(path, "b", 0o644))
	wantText(t, path, "b")
	wantMode(t, path, 0o751)
}

func TestScriptsWrittenInParallelAreNeverBusy(t *testing.T) {
	dir := t.TempDir()
	var wg sync.WaitGroup
	for i := range 100 {
		wg.Go(func() {
			path := fmt.Sprintf("%s/%d", dir, i)
			if err := errors.Join(
				WriteFile(path, "#!/bin/sh\n", 0o755), exec.Command(path).Run(),
				Copy(t.Context(), path, path+"c", anywhere), exec.Command(path+"c").Run(),
			); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestResolveWalksAsTheKernelDoes(t *testing.T) {
	dir := layout(t, "a/b/f=x", "deep->a/b", "dangling->a/new/x", "chain->deep/f", "loop->loop")
	testkit.Must(t, os.Symlink(dir+"/a", dir+"/abs"))
	for path, want := range map[string]string{
		"deep/../c":         "a/c",
		"dangling":          "a/new/x",
		"chain":             "a/b/f",
		"abs//./b/":         "a/b",
		"missing/../deep/x": "a/b/x",
		"a//./b/":           "a/b",
		"a/new//x/.":        "a/new/x",
		"deep/new/x":        "a/b/new/x",
		"a/b/f/x":           "a/b/f/x",
	} {
		if got, err := Resolve(dir + "/" + path); got != dir+"/"+want || err != nil {
			t.Errorf("%s: got %q, %v; want %s", path, got, err, want)
		}
	}
	for path, want := range map[string]error{"loop/x": syscall.ELOOP, "chain/..": syscall.ENOTDIR, "a\x00": syscall.EINVAL} {
		if _, err := Resolve(dir + "/" + path); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", path, err, want)
		}
	}
}

func TestWithinRespectsPathBoundaries(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/a", "/a"}: true, {"/a/", "/a/b"}: true, {"/", "/a"}: true, {"/a", "/a/..b"}: true,
		{"/a", "/ab"}: false, {"/a", "/a/../b"}: false, {"/a/b", "/a"}: false, {"", "/a"}: false, {"/a", "a"}: false,
	} {
		if Within(pair[0], pair[1]) != want {
			t.Errorf("Within%q is not %v", pair, want)
		}
	}
}

func TestFindUpStopsAtTheNearestDirectoryWithAName(t *testing.T) {
	dir := layout(t, "a/mark=", "a/b/other=", "a/b/c/")
	for names, want := range map[string]string{"mark": dir + "/a", "mark other": dir + "/a/b", "no-such-mark": ""} {
		if got := FindUp(dir+"/a/b/c", strings.Fields(names)...); got != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}
