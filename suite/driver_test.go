package suite

import (
	"slices"
	"testing"

	"github.com/starcheck/starcheck/event"
)

func TestASetUpThatFailsOnlyOnceCountsUnderADriver(t *testing.T) {
	for retries, want := range []struct {
		counts   event.Counts
		verdicts []event.Verdict
	}{
		{event.Counts{Fail: 1}, []event.Verdict{event.Fail}},
		{event.Counts{Pass: 1, Flaky: 1, Unclassified: 1}, []event.Verdict{event.Pass, event.Unclassified}},
	} {
		d, err := Drive(t.Context(), Config{Retries: retries, Dir: writeTree(t, map[string]string{"t.star": `
print("clue")
sh('test -e "$ROOT/tried" || { touch "$ROOT/tried"; exit 1; }')
test_t = each(["a", "b"], lambda row: golden(row) if row == "b" else None)
`})})
		if err != nil {
			t.Fatal(err)
		}
		cases := d.Cases()
		d.Choose(cases[0])
		if rows := d.Rows(cases[0]); rows != nil {
			cases = rows
			for _, row := range rows {
				d.Choose(row)
			}
		}
		var watched []event.Verdict
		printed := 0
		for _, c := range cases {
			d.Run(c, event.ReporterFunc(func(e event.Event) error {
				if end, ok := e.(event.CaseEnd); ok {
					watched = append(watched, end.Verdict)
				}
				if step, ok := e.(event.Step); ok && step.Print == "clue\n" {
					printed++
				}
				return nil
			}))
		}
		if printed != len(cases) {
			t.Errorf("with %d retries: %d prints were reported for %d cases", retries, printed, len(cases))
		}
		if result, err := d.Close(); err != nil || result.Counts != want.counts || !slices.Equal(watched, want.verdicts) {
			t.Errorf("with %d retries: watched %v, and got %+v, %v", retries, watched, result.Counts, err)
		}
	}
}
