package fsutil

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/starcheck/starcheck/internal/testkit"
)

func TestReplaceFollowsALinkAndKeepsTheMode(t *testing.T) {
	dir := layout(t, "d/f=old", "l->d/f", "dangling->e/g")
	testkit.Must(t, os.Chmod(dir+"/d/f", 0o550))
	testkit.Must(t, Replace(dir+"/l", "new"))
	wantText(t, dir+"/d/f", "new")
	wantMode(t, dir+"/d/f", 0o550)
	if entries, _ := os.ReadDir(dir + "/d"); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}

	defer syscall.Umask(syscall.Umask(0o027))
	testkit.Must(t, Replace(dir+"/dangling", "made"))
	wantText(t, dir+"/e/g", "made")
	wantMode(t, dir+"/e/g", 0o640)
}

func TestContentThatIsNotCommittedLeavesNoTrace(t *testing.T) {
	dir := layout(t, "f=old")
	s, err := Stage(dir+"/f", "new")
	testkit.Must(t, err)
	s.Close()
	wantText(t, dir+"/f", "old")
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestAKillLeavesTheOldContentOrTheNew(t *testing.T) {
	const variable = "FSUTIL_TEST_REPLACE"
	values := []string{strings.Repeat("a", 1<<20), strings.Repeat("b", 1<<19)}
	if path := os.Getenv(variable); path != "" {
		os.Stdout.WriteString("!")
		for i := range 1000 {
			testkit.Must(t, Replace(path, values[i%2]))
		}
		return
	}
	path := layout(t, "f="+values[1]) + "/f"
	rng := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+path)
		out, err := child.StdoutPipe()
		testkit.Must(t, err)
		testkit.Must(t, child.Start())
		_, err = out.Read(make([]byte, 1))
		testkit.Must(t, err)
		time.Sleep(time.Duration(rng.IntN(20000)) * time.Microsecond)
		testkit.Must(t, child.Process.Kill())
		wantError(t, child.Wait(), "killed")
		if text, err := ReadFile(path, 1<<21); text != values[0] && text != values[1] {
			t.Fatalf("the file has %d bytes, %v", len(text), err)
		}
	}
}
