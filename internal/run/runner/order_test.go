package runner

import (
	"testing"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/testkit"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

func TestTheSlowestStartFirstUnlessOrderMatters(t *testing.T) {
	dir := testkit.RealTempDir(t)
	store, err := history.Open(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	recorder := store.Record(nil)
	_ = recorder.Report(event.RunStart{Time: time.Now()})
	for file, ms := range map[string]time.Duration{"a.star": 1, "b.star": 50, "c.star": 200, "d.star": 900} {
		_ = recorder.Report(event.CaseEnd{Case: event.Case{ID: file, File: file}, Verdict: event.Pass, Duration: ms * time.Millisecond})
	}
	if err := recorder.Finalize(); err != nil {
		t.Fatal(err)
	}
	_ = recorder.Report(event.RunEnd{})
	p := &plan.Plan{Source: plan.Source{Root: dir, History: store}}
	for _, name := range "abcd" {
		p.Entries = append(p.Entries, &plan.Entry{Case: caseid.ID{File: string(name) + ".star"}.Case()})
	}
	for _, c := range []struct {
		options Options
		want    string
	}{{Options{Jobs: 2}, "dcab"}, {Options{Jobs: 1}, "abcd"}, {Options{Jobs: 2, FailFast: true}, "abcd"}} {
		c.options.History = true
		s, err := New(p, c.options)
		testkit.Must(t, err)
		r, got := s.newRun(nil, false), ""
		for _, task := range r.inStartingOrder(r.tasks()) {
			got += task.ID[:1]
		}
		if testkit.Must(t, s.Close()); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
