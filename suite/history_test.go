package suite

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/history"
)

func TestAnEmbeddedRunIsRecordedOnlyIfAsked(t *testing.T) {
	for _, asked := range []bool{false, true} {
		dir := writeTree(t, map[string]string{"t.star": "assert_true(True)"})
		if _, err := Run(t.Context(), Config{Dir: dir, Env: []string{}, History: asked}); err != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(filepath.Join(dir, ".starcheck")); (err == nil) != asked {
			t.Errorf("with History %v: %v", asked, err)
		}
	}
}

func TestTheSlowestStartFirstUnlessOrderMatters(t *testing.T) {
	dir := writeTree(t, map[string]string{"a.star": "", "b.star": "", "c.star": "", "d.star": ""})
	store, err := history.Open(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	recorder := store.Record(nil)
	_ = recorder.Report(event.RunStart{Time: time.Now()})
	for file, ms := range map[string]time.Duration{"a.star": 1, "b.star": 50, "c.star": 200, "d.star": 900} {
		_ = recorder.Report(event.CaseEnd{Case: event.Case{ID: file, File: file}, Verdict: event.Pass, Duration: ms * time.Millisecond})
	}
	if err := recorder.Settle(); err != nil {
		t.Fatal(err)
	}
	_ = recorder.Report(event.RunEnd{})
	for _, c := range []struct {
		cfg  Config
		want string
	}{{Config{Jobs: 2}, "dcab"}, {Config{Jobs: 1}, "abcd"}, {Config{Jobs: 2, FailFast: true}, "abcd"}} {
		c.cfg.Dir, c.cfg.Env, c.cfg.History = dir, []string{}, true
		p, err := makePlan(t.Context(), c.cfg, nil)
		if err != nil {
			t.Fatal(err)
		}
		var tasks []task
		for _, u := range p.units {
			tasks = append(tasks, task{Case: u.Case})
		}
		r := &runner{Session: &Session{cfg: c.cfg, plan: p}, scheduler: &scheduler{jobs: c.cfg.Jobs}}
		if got := r.slowestFirst(tasks); !slices.EqualFunc(got, strings.Split(c.want, ""), func(t task, name string) bool { return t.ID == name+".star" }) {
			t.Errorf("got %v, want %s", got, c.want)
		}
	}
}
