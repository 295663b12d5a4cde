package history

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

// The first text picks a file of the history by its first byte, and the second replaces that file.
func FuzzADamagedHistoryWritesNothingOutsideTheProject(f *testing.F) {
	sample := os.DirFS("testdata/v1")
	var names []string
	var seeds [][2]string
	err := fs.WalkDir(sample, "history", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(sample, name)
		pick := string(rune(len(names)))
		names, seeds = append(names, name), append(seeds, [2]string{pick, string(data)})
		if escaping := strings.ReplaceAll(string(data), "testdata/golden", "../outside"); escaping != string(data) {
			seeds = append(seeds, [2]string{pick, escaping})
		}
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
	fuzztest.Pair(f, 15, seeds, func(t *testing.T, pick, content string) {
		outer := newStore(t).root
		root := filepath.Join(outer, "project")
		damaged := filepath.Join(root, names[int((pick + "\x00")[0])%len(names)])
		check(t, os.CopyFS(root, sample), os.WriteFile(damaged, []byte(content), 0o600))
		if s, err := Open(root, filepath.Join(root, "history")); err == nil {
			useEverything(s)
		}
		if entries, err := os.ReadDir(outer); err != nil || len(entries) != 1 {
			t.Errorf("beside the project are %v, %v", entries, err)
		}
	})
}

// useEverything reads and writes s in every way. Any of them may be refused.
func useEverything(s *Store) {
	runs, _ := s.Runs()
	for _, run := range runs {
		_, _ = s.Results(run, event.ReporterFunc(discard))
	}
	s.Timings(map[string]bool{"t.star": true})
	if d, err := s.Snapshot(); err == nil {
		_, _, _ = s.Trends(d.Entries)
		for _, e := range d.Entries {
			values := d.Pending(e)
			_ = d.Reject(values)
			_, _, _ = d.Accept(values)
		}
	}
	s.maxRuns = 1
	_ = record(s, ended("t.star", event.Pass))
}
