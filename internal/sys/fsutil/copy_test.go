package fsutil

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit"
)

func anywhere(string) error { return nil }

func TestCopyPutsAFileAtOrInItsDestination(t *testing.T) {
	dir := layout(t, "f=x", "l->f", "d/", "old=y")
	for dst, want := range map[string]string{"d": "d/l", "p/q/g": "p/q/g", "new/": "new/l", "old": "old"} {
		testkit.Must(t, Copy(t.Context(), dir+"/l", dir+"/"+dst, anywhere))
		wantText(t, dir+"/"+want, "x")
	}
}

func TestCopyKeepsModesAndLinksAndLeavesItWritable(t *testing.T) {
	dir := layout(t, "s/d/run=x", "s/l->nowhere", "t/mine=m")
	testkit.Must(t, os.Chmod(dir+"/s/d/run", 0o555))
	testkit.Must(t, os.Chmod(dir+"/s/d", 0o550))
	t.Cleanup(func() { testkit.Must(t, RemoveAll(dir+"/s")) })
	for range 2 {
		testkit.Must(t, Copy(t.Context(), dir+"/s", dir+"/t", anywhere))
	}
	wantMode(t, dir+"/t/d", 0o750)
	wantMode(t, dir+"/t/d/run", 0o755)
	wantText(t, dir+"/t/mine", "m")
	if target, err := os.Readlink(dir + "/t/l"); target != "nowhere" {
		t.Errorf("the link reads %q, %v", target, err)
	}
}

func TestCopyRefusesToGoIntoOrOntoItself(t *testing.T) {
	dir := layout(t, "s/f=x", "alias->s")
	for _, c := range [][3]string{
		{"s", "s/sub", "into itself"}, {"s", "alias/a/b", "into itself"},
		{"s", "alias", "onto itself"}, {"s/f", "s", "onto itself"},
	} {
		wantError(t, Copy(t.Context(), dir+"/"+c[0], dir+"/"+c[1], anywhere), c[2])
	}
	wantText(t, dir+"/s/f", "x")
	wantGone(t, dir+"/s/sub")
}

func TestCopyDoesNotWriteThroughALinkToARefusedPlace(t *testing.T) {
	for _, link := range []string{"t/d->../out", "t/d/f->../../out/f", "t/d/f->../../out/new", "t->out"} {
		dir := layout(t, "s/d/f=new", "out/f=old", link)
		refused := errors.New("refused")
		err := Copy(t.Context(), dir+"/s", dir+"/t", func(path string) error {
			if !Within(dir+"/t", path) {
				return refused
			}
			return nil
		})
		if !errors.Is(err, refused) {
			t.Errorf("%s: got %v", link, err)
		}
		wantText(t, dir+"/out/f", "old")
		wantGone(t, dir+"/out/new")
		wantGone(t, dir+"/out/d")
	}
}

func TestCopyLeavesOtherNamesOfAnOverwrittenFileAlone(t *testing.T) {
	dir := layout(t, "f=new", "other=old")
	testkit.Must(t, os.Link(dir+"/other", dir+"/g"))
	testkit.Must(t, Copy(t.Context(), dir+"/f", dir+"/g", anywhere))
	wantText(t, dir+"/other", "old")
}

func TestCopyStopsWhenItsContextEnds(t *testing.T) {
	dir := layout(t, "s/f=x")
	ctx, cancel := context.WithCancel(t.Context())
	err := Copy(ctx, dir+"/s", dir+"/t", func(string) error { cancel(); return nil })
	wantError(t, err, "canceled")
	wantGone(t, dir+"/t/f")
}
