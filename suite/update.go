package suite

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/literal"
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
		r.holdForAbsent()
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
func (r *runner) holdForAbsent() {
	if r.plan.store == nil || len(r.updates.held) == 0 {
		return
	}
	desk, _ := r.plan.store.Desk() // what cannot be read holds nothing back
	desk.Sharers = literal.SharersIn(r.plan.root)
	leftOut := r.plan.leavesOut()
	keep := func(g event.Golden, who string) {
		path := filepath.Join(r.plan.root, g.File)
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

// leavesOut returns a test for cases that are not in the plan, and still exist.
func (p *plan) leavesOut() func(event.Case) bool {
	planned := make(map[*unit]bool, len(p.units))
	for _, u := range p.units {
		planned[u] = true
	}
	tests := map[string]map[string]*unit{} // by file and name
	return func(c event.Case) bool {
		if tests[c.File] == nil {
			units := p.byFile[c.File]
			if units == nil {
				units = p.read(c.File)
			}
			tests[c.File] = make(map[string]*unit, len(units))
			for _, u := range units {
				tests[c.File][u.Name] = u
			}
		}
		u := tests[c.File][c.Name]
		return u != nil && (!planned[u] || !u.whole && !slices.ContainsFunc(u.rows, func(row string) bool {
			return u.name(row) == c.Row
		}))
	}
}
