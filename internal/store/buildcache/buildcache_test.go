package buildcache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/testkit"
)

func fill(t *testing.T, home, root string, finished bool) (file string) {
	t.Helper()
	c, err := Open(t.Context(), home, root)
	testkit.Must(t, err)
	defer c.Close(finished)
	file = filepath.Join(c.Dir, "program")
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	testkit.Must(t, err)
	defer f.Close()
	_, err = f.WriteString("0123456789")
	testkit.Must(t, err)
	return file
}

func TestACacheLastsUnlessItsBuildWasCutOff(t *testing.T) {
	home := t.TempDir()
	for i, want := range []int64{10, 20, 10} {
		if file := fill(t, home, "/a", i != 1); sizeOf(filepath.Dir(file)) != want {
			t.Errorf("after build %d it holds %d bytes, want %d", i+1, sizeOf(filepath.Dir(file)), want)
		}
	}
}

func TestOneBuildAtATimeHoldsACacheAndNoTrimTakesIt(t *testing.T) {
	home := t.TempDir()
	file := fill(t, home, "/a", true)
	held, err := Open(t.Context(), home, "/a")
	testkit.Must(t, err)
	defer held.Close(true)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Open(ctx, home, "/a"); !errors.Is(err, context.Canceled) {
		t.Errorf("a second build got %v", err)
	}
	trim(home, 0)
	_, err = os.Stat(file)
	testkit.Must(t, err)
}

func TestOldCachesGoAndThenTheLeastRecentlyUsed(t *testing.T) {
	home := t.TempDir()
	var dirs []string
	for i, age := range []time.Duration{0, time.Hour, 2 * time.Hour, maxAge + time.Hour} {
		dirs = append(dirs, filepath.Dir(fill(t, home, fmt.Sprint("/", i), true)))
		testkit.Must(t, os.Chtimes(dirs[i]+lockSuffix, time.Time{}, time.Now().Add(-age)))
	}
	for _, c := range []struct{ room, kept int }{{100, 3}, {25, 2}} {
		trim(home, int64(c.room))
		for i, dir := range dirs {
			if fsutil.IsDir(dir) != (i < c.kept) {
				t.Errorf("with room for %d bytes, cache %d: kept is %v", c.room, i, fsutil.IsDir(dir))
			}
		}
	}
}
