package suite

import (
	"context"
	"testing"

	"go.uber.org/goleak"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// runChecked runs a project of files, and fails t unless the events keep their promises.
func runChecked(ctx context.Context, t *testing.T, cfg Config, files map[string]string) (Result, []event.CaseEnd, error) {
	t.Helper()
	var events []event.Event
	cfg.Dir = testkit.WriteTree(t, files)
	cfg.Reporters = append(cfg.Reporters, event.ReporterFunc(func(e event.Event) error {
		events = append(events, e)
		return nil
	}))
	result, err := Run(ctx, cfg)
	if len(events) < 2 {
		t.Fatalf("got the events %v and %v", events, err)
	}
	state := map[string]string{}
	move := func(id, from, to string) {
		if state[id] != from {
			t.Errorf("%s goes to %q from %q, want from %q", id, to, state[id], from)
		}
		state[id] = to
	}
	plan := func(cases []event.Case) {
		for _, c := range cases {
			move(c.ID, "", "planned")
		}
	}
	plan(events[0].(event.RunStart).Plan)
	var ends []event.CaseEnd
	var counts event.Counts
	for _, e := range events {
		switch e := e.(type) {
		case event.Table:
			move(e.ID, "running", "ended")
			plan(e.Rows)
		case event.CaseStart:
			move(e.ID, "planned", "running")
		case event.Step:
			move(e.ID, "running", "running")
		case event.CaseEnd:
			if e.Verdict == event.NotRun && state[e.ID] == "planned" {
				state[e.ID] = "running"
			}
			move(e.ID, "running", "ended")
			ends = append(ends, e)
			counts.Add(e.Verdict)
		}
	}
	for id := range state {
		move(id, "ended", "ended")
	}
	if end := events[len(events)-1].(event.RunEnd); end.Counts != counts || result.Counts != counts {
		t.Errorf("the cases add up to %+v, RunEnd says %+v and the result %+v", counts, end.Counts, result.Counts)
	}
	return result, ends, err
}
