package history

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/eventjson"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// ErrEmpty says that there is no run on file.
var ErrEmpty = errors.New("no run has been recorded in this project yet")

const timeLayout = "2006-01-02T15-04-05Z"

// A Run is one recorded run.
type Run struct {
	Number   int // from 1, in the order in which they started
	Time     time.Time
	Duration time.Duration // 0 if it did not end
	Live     bool          // it is under way

	finalized bool // its verdicts have been added to latest.tsv
	size      int64
}

// Name returns the name of the run's directory.
func (r Run) Name() string { return r.Time.UTC().Format(timeLayout) + "_" + strconv.Itoa(r.Number) }

func (r Run) file(parts ...string) string { return path.Join(runsDir, r.Name(), path.Join(parts...)) }

// list returns the runs, oldest first, with only their numbers and times.
func (s *Store) list() ([]Run, error) {
	entries, err := os.ReadDir(s.path(runsDir))
	var runs []Run
	for _, entry := range entries {
		date, n, _ := strings.Cut(entry.Name(), "_")
		when, _ := time.Parse(timeLayout, date)
		if r := (Run{Number: number(n), Time: when}); entry.IsDir() && r.Name() == entry.Name() {
			runs = append(runs, r)
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(a.Number, b.Number) })
	return runs, ignoreMissing(err)
}

// Runs returns the runs on file, oldest first.
func (s *Store) Runs() ([]Run, error) { return s.runsSince(nil) }

// runsSince returns the runs on file. Finalized runs no longer change, so those in earlier are not read again.
func (s *Store) runsSince(earlier []Run) ([]Run, error) {
	listed, err := s.list()
	var runs []Run
	for _, r := range listed {
		same := func(e Run) bool { return e.finalized && e.Number == r.Number && e.Time.Equal(r.Time) }
		if i := slices.IndexFunc(earlier, same); i >= 0 {
			r = earlier[i]
		} else if f := firstLine(s.path(r.file(verdictsFile)), lineRun); len(f) >= 2 {
			r.finalized, r.size, r.Duration = true, int64(number(f[0])), microseconds(f[1])
		} else if events, err := fsutil.Open(s.path(r.file(eventsFile))); err == nil {
			r.Live = !sys.TryLock(events, sys.Shared)
			unlock(events)
		} else {
			continue // it never began, or was dropped and holds only foreign files
		}
		runs = append(runs, r)
	}
	return runs, err
}

// Find returns the run with a number or a name, or the latest for "".
func (s *Store) Find(name string) (Run, error) {
	runs, err := s.Runs()
	if len(runs) == 0 {
		return Run{}, cmp.Or(err, ErrEmpty)
	}
	for _, r := range slices.Backward(runs) {
		if name == "" || name == strconv.Itoa(r.Number) || path.Base(name) == r.Name() {
			return r, nil
		}
	}
	return Run{}, fmt.Errorf("there is no run %s: those on file are %d to %d, and `starcheck history` lists them", name,
		runs[0].Number, runs[len(runs)-1].Number)
}

// verdicts returns a run's table of verdicts, from its events if it has none.
func (s *Store) verdicts(r *Run) string {
	if text, err := fsutil.ReadFile(s.path(r.file(verdictsFile)), maxFile); r.finalized && err == nil {
		return text
	}
	t := newTableBuilder(r.Number)
	_ = s.replay(*r, t, func(event.Event, []eventjson.Golden) error { return nil }) // use whatever can be read
	r.Duration = t.duration
	return t.verdicts()
}

// replay gives t and visit each event of r that can be read.
func (s *Store) replay(r Run, t *tableBuilder, visit func(event.Event, []eventjson.Golden) error) error {
	f, err := fsutil.Open(s.path(r.file(eventsFile)))
	if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Buffer(make([]byte, 64<<10), maxFile)
	for lines.Scan() {
		if ids := partialHeader.parse(lines.Bytes()); ids != nil {
			for _, id := range ids {
				t.partial[id] = true
			}
		} else if e, golden, _ := eventjson.Decode(lines.Bytes()); e != nil {
			t.add(e, golden)
			if err := visit(e, golden); err != nil {
				return err
			}
		}
	}
	return lines.Err()
}
