package history

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/starcheck/starcheck/event"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func newStore(t *testing.T) *Store {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	s, err := Open(root, "")
	check(t, err)
	return s
}

func ended(file string, v event.Verdict) event.CaseEnd {
	return event.CaseEnd{Case: event.Case{ID: file, File: file}, Verdict: v, Duration: time.Second}
}

// gave is a case whose new value is text.
func gave(t *testing.T, s *Store, file, golden, text string) event.CaseEnd {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(s.root, file), nil, 0o600))
	end := ended(file, event.Unclassified)
	end.Golden = []event.Golden{{File: golden, New: text}}
	end.Failures = []event.Failure{{Kind: event.KindNew, Golden: golden, Acceptable: true}}
	return end
}

func begin(s *Store, ends ...event.CaseEnd) *Recorder {
	r, start := s.Record(nil), event.RunStart{Time: time.Now()}
	for _, end := range ends {
		start.Plan = append(start.Plan, end.Case)
	}
	_ = r.Report(start)
	for _, end := range ends {
		_ = r.Report(end)
	}
	return r
}

func finish(r *Recorder) error {
	err := r.Finalize()
	_ = r.Report(event.RunEnd{})
	return err
}

func record(s *Store, ends ...event.CaseEnd) error { return finish(begin(s, ends...)) }

func waiting(t *testing.T, s *Store) (d *Snapshot, values []Value) {
	t.Helper()
	d, err := s.Snapshot()
	check(t, err)
	for _, e := range d.Entries {
		values = append(values, d.Pending(e)...)
	}
	return d, values
}

func discard(event.Event) error { return nil }

func TestARunCutAtAnyByteCountsTheRestAsNotRun(t *testing.T) {
	s := newStore(t)
	r := begin(s, ended("a", event.Pass), ended("b", event.Pass), ended("c", event.Pass))
	r.close()
	path := s.path(r.run.file(eventsFile))
	whole, err := os.ReadFile(path)
	check(t, err)
	for size := len(whole); size >= 0; size-- {
		check(t, os.Truncate(path, int64(size)))
		lines := strings.Count(string(whole[:min(size+1, len(whole))]), "\n") // a line is whole without its end
		want := event.Counts{Pass: lines - 1, NotRun: 4 - lines}
		if lines == 0 {
			want = event.Counts{}
		}
		entries, err := s.Latest()
		check(t, err)
		var got event.Counts
		for _, e := range entries {
			got.Add(e.Verdict)
		}
		if shown, err := s.Results(r.run, event.ReporterFunc(discard)); got != want || shown != want ||
			(err != nil) != (lines == 0) {
			t.Fatalf("at %d bytes the latest are %+v and the results %+v, %v; want %+v", size, got, shown, err, want)
		}
	}
}

func TestATornVerdictIsPassedOverAndSpoilsNoOther(t *testing.T) {
	s := newStore(t)
	check(t, record(s, gave(t, s, "a", "a.golden", "a")))
	whole, err := os.ReadFile(s.path(latestFile))
	check(t, err)
	for size := range len(whole) - 1 {
		check(t, os.WriteFile(s.path(latestFile), whole[:size], 0o600), record(s, ended("b", event.Fail)))
		if entries, _ := s.Latest(); len(entries) != 1 || entries[0].ID != "b" {
			t.Fatalf("at %d bytes: %+v", size, entries)
		}
	}
}

