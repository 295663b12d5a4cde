package project

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/testkit"
)

// toy is a whole format: each line of a .toy file is a case, "NAME: COMMAND => OUTPUT".
type toy struct{}

func (toy) Claim(path format.Path) string {
	if filepath.Ext(path.Abs) == ".toy" {
		return path.Abs
	}
	return ""
}

func (toy) Cases(file format.File) (cases []format.Case, err error) {
	source, err := fsutil.ReadFile(file.Abs, 1<<20)
	end := 0
	for line := range strings.Lines(source) {
		end += len(line)
		name, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		command, want, _ := strings.Cut(rest, " => ")
		part := world.Part{Start: end - 1 - len(want), End: end - 1}
		cases = append(cases, format.Case{Name: name, Run: func(w *world.World, _ string) error {
			done, err := w.Run(world.Shell(command))
			v := world.Value{
				Path: file.Abs, Exists: true, Old: source, New: strings.TrimSpace(done.Stdout), Part: &part,
			}
			if v.New != want {
				v.Mismatch = &event.Failure{Kind: event.KindCheck, Message: "got " + v.New, Acceptable: true}
			}
			return errors.Join(err, w.Compare(v))
		}})
	}
	return cases, err
}

func TestAFormatNeedsOneFileAndOneLine(t *testing.T) {
	defer func(usual []format.Definition) { formats = usual }(formats)
	formats = append(formats, format.Definition{New: func(*format.Project, *eval.Call) format.Format { return toy{} }})

	dir := testkit.WriteTree(t, map[string]string{
		"starcheck.star": "suite()", "tests/a.toy": "right: echo 1 => 1\nwrong: touch f; echo 2 => 3\n",
	})
	wantRun := func(what string, cfg Config, want event.Counts, paths ...string) {
		t.Helper()
		cfg.Dir, cfg.History, cfg.Env = dir, true, []string{}
		if result, err := Run(t.Context(), cfg, Selection{Paths: paths}); err != nil || result.Counts != want {
			t.Errorf("%s: got %+v, %v", what, result.Counts, err)
		}
	}
	wantRun("all", Config{}, event.Counts{Pass: 1, Fail: 1})
	wantRun("an id", Config{}, event.Counts{Pass: 1}, "tests/a.toy::right")
	wantRun("a shard", Config{Shard: plan.Shard{Index: 2, Count: 2}}, event.Counts{Fail: 1})
	wantRun("the history", Config{Failed: true}, event.Counts{Fail: 1})

	// starcheck repeat and starcheck shell do this.
	s, err := Open(t.Context(), Config{Dir: dir}, Selection{Paths: []string{"tests/a.toy::wrong"}})
	testkit.Must(t, err)
	for range 2 {
		if result, err := s.Rerun(t.Context()); err != nil || result.Fail != 1 {
			t.Errorf("a round: got %+v, %v", result.Counts, err)
		}
	}
	looked := false
	testkit.Must(t, s.Inspect(t.Context(), "", func(w *world.World, failures []event.Failure) error {
		_, err := os.Stat(w.Abs("f"))
		looked = len(failures) == 1
		return err
	}))
	testkit.Must(t, s.Close())

	wantRun("an update", Config{Update: true}, event.Counts{Pass: 2})
	if text, _ := os.ReadFile(dir + "/tests/a.toy"); !looked || !strings.HasSuffix(string(text), "echo 2 => 2\n") {
		t.Errorf("looked: %v; the file holds %q", looked, text)
	}
}
