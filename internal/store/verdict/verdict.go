// Package verdict holds the rule that gives a case its verdict, in a live run and in a recorded one.
package verdict

import (
	"slices"

	"github.com/starcheck/starcheck/event"
)

// Of returns the verdict of a case with the given failures. ended is Pass if the case ran to
// its end, and otherwise Skip or NotRun. A missing golden file alone does not fail a case.
func Of(ended event.Verdict, failures []event.Failure) event.Verdict {
	switch {
	case slices.ContainsFunc(failures, func(f event.Failure) bool { return f.Kind != event.KindNew }):
		return event.Fail
	case len(failures) > 0 && ended != event.NotRun:
		return event.Unclassified
	}
	return ended
}

// Count adds a case whose verdict is final to counts, and marks it as flaky if it passed on a retry.
func Count(counts *event.Counts, end *event.CaseEnd) {
	counts.Add(end.Verdict)
	if end.Flaky = end.Verdict == event.Pass && len(end.Retried) > 0; end.Flaky {
		counts.Flaky++
	}
}