func TestRunsAtOnceLoseNothing(t *testing.T) {
	s := newStore(t)
	s.maxRuns = 5
	var wg sync.WaitGroup
	for i := range 24 {
		name := fmt.Sprint("case", i)
		end := gave(t, s, name, name+".golden", name)
		wg.Go(func() {
			if err := record(s, end); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	d, values := waiting(t, s)
	numbers := map[int]bool{}
	for _, w := range values {
		numbers[w.Entry.Run] = true
	}
	if written, refused, err := d.Accept(values); len(numbers) != 24 || len(written) != 24 || err != nil {
		t.Errorf("%d runs gave %d files: %v, %v", len(numbers), len(written), refused, err)
	}
}

func TestARunUnderWayIsNeitherDroppedNorTakenForKilled(t *testing.T) {
	s := newStore(t)
	s.maxRuns = 2
	long := begin(s, ended("long", event.Fail))
	for range 4 {
		check(t, record(s, ended("short", event.Pass)))
	}
	runs, _ := s.Runs()
	if entries, _ := s.Latest(); len(runs) != 2 || !runs[0].Live || len(entries) != 1 {
		t.Fatalf("got %+v and %d entries", runs, len(entries))
	}
	check(t, finish(long))
	if entries, _ := s.Latest(); len(entries) != 2 {
		t.Errorf("got %d entries", len(entries))
	}
}

func TestVerdictsValuesAndRejectionsOutliveTheirRuns(t *testing.T) {
	s := newStore(t)
	check(t, record(s, gave(t, s, "new", "new.golden", "new"), gave(t, s, "wrong", "wrong.golden", "wrong")))
	d, values := waiting(t, s)
	check(t, d.Reject(values[1:]))
	mine := s.path(d.runs[0].file(valuesDir, "mine.txt"))
	check(t, os.WriteFile(mine, nil, 0o600))
	for range 60 {
		check(t, record(s, ended("broken", event.Fail), ended("new", event.NotRun)))
	}
	if runs, _ := s.Runs(); len(runs) != 50 || runs[0].Number != 12 {
		t.Fatalf("got %d runs from %d", len(runs), runs[0].Number)
	}
	d, values = waiting(t, s)
	if d.Entries[0].Since != 2 || len(values) != 2 || values[0].Rejected || !values[1].Rejected {
		t.Fatalf("got %+v and %+v", d.Entries[0], values)
	}
	if written, refused, _ := d.Accept(values); len(written) != 2 {
		t.Errorf("got %v", refused)
	}
	_, err := os.Stat(mine)
	check(t, err)
}

func TestRunsAreDroppedPastTheSizeLimitWithTheValuesThatNoLongerWait(t *testing.T) {
	s := newStore(t)
	s.maxBytes = 35_000
	for i := range 10 {
		check(t, record(s, gave(t, s, "a", "a.golden", strings.Repeat(fmt.Sprint(i), 10_000))))
	}
	if runs, _ := s.Runs(); len(runs) != 3 || len(s.valueFiles(keptDir)) != 0 {
		t.Errorf("got %d runs, and kept %v", len(runs), s.valueFiles(keptDir))
	}
}

func TestTheLatestVerdictsStayInProportionToTheCases(t *testing.T) {
	s := newStore(t)
	var ends []event.CaseEnd
	for i := range 300 {
		ends = append(ends, ended(fmt.Sprintf("%0200d", i), event.Fail))
	}
	for range 20 {
		check(t, record(s, ends...))
	}
	info, err := os.Stat(s.path(latestFile))
	check(t, err)
	if entries, _ := s.Latest(); info.Size() > 2*compactSlack || len(entries) != 300 || entries[0].Since != 1 ||
		entries[0].Run != 20 {
		t.Errorf("%d bytes hold %d entries, such as %+v", info.Size(), len(entries), entries[0])
	}
}

func TestAPathInTheHistoryLeadsNoWriteAstray(t *testing.T) {
	s, outside := newStore(t), t.TempDir()
	relative, err := filepath.Rel(s.root, outside)
	check(t, err, os.Symlink(outside, filepath.Join(s.root, "link")))
	for _, golden := range []string{relative + "/x", outside + "/x", "link/x", "b.star", ".git/config"} {
		check(t, record(s, gave(t, s, "a", golden, "text")))
		d, values := waiting(t, s)
		if written, refused, _ := d.Accept(values); len(written) != 0 || len(refused) != 1 {
			t.Errorf("%s: wrote %v", golden, written)
		}
	}
}

func TestADamagedValueIsNotAccepted(t *testing.T) {
	s := newStore(t)
	check(t, record(s, gave(t, s, "a", "a.golden", "text")))
	d, values := waiting(t, s)
	check(t, os.Truncate(s.path(s.valueFiles(d.runs[0].file(valuesDir))[0]), 2))
	if written, refused, _ := d.Accept(values); len(written) != 0 || !strings.Contains(refused[0].Reason, "damaged") {
		t.Errorf("got %v and %v", written, refused)
	}
}

// testdata/v1 is never to be written again: every release must read it as it is.
func TestAHistoryInFormatOneIsStillRead(t *testing.T) {
	root := newStore(t).root
	check(t, os.CopyFS(root, os.DirFS("testdata/v1")))
	s, err := Open(root, filepath.Join(root, "history"))
	check(t, err)
	for name, want := range map[string]event.Counts{"51": {Pass: 2, Fail: 1}, "52": {Pass: 1, NotRun: 1}} {
		run, err := s.Find(name)
		check(t, err)
		if got, err := s.Results(run, event.ReporterFunc(discard)); got != want || err != nil {
			t.Errorf("run %s has %+v, %v", name, got, err)
		}
	}
	check(t, record(s, ended("later.star", event.Pass)))
	d, values := waiting(t, s)
	_, trends, err := s.Trends(d.Entries)
	check(t, err)
	var got []string
	for _, e := range trends {
		got = append(got, fmt.Sprint(e.ID, " ", e.Verdict, " ", e.Since, len(e.Points), d.Failed(e.Entry),
			d.Unclassified(e.Entry)))
	}
	if want := []string{
		"killed.star::test_cut_off not_run 52 1 true false",
		"killed.star::test_first pass 52 1 false false",
		"later.star pass 53 1 false false",
		"old.star::test_new unclassified 1 0 false true",
		"old.star::test_wrong unclassified 1 0 true false",
		"t.star::test_accepted pass 2 2 false false",
		"t.star::test_rows/bad\té fail 2 2 true false",
		"t.star::test_rows/good pass 2 2 false false",
	}; !slices.Equal(got, want) {
		t.Fatalf("got\n%s", strings.Join(got, "\n"))
	}
	if value, err := d.Read(values[0]); value.New != "caf\xe9\n" {
		t.Errorf("the waiting value is %q, %v", value.New, err)
	}
}
