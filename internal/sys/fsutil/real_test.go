package fsutil

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit"
)

func TestALinkThatCameAfterTheCheckIsNotFollowed(t *testing.T) {
	dir, err := filepath.EvalSymlinks(testkit.WriteTree(t, map[string]string{"outside/f": "kept", "own": ""}))
	testkit.Must(t, err)
	testkit.Must(t, os.Symlink("outside", dir+"/d"))
	testkit.Must(t, os.Symlink("outside/f", dir+"/f"))
	if _, err := openReal(dir+"/d/f", os.O_RDONLY, 0); err == nil {
		t.Skip("this system cannot refuse links")
	}
	before, _ := os.Stat(dir + "/outside/f")
	for i, err := range []error{
		WriteFile(dir+"/d/f", "x", 0o644), WriteFile(dir+"/f", "x", 0o644), WriteFileAll(dir+"/d/e/f", "x", 0o644),
		MkdirAll(dir+"/d/e/f", 0o755), Symlink("x", dir+"/d/l"), Chmod(dir+"/d/f", 0), Remove(dir + "/d/f"),
		Rename(dir+"/d/f", dir+"/taken"), Rename(dir+"/own", dir+"/d/f"),
	} {
		if err == nil {
			t.Errorf("change %d gave no error", i)
		}
	}
	_ = Chmod(dir+"/f", 0) // some systems change the link's own mode
	after, _ := os.Stat(dir + "/outside/f")
	if text, _ := ReadFile(dir+"/outside/f", 9); text != "kept" || after.Mode() != before.Mode() || len(Names(dir+"/outside")) != 1 {
		t.Errorf("the target changed: %q, %v, %v", text, after.Mode(), Names(dir+"/outside"))
	}
}
