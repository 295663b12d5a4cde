package update

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// A project is a directory whose files "a" and "b" hold "old", and a batch for it.
type project struct {
	*Batch
	t *testing.T
}

func newProject(t *testing.T) project {
	p := project{NewBatch(t.TempDir()), t}
	p.write("a", "old")
	p.write("b", "old")
	return p
}

func (p project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p project) write(name, text string) {
	p.must(os.WriteFile(filepath.Join(p.root, name), []byte(text), 0o644))
}

func (p project) value(name, text string) Value {
	path := filepath.Join(p.root, name)
	old, err := os.ReadFile(path)
	return Value{Path: path, Exists: err == nil, Old: string(old), New: text}
}

func (p project) wantCommit(wantWritten []string, wantRefused ...Refusal) {
	p.t.Helper()
	if written, refused := p.Commit(); !slices.Equal(written, wantWritten) || !slices.Equal(refused, wantRefused) {
		p.t.Errorf("wrote %q and refused %q\nwant %q and %q", written, refused, wantWritten, wantRefused)
	}
}

func (p project) wantText(name, want string) {
	p.t.Helper()
	if c := p.value(name, ""); !c.Exists || c.Old != want {
		p.t.Errorf("%s holds %q (exists: %v), want %q", name, c.Old, c.Exists, want)
	}
}

func TestFilesAreWrittenOnceAndOnlyAtTheEnd(t *testing.T) {
	p := newProject(t)
	p.Propose("x", p.value("new/dir/empty", ""))
	p.Propose("x", p.value("a", "new"))
	p.Propose("y", p.value("a", "new"))
	p.Propose("y", p.value("b", "old"))
	p.wantText("a", "old")
	p.wantCommit([]string{"a", "new/dir/empty"})
	p.wantText("a", "new")
	p.wantText("new/dir/empty", "")
	p.wantCommit(nil)
}

func TestTwoValuesThroughALinkHoldBackBothCases(t *testing.T) {
	p := newProject(t)
	p.must(os.Symlink("a", p.root+"/link"))
	p.Propose("y", p.value("link", "2"))
	p.Propose("x", p.value("a", "1"))
	p.Propose("x", p.value("b", "1"))
	p.Propose("z", p.value("c", "3"))
	const reason = "it would get different values from x and y"
	p.wantCommit([]string{"c"},
		Refusal{"x", "a", reason},
		Refusal{"x", "b", "x is not updated, because a would get different values"},
		Refusal{"y", "link", reason})
	p.wantText("a", "old")
	p.wantText("b", "old")
}

func TestOneCaseWithVaryingValuesIsRefused(t *testing.T) {
	p := newProject(t)
	for _, value := range []string{"1", "old", "2", "1"} {
		p.Propose("x", p.value("a", value))
	}
	p.wantCommit(nil, Refusal{"x", "a", "it would get 3 different values from x"})
}

func TestOnlyAMatchingCaseBlocksAnotherValue(t *testing.T) {
	p := newProject(t)
	p.Hold("content", p.value("a", "old"))
	p.Propose("content", p.value("d", "new"))
	p.Hold("failed", p.value("b", "other"))
	p.Hold("failed", p.value("c", ""))
	for _, name := range []string{"a", "b", "c"} {
		p.Propose("x"+name, p.value(name, "new"))
	}
	p.wantCommit([]string{"b", "c", "d"}, Refusal{"xa", "a", "it would get different values from content and xa"})
}

func TestAFileThatChangedOnDiskIsLeftAlone(t *testing.T) {
	p := newProject(t)
	p.write("grown", "old")
	p.write("same", "old")
	for _, name := range []string{"a", "b", "c", "grown", "same"} {
		p.Propose("x", p.value(name, "new"))
	}
	p.write("a", "odd")
	p.must(os.Remove(p.root + "/b"))
	p.write("c", "")
	p.write("grown", "old and more")
	p.write("same", "new")
	reason := errChanged.Error()
	p.wantCommit(nil, Refusal{"x", "a", reason}, Refusal{"x", "b", reason}, Refusal{"x", "c", reason},
		Refusal{"x", "grown", reason})
	p.wantText("a", "odd")
}

func TestAFileThatCannotBeWrittenSaysWhy(t *testing.T) {
	p := newProject(t)
	p.must(os.Mkdir(p.root+"/d", 0o755))
	p.Propose("x", p.value("a/f", "new"))
	p.Propose("x", p.value("d", "new"))
	p.wantCommit(nil, Refusal{"x", "a/f", "it cannot be written: not a directory"},
		Refusal{"x", "d", "it cannot be written: is a directory"})
}

func TestOfSeveralUpdatesAtOnceExactlyOneWins(t *testing.T) {
	p := newProject(t)
	for round := range 20 {
		winners := make(chan string, 8)
		var wg sync.WaitGroup
		seen := p.value("a", "")
		for i := range cap(winners) {
			wg.Go(func() {
				l, c := NewBatch(p.root), seen
				c.New = fmt.Sprint(round, i)
				l.Propose("x", c)
				if written, _ := l.Commit(); written != nil {
					winners <- c.New
				}
			})
		}
		wg.Wait()
		if len(winners) != 1 {
			t.Fatalf("%d updates wrote the file", len(winners))
		}
		p.wantText("a", <-winners)
	}
}

func TestTheWaitForALockedDirectoryEnds(t *testing.T) {
	path := t.TempDir()
	first, second := &directory{path: path}, &directory{path: path}
	err := first.locked(func() error { return second.locked(func() error { return nil }) })
	if !errors.Is(err, errLocked) {
		t.Errorf("got %v", err)
	}
}

func TestCasesMayProposeAtTheSameTime(t *testing.T) {
	p := newProject(t)
	var wg sync.WaitGroup
	for i := range 100 {
		wg.Go(func() { p.Propose(strconv.Itoa(i), p.value(fmt.Sprintf("%d/%d", i%3, i), "new")) })
	}
	wg.Wait()
	if written, refused := p.Commit(); len(written) != 100 || !slices.IsSorted(written) || refused != nil {
		t.Errorf("wrote %q and refused %q", written, refused)
	}
}

func BenchmarkCommit2000Files(b *testing.B) {
	for b.Loop() {
		l := NewBatch(b.TempDir())
		for i := range 2000 {
			l.Propose("x", Value{Path: fmt.Sprintf("%s/%d", l.root, i), New: "new"})
		}
		l.Commit()
	}
}
