package runner

import (
	"fmt"
	"slices"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/literal"
	"github.com/starcheck/starcheck/internal/store/update"
	"github.com/starcheck/starcheck/internal/store/verdict"
)

// updates holds back the verdicts of cases that would pass once their files are
// written, because only the end of the run shows whether those can be.
type updates struct {
	batch *update.Batch

	mu   sync.Mutex
	held []event.CaseEnd
}

func newUpdates(root string) *updates { return &updates{batch: update.NewBatch(root)} }

// acceptable reports whether a case has failures, and an update would remove them all.
func acceptable(out world.Outcome) bool {
	return len(out.Failures) > 0 &&
		!slices.ContainsFunc(out.Failures, func(f event.Failure) bool { return !f.Acceptable })
}

// hold adds a case's values to the batch, and reports whether its verdict must wait.
func (u *updates) hold(out world.Outcome) bool {
	waits := acceptable(out)
	for _, v := range out.Values {
		if waits && v.Mismatch != nil {
			u.batch.Propose(out.ID, v)
		} else if v.Mismatch == nil {
			u.batch.Hold(out.ID, v)
		}
	}
	if waits {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.held = append(u.held, out.CaseEnd)
	}
	return waits
}

// commit reports the held verdicts, after writing the files if write is set.
func (r *run) commit(write bool) {
	refusals := map[string][]event.Failure{}
	if write {
		r.protectUnselected()
		var refused []update.Refusal
		r.result.Updated, refused = r.updates.batch.Commit()
		for _, refusal := range refused {
			message := refusal.Path + " was not updated: " + refusal.Reason
			failure := event.Failure{Kind: event.KindError, Message: message}
			refusals[refusal.Case] = append(refusals[refusal.Case], failure)
			r.fail(fmt.Errorf("%s: %w", message, ErrReported))
		}
	}
	for _, end := range r.updates.held {
		if why := refusals[end.ID]; why != nil {
			end.Failures = append(why, end.Failures...)
			end.Verdict = verdict.Of(end.Verdict, end.Failures)
		} else if write {
			end = updated(end)
		}
		r.emit(end)
	}
}

// updated is how a case ends once its values have been written.
func updated(end event.CaseEnd) event.CaseEnd {
	written := map[string]bool{}
	for _, f := range end.Failures {
		written[f.Golden] = true
	}
	for i, g := range end.Golden {
		if written[g.File] {
			end.Golden[i].Exists, end.Golden[i].Old = true, g.New
		}
	}
	end.Verdict, end.Failures = event.Pass, nil
	return end
}

// protectUnselected keeps golden files unchanged for the cases that use them and are not in this run.
func (r *run) protectUnselected() {
	if r.plan.History == nil || len(r.updates.held) == 0 {
		return
	}
	snapshot, _ := r.plan.History.Snapshot() // an unreadable history blocks no update
	snapshot.GoldenRefs = literal.GoldenRefsIn(r.plan.Root)
	leftOut := r.plan.LeavesOut(r.host.RowName)
	seen := map[string]bool{} // many cases may share a file
	for _, end := range r.updates.held {
		for _, g := range end.Golden {
			if g.Exists && g.Old != g.New && !seen[g.File] {
				seen[g.File] = true
				snapshot.Protect(r.updates.batch, g, leftOut,
					" (as it last ran; update them together)", " (which names it too; update them together)")
			}
		}
	}
}
