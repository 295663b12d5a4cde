package builtins

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/run/repeat"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// roundValues gathers the golden values of rounds. A value that waits to be
// accepted reaches the case only if every round gave the same.
type roundValues struct {
	updating bool

	mu     sync.Mutex
	first  map[world.Place]roundValue
	varied error
	passed int
}

type roundValue struct {
	world.Value
	round int
	given int // by how many rounds
	last  int // the latest of them
}

// record notes the values that a round compared, and returns its verdict. A value that only waits to be
// accepted does not fail the round.
func (r *roundValues) record(number int, out world.Outcome) repeat.Round {
	round := repeat.Round{Verdict: out.Verdict, Reason: out.Reason, Duration: out.Duration, Failures: out.Failures}
	isPending := func(f event.Failure) bool { return f.Acceptable && (r.updating || f.Kind == event.KindNew) }
	if out.Verdict == event.NotRun || out.Verdict == event.Skip {
		return round
	}
	if round.Failures = slices.DeleteFunc(round.Failures, isPending); len(round.Failures) > 0 {
		round.Verdict = event.Fail
		return round
	}
	round.Verdict = event.Pass
	r.mu.Lock()
	defer r.mu.Unlock()
	r.passed++
	for _, v := range out.Values {
		earlier, seen := r.first[v.Place()]
		if !seen {
			earlier = roundValue{Value: v, round: number}
		} else if earlier.New != v.New && r.varied == nil && (v.Mismatch != nil || earlier.Mismatch != nil) {
			r.varied = roundsDiffer(earlier, roundValue{Value: v, round: number})
		}
		if earlier.last != number {
			earlier.given, earlier.last = earlier.given+1, number
		}
		r.first[v.Place()] = earlier
	}
	return round
}

func roundsDiffer(a, b roundValue) *event.Failure {
	f := *cmp.Or(a.Mismatch, b.Mismatch)
	f.Acceptable, f.Golden, f.Command, f.Diff = false, "", nil, explain.Lines(a.New, b.New).Diff
	f.Kind = event.KindCheck
	f.Message = fmt.Sprintf("the value varies between rounds %d and %d, ", a.round, b.round) +
		"so it cannot be accepted and the update is refused"
	f.Notes = append(slices.Clip(f.Notes), phrase.Hint("a pattern, or golden's scrub, covers what varies"))
	return &f
}

func (r *roundValues) conflict() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.varied
}

// recordIn records each value once in the case's world.
func (r *roundValues) recordIn(w *world.World) error {
	for _, place := range slices.SortedFunc(maps.Keys(r.first), func(a, b world.Place) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Part.Start-b.Part.Start)
	}) {
		v := r.first[place]
		if f := v.Mismatch; f != nil && v.given < r.passed {
			f.Kind, f.Acceptable = event.KindCheck, false
			text := fmt.Sprintf("only %d of %d rounds gave this value", v.given, r.passed)
			f.Notes = append(f.Notes, event.Note{Label: "not accepted", Text: text})
		}
		if err := w.Compare(v.Value); err != nil {
			return err
		}
	}
	return nil
}
