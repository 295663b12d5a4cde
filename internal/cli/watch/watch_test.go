package watch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

type project struct {
	*testing.T
	*Watcher
}

func watching(t *testing.T, files ...string) project {
	t.Parallel()
	p := project{t, &Watcher{root: t.TempDir()}}
	for _, name := range files {
		p.write(name, "old\n")
	}
	var err error
	p.Watcher, err = New(p.root, Options{})
	p.must(err)
	t.Cleanup(func() { p.Close() })
	return p
}

func (p project) must(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p project) write(name, text string) {
	path := filepath.Join(p.root, name)
	p.must(os.MkdirAll(filepath.Dir(path), 0o777))
	p.must(os.WriteFile(path, []byte(text), 0o666))
}

func (p project) afterRun() []string {
	edits, _, err := p.AfterRun(p.Context())
	p.must(err)
	return edits
}

func (p project) expect(got []string, want ...string) {
	if p.Helper(); !slices.Equal(got, want) {
		p.Fatalf("got %q, want %q", got, want)
	}
}

func (p project) wait() []string {
	ctx, cancel := context.WithTimeout(p.Context(), 20*time.Second)
	defer cancel()
	edits, err := p.Wait(ctx)
	p.must(err)
	return edits
}

func TestNewAndRenamedDirectoriesAndSavesByRenamingAreSeen(t *testing.T) {
	p := watching(t)
	p.write("a/b/c.txt", "1")
	p.expect(p.wait(), "a/b/c.txt")
	p.must(os.Rename(p.root+"/a", p.root+"/z"))
	p.expect(p.wait(), "a/b/c.txt", "z/b/c.txt")
	for i := range 2 {
		p.write("z/b/tmp", fmt.Sprint(i))
		p.must(os.Rename(p.root+"/z/b/tmp", p.root+"/z/b/c.txt"))
		p.expect(p.wait(), "z/b/c.txt")
	}
}

func TestEditsDuringARunAreKept(t *testing.T) {
	p := watching(t, "main.go", "data.csv")
	for _, name := range []string{"main.go", "data.csv", "testdata/new.log"} {
		p.write(name, "new\n")
	}
	p.expect(p.afterRun(), "data.csv", "main.go", "testdata/new.log")
	p.write("main.go", "newer\n")
	p.expect(p.afterRun(), "main.go")
}

func TestWhatRunsWriteIsNoEdit(t *testing.T) {
	p := watching(t, "app", "runs.txt", "gen.go", "dist/a.js")
	for i := range 3 {
		for _, name := range []string{"app", "target/x.rs", ".git/index", "a/__pycache__/m.py",
			"node_modules/m.js", "dist/a.js", ".a.swp", fmt.Sprint("result", i)} {
			p.write(name, fmt.Sprint("\x00", i))
		}
		p.write("gen.go", "old\n")
		p.write("runs.txt", "old\n"+strings.Repeat("run\n", i+1))
		p.expect(p.afterRun())
	}
}

func TestGeneratedSourcesStopSettingOffRuns(t *testing.T) {
	p := watching(t, "stamp.go")
	for i := range maxStreak + 1 {
		p.write("stamp.go", fmt.Sprint(i))
		p.write(fmt.Sprintf("gen/%d.go", i), "")
		if edits := p.afterRun(); (edits == nil) != (i == maxStreak) {
			t.Fatalf("run %d: %q", i, edits)
		}
	}
}

func TestRunningOutOfWatchesNamesTheSetting(t *testing.T) {
	p := watching(t)
	p.add = func(string) error { return syscall.ENOSPC }
	if _, _, err := p.AfterRun(t.Context()); err == nil || !strings.Contains(err.Error(), "max_user_watches") {
		t.Errorf("got %v", err)
	}
}

func TestAnEditIsSeenAloneAndARemovedDirectoryWhole(t *testing.T) {
	p := watching(t, "a/1", "a/b/2", "ab/3", "env/x.py")
	p.write("a/1", "new\n")
	p.expect(p.wait(), "a/1")
	p.must(os.RemoveAll(p.root + "/a"))
	p.expect(p.wait(), "a/1", "a/b/2")
	p.write("env/pyvenv.cfg", "")
	p.write("env/y.py", "")
	p.write("ab/3", "new\n")
	p.expect(p.wait(), "ab/3")
}

func TestATextPastTheReadBudgetIsRerunWhenEditedDuringARun(t *testing.T) {
	p := watching(t, "tests/a.txtar")
	for i := range maxScanRead / maxRead {
		name := fmt.Sprint("assets/", i)
		p.write(name, "")
		p.must(os.Truncate(filepath.Join(p.root, name), maxRead))
	}
	var err error
	p.Watcher, err = New(p.root, Options{})
	p.must(err)
	defer p.Close()
	p.write("tests/a.txtar", "newer\n")
	p.expect(p.afterRun(), "tests/a.txtar")
}

func TestAnEditOfALinkedFileGivesOneRun(t *testing.T) {
	p := watching(t, "lib/real.star")
	p.must(os.Symlink("lib/real.star", p.root+"/link.star"))
	p.expect(p.wait(), "link.star")
	for _, text := range []string{"newer\n", "the newest\n"} {
		p.write("lib/real.star", text)
		p.expect(p.wait(), "lib/real.star", "link.star")
		p.expect(p.afterRun())
	}
}
