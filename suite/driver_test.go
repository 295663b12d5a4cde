package suite

import (
	"context"
	"slices"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/testkit"
)

func TestASetUpThatFailsOnlyOnceCountsUnderADriver(t *testing.T) {
	for retries, want := range []struct {
		counts   event.Counts
		verdicts []event.Verdict
	}{
		{event.Counts{Fail: 1}, []event.Verdict{event.Fail}},
		{event.Counts{Pass: 1, Flaky: 1, Unclassified: 1}, []event.Verdict{event.Pass, event.Unclassified}},
	} {
		d, err := drive(t.Context(), Config{Retries: retries, Dir: testkit.WriteTree(t, map[string]string{"t.star": `
print("clue")
sh('test -e "$ROOT/tried" || { touch "$ROOT/tried"; exit 1; }')
test_t = each(["a", "b"], lambda row: golden(row) if row == "b" else None)
`})})
		if err != nil {
			t.Fatal(err)
		}
		cases := d.Cases()
		d.Choose(cases[0])
		var watched []event.Verdict
		printed := 0
		watch := event.ReporterFunc(func(e event.Event) error {
			if end, ok := e.(event.CaseEnd); ok {
				watched = append(watched, end.Verdict)
			}
			if step, ok := e.(event.Step); ok && step.Print == "clue\n" {
				printed++
			}
			return nil
		})
		if rows, isTable, _ := d.Run(cases[0], watch); isTable {
			cases = rows
			for _, row := range rows {
				d.Choose(row)
			}
			for _, row := range rows {
				d.Run(row, watch)
			}
		}
		if printed != len(cases) {
			t.Errorf("with %d retries: %d prints were reported for %d cases", retries, printed, len(cases))
		}
		if result, err := d.Close(); err != nil || result.Counts != want.counts || !slices.Equal(watched, want.verdicts) {
			t.Errorf("with %d retries: watched %v, and got %+v, %v", retries, watched, result.Counts, err)
		}
	}
}

func drive(ctx context.Context, cfg Config) (*runner.Driver, error) {
	s, err := project.Open(ctx, project.Config(cfg), project.Selection{})
	if err != nil {
		return nil, err
	}
	return s.Drive(ctx), nil
}
