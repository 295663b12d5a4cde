package suite

import (
	"fmt"
	"slices"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/update"
	"github.com/starcheck/starcheck/world"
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
func (r *runner) commit(write bool) {
	refusals := map[string][]event.Failure{}
	if write {
		var refused []update.Refusal
		r.result.Updated, refused = r.updates.ledger.Commit()
		for _, refusal := range refused {
			message := refusal.Path + " was not updated: " + refusal.Reason
			refusals[refusal.Case] = append(refusals[refusal.Case], event.Failure{Kind: event.KindError, Message: message})
			r.spoil(fmt.Errorf("%s: %w", message, ErrReported))
		}
	}
	for _, end := range r.updates.held {
		if why := refusals[end.ID]; why != nil {
			end.Verdict, end.Failures = event.Fail, append(why, end.Failures...)
		} else if write {
			end.Verdict, end.Failures = event.Pass, nil
		}
		r.emit(end)
	}
}
