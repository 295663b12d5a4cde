package verdict

import (
	"testing"

	"github.com/starcheck/starcheck/event"
)

func TestFailuresOutrankASkipAndOnlyNewValuesAreUnclassified(t *testing.T) {
	fresh, failed := event.Failure{Kind: event.KindNew}, event.Failure{Kind: event.KindCheck}
	for ended, want := range map[event.Verdict][3]event.Verdict{
		event.Pass:   {event.Pass, event.Unclassified, event.Fail},
		event.Skip:   {event.Skip, event.Unclassified, event.Fail},
		event.NotRun: {event.NotRun, event.NotRun, event.Fail},
	} {
		for i, failures := range [][]event.Failure{nil, {fresh}, {fresh, failed}} {
			if got := Of(ended, failures); got != want[i] {
				t.Errorf("%s with %d failures gives %s, want %s", ended, i, got, want[i])
			}
		}
	}
}
