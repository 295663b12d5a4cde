package runner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// A task is an entry of the plan or, once a table's rows are known, one of them.
type task struct {
	event.Case
	entry   *plan.Entry
	row     string          // as the table knows it; Row may be masked
	retried []event.Failure // of the attempts to list the rows, for the first of them
}

func (s *Session) rowTask(e *plan.Entry, row string) task {
	return task{Case: e.WithRow(s.host.Secrets.MaskRow(row)), entry: e, row: row}
}

// A progress is how far a task has come when runTask returns.
type progress struct {
	isTable bool
	rows    []task // to run in place of the table
	held    bool   // its verdict waits for an update to be written
}

// runTask runs a case, or finds a table's rows.
func (r *run) runTask(ctx context.Context, t task) progress {
	if ctx.Err() != nil {
		r.emit(event.CaseEnd{Case: t.Case, Verdict: event.NotRun})
		return progress{}
	}
	r.emit(event.CaseStart{Case: t.Case, Time: time.Now()})
	if t.Row == "" && t.entry.NeedsRows() {
		p, out := r.expand(ctx, t)
		if p.isTable {
			return p
		} else if out.Verdict != event.Pass {
			return r.conclude(t, out)
		}
		t.retried = out.Retried
	}
	if t.entry.Problem != nil {
		return r.conclude(t, failedCase(t.Case, t.entry.Problem))
	}
	body := func(w *world.World) error { return t.entry.Code.Run(w, t.row) }
	out := r.withRetries(ctx, r.emit, func(n int) world.Outcome {
		return r.inWorld(ctx, r.worlds.ForAttempt(n), t.Case, body)
	})
	if out.Verdict == event.Skip && len(t.retried) > 0 { // a skip clears nothing
		return r.conclude(t, failedCase(t.Case, &t.retried[0]))
	}
	out.Retried = slices.Concat(t.retried, out.Retried)
	return r.conclude(t, out)
}

// conclude reports how a case ended, unless that depends on an update.
func (r *run) conclude(t task, out world.Outcome) progress {
	out.Time, out.Tags = time.Now(), t.entry.Code.Tags
	if out.Verdict == event.Skip && r.FailOnSkip {
		out.Failures = append(out.Failures, event.Failure{
			Kind: event.KindError, Message: "skipped, under --fail-on-skip: " + out.Reason, Pos: out.Pos,
		})
		out.Verdict, out.Reason = event.Fail, ""
	}
	if len(out.Failures) > 0 && r.plan.History != nil {
		r.plan.History.FailRejected(&out.CaseEnd)
	}
	if r.updates != nil && r.updates.hold(t, out) {
		return progress{held: true}
	}
	r.emit(out.CaseEnd)
	if out.Verdict == event.Fail && r.FailFast {
		r.stop(errFailFast)
	}
	return progress{}
}

// withRetries makes further attempts at a failed case, until it gives another verdict.
func (r *run) withRetries(
	ctx context.Context, report func(event.Event), attempt func(n int) world.Outcome,
) world.Outcome {
	out := attempt(0)
	for n := range r.Retries {
		if out.Verdict != event.Fail || ctx.Err() != nil || r.updates != nil && acceptable(out) {
			break
		}
		again := attempt(n + 1)
		if again.Verdict == event.NotRun || again.Verdict == event.Skip { // which clears nothing
			if out.LastCommand != nil { // reports take the latest one as evidence
				report(event.Step{ID: out.ID, Command: out.LastCommand})
			}
			break
		}
		if out.Kept != "" {
			_ = fsutil.RemoveAll(out.Kept) // at worst it stays, as was asked
		}
		again.Retried = slices.Concat(out.Retried, out.Failures[:1])
		out = again
	}
	return out
}

// expand finds the rows of t that are to run. The outcome is a pass if it got that far.
// Only otherwise are its steps reported, since each row repeats them.
func (r *run) expand(ctx context.Context, t task) (p progress, out world.Outcome) {
	var mu sync.Mutex
	var steps []event.Event
	keep := func(e event.Event) {
		mu.Lock()
		defer mu.Unlock()
		steps = append(steps, e)
	}
	var rows []string
	out = r.withRetries(ctx, keep, func(n int) world.Outcome {
		var ended *world.Outcome
		if rows, ended = r.findRows(ctx, r.host.With(keep, r.idle).ForAttempt(n), t.Case, t.entry.Code.Rows); ended != nil {
			return *ended
		}
		return world.Outcome{CaseEnd: event.CaseEnd{Case: t.Case, Verdict: event.Pass}}
	})
	if rows == nil && !t.entry.IsChosenItself() && (out.Verdict == event.Pass || out.Verdict == event.Skip) {
		return progress{isTable: true}, out
	}
	if out.Verdict != event.Pass {
		for _, e := range steps {
			r.emit(e)
		}
		return p, out
	}
	chosen, gone, err := t.entry.ChooseRows(rows, r.host.Secrets.MaskRow)
	if err != nil {
		r.fail(fmt.Errorf("%s %w: %w", t.ID, err, ErrReported))
		f := &event.Failure{Kind: event.KindError, Message: t.Name + " " + err.Error()}
		if locate := t.entry.Code.Locate; locate != nil {
			locate(f)
		}
		return p, failedCase(t.Case, f)
	}
	r.forget(gone)
	for _, row := range chosen {
		p.rows = append(p.rows, r.rowTask(t.entry, row))
	}
	if p.isTable = rows != nil; len(p.rows) > 0 {
		p.rows[0].retried = out.Retried
	}
	return p, out
}

// forget drops from the history the cases that no longer exist under their name, and says so.
func (r *run) forget(gone []event.Case) {
	if len(gone) > 0 && r.History {
		_ = r.plan.History.Forget(gone) // else the next run has the note again
	}
	// A row whose name is masked now has only been renamed.
	gone = slices.DeleteFunc(slices.Clone(gone), func(c event.Case) bool { return r.host.Secrets.MaskRow(c.Row) != c.Row })
	if len(gone) > 0 {
		r.emit(event.Notice{Text: plan.GoneNote(gone), Warning: true})
	}
}

func casesOf(tasks []task) (cases []event.Case) {
	for _, t := range tasks {
		cases = append(cases, t.Case)
	}
	return cases
}
