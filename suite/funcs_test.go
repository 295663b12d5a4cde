package suite

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/testkit"
	"github.com/starcheck/starcheck/world"
)

func passes(w *world.World) error {
	w.Checked("it holds")
	return nil
}

func TestAFuncThatDoesNotPassOrSkipFails(t *testing.T) {
	for name, run := range map[string]func(*world.World) error{
		"error":  func(*world.World) error { return errors.New("no") },
		"joined": func(*world.World) error { return errors.Join(world.Skip("later"), errors.New("no")) },
		"panic":  func(*world.World) error { panic("no") },
		"goexit": func(*world.World) error { runtime.Goexit(); return nil },
	} {
		cfg := Config{Dir: testkit.WriteTree(t, map[string]string{"a": "", "b": "", "c": ""})}
		skips := func(*world.World) error { return world.Skip("later") }
		result, err := RunFuncs(t.Context(), cfg, Funcs{Cases: []Func{{"a", run}, {"b", passes}, {"c", skips}}})
		if err != nil || result.Counts != (event.Counts{Pass: 1, Fail: 1, Skip: 1}) {
			t.Errorf("%s: got %+v, %v", name, result.Counts, err)
		}
	}
}

func TestFuncsAreChosenByShardAndByTheirLastVerdict(t *testing.T) {
	dir := testkit.WriteTree(t, map[string]string{"a": "", "b": ""})
	funcs := Funcs{Cases: []Func{{"a", passes}, {"b", func(*world.World) error { return errors.New("no") }}}}
	for _, c := range []struct {
		cfg  Config
		want event.Counts
	}{
		{Config{Shard: Shard{1, 2}}, event.Counts{Pass: 1}},
		{Config{Shard: Shard{2, 2}}, event.Counts{Fail: 1}},
		{Config{Failed: true}, event.Counts{Fail: 1}},
	} {
		c.cfg.Dir, c.cfg.History = dir, true
		if result, err := RunFuncs(t.Context(), c.cfg, funcs); err != nil || result.Counts != c.want {
			t.Errorf("%+v: got %+v, %v", c.cfg, result.Counts, err)
		}
	}
}

// failedRows returns a Config for the failed rows "a" and "b" of a table that now has only rows.
func failedRows(t *testing.T, rows string) Config {
	t.Helper()
	script := `test_a = each(getenv("ROWS").split(), fail)`
	dir := testkit.WriteTree(t, map[string]string{"starcheck.star": `suite(pass_env = ["ROWS"])`, "t.star": script})
	if result, err := Run(t.Context(), Config{Dir: dir, History: true, Env: []string{"ROWS=a b"}}); result.Fail != 2 {
		t.Fatal(result, err)
	}
	return Config{Dir: dir, Failed: true, Env: []string{"ROWS=" + rows}}
}

func TestRunsOfOneSessionEachNarrowTheirOwnRows(t *testing.T) {
	s, err := project.Open(t.Context(), project.Config(failedRows(t, "c")), project.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			notices := 0
			result, err := s.Rerun(t.Context(), event.ReporterFunc(func(e event.Event) error {
				if _, ok := e.(event.Notice); ok {
					notices++
				}
				return nil
			}))
			if err != nil || result.Total() != 0 || notices != 1 {
				t.Errorf("got %+v, %v and %d notices", result.Counts, err, notices)
			}
		})
	}
	runs.Wait()
}

func TestADrivenRowGetsItsEndWhateverItsName(t *testing.T) {
	masked := failedRows(t, "only-hidden")
	masked.Failed, masked.Env = false, append(masked.Env, "A_TOKEN=only-hidden")
	for want, cfg := range map[string]Config{"***A_TOKEN***": masked, "b": failedRows(t, "b c")} {
		d, err := drive(t.Context(), cfg)
		if err != nil {
			t.Fatal(err)
		}
		d.Choose(d.Cases()[0])
		var ends []event.CaseEnd
		rows, _, _ := d.Run(d.Cases()[0], event.ReporterFunc(func(event.Event) error { return nil }))
		for _, row := range rows {
			d.Choose(row)
			d.Run(row, event.ReporterFunc(func(e event.Event) error {
				if end, ok := e.(event.CaseEnd); ok {
					ends = append(ends, end)
				}
				return nil
			}))
		}
		if _, err := d.Close(); err != nil || len(ends) != 1 || ends[0].Row != want || ends[0].Verdict != event.Fail {
			t.Errorf("got %+v, %v; want a failure of %s", ends, err, want)
		}
	}
}
