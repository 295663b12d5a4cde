package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/store/update"
	"github.com/starcheck/starcheck/internal/store/verdict"
)

// updates delays the verdicts of the cases that would pass once their files are written, because only the end of the
// run shows whether that can be done.
type updates struct {
	batch *update.Batch

	began time.Time

	mu     sync.Mutex
	held   []*heldCase
	latest time.Time // when the last of them ended
}

// A heldCase is a case that waits for its second run, and then for its values to be written.
type heldCase struct {
	world.Outcome
	task task
}

func newUpdates(root string) *updates {
	return &updates{batch: update.NewBatch(root), began: time.Now()}
}

// acceptable reports whether a case has failures, and an update would remove them all.
func acceptable(out world.Outcome) bool {
	return len(out.Failures) > 0 &&
		!slices.ContainsFunc(out.Failures, func(f event.Failure) bool { return !f.Acceptable })
}

// hold keeps the files that a case matched from being overwritten, and reports whether its verdict must wait.
func (u *updates) hold(t task, out world.Outcome) bool {
	for _, v := range out.Values {
		if v.Mismatch == nil {
			u.batch.Hold(out.ID, v)
		}
	}
	if !acceptable(out) {
		return false
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.held, u.latest = append(u.held, &heldCase{Outcome: out, task: t}), time.Now()
	return true
}

// commit runs the held cases again, writes their files and reports their verdicts. It writes nothing if ctx ends.
func (r *run) commit(ctx context.Context) {
	r.runAgain(ctx)
	write := ctx.Err() == nil
	refusals := map[string][]event.Failure{}
	if write {
		for _, h := range r.updates.held {
			for _, v := range h.Values {
				if v.Mismatch != nil && acceptable(h.Outcome) {
					r.updates.batch.Propose(h.ID, v)
				}
			}
		}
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
	for _, h := range r.updates.held {
		end := h.CaseEnd
		if why := refusals[end.ID]; why != nil {
			end.Failures = append(why, end.Failures...)
			end.Verdict = verdict.Of(end.Verdict, end.Failures)
		} else if write && acceptable(h.Outcome) {
			end = updated(end)
		}
		r.emit(end)
	}
}

// updated returns end as it stands once the case's values have been written: a pass.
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
	snapshot.GoldenRefs = eval.GoldenRefsIn(r.plan.Root)
	leftOut := r.plan.LeavesOut(r.host.Secrets.MaskRow)
	seen := map[string]bool{} // many cases may share a file
	for _, h := range r.updates.held {
		for _, g := range h.Golden {
			if acceptable(h.Outcome) && g.Exists && g.Old != g.New && !seen[g.File] {
				seen[g.File] = true
				snapshot.Protect(r.updates.batch, g, leftOut,
					" (as it last ran; update them together)", " (which names it too; update them together)")
			}
		}
	}
}
