package runner

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/literal"
	"github.com/starcheck/starcheck/internal/store/update"
)

// updates holds back the verdicts of cases that would pass once their files are
// written, because only the end of the run shows whether those can be.
type updates struct {
	ledger *update.Ledger

	mu   sync.Mutex
	held []event.CaseEnd
}

func newUpdates(root string) *updates { return &updates{ledger: update.NewLedger(root)} }

// acceptable reports whether a case has failures, and an update would remove them all.
func acceptable(out world.Outcome) bool {
	return len(out.Failures) > 0 && !slices.ContainsFunc(out.Failures, func(f event.Failure) bool { return !f.Acceptable })
}

// hold enters a case's values in the ledger, and reports whether its verdict must wait.
func (u *updates) hold(out world.Outcome) bool {
	waits := acceptable(out)
	for _, v := range out.Values {
		claim := update.Claim{Case: out.ID, Path: v.Path, Exists: v.Exists, Old: v.Old, New: v.New}
		switch proposes := waits && v.Mismatch != nil; {
		case v.Part != nil:
			if proposes || v.Mismatch == nil {
				u.ledger.ProposePart(claim, update.Part(*v.Part))
			}
		case proposes:
			u.ledger.Propose(claim)
		default:
			u.ledger.Hold(claim)
		}
	}
	if waits {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.held = append(u.held, out.CaseEnd)
	}
	return waits
}

// commit gives the held verdicts, after writing the files if write is set.
func (r *run) commit(write bool) {
	refusals := map[string][]event.Failure{}
	if write {
		r.holdForAbsent()
		var refused []update.Refusal
		r.result.Updated, refused = r.updates.ledger.Commit()
		for _, refusal := range refused {
			message := refusal.Path + " was not updated: " + refusal.Reason
			refusals[refusal.Case] = append(refusals[refusal.Case], event.Failure{Kind: event.KindError, Message: message})
			r.fail(fmt.Errorf("%s: %w", message, ErrReported))
		}
	}
	for _, end := range r.updates.held {
		if why := refusals[end.ID]; why != nil {
			end.Verdict, end.Failures = event.Fail, append(why, end.Failures...)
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

// holdForAbsent keeps golden files as they are for the cases that this run leaves
// out, and that last passed with them or, where the history cannot say, name them.
func (r *run) holdForAbsent() {
	if r.plan.History == nil || len(r.updates.held) == 0 {
		return
	}
	desk, _ := r.plan.History.Desk() // what cannot be read holds nothing back
	desk.Sharers = literal.SharersIn(r.plan.Root)
	leftOut := r.plan.LeavesOut(r.host.RowName)
	keep := func(g event.Golden, who string) {
		path := filepath.Join(r.plan.Root, g.File)
		r.updates.ledger.Hold(update.Claim{Case: who, Path: path, Exists: true, Old: g.Old, New: g.Old})
	}
	seen := map[string]bool{} // many cases may share a file
	for _, end := range r.updates.held {
		for _, g := range end.Golden {
			if !g.Exists || g.Old == g.New || seen[g.File] {
				continue
			}
			seen[g.File] = true
			for _, other := range desk.ContentWith(g.File, g.Old) {
				if leftOut(other) {
					keep(g, other.ID+" (as it last ran; update them together)")
				}
			}
			for _, other := range desk.Unheard(g.File, leftOut) {
				if leftOut(other) {
					keep(g, other.ID+" (which names it too; update them together)")
				}
			}
		}
	}
}
