package suite

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/fsutil"
	"github.com/starcheck/starcheck/internal/suggest"
	"github.com/starcheck/starcheck/world"
)

// A task is a unit to run or, once a table is known, one of its rows.
type task struct {
	event.Case
	unit *unit
}

func (r *runner) runTask(ctx context.Context, t task) {
	if ctx.Err() != nil {
		r.emit(event.CaseEnd{Case: t.Case, Verdict: event.NotRun})
		return
	}
	r.emit(event.CaseStart{Case: t.Case})
	out := r.runWithRetries(ctx, t)
	if t.unit.emptied {
		return
	}
	if len(out.Failures) > 0 && r.plan.store != nil {
		r.plan.store.FailRejected(&out.CaseEnd)
	}
	if r.updates != nil && r.updates.hold(out) {
		return
	}
	r.emit(out.CaseEnd)
	if out.Verdict == event.Fail && r.cfg.FailFast {
		r.stop(errFailFast)
	}
}

// runWithRetries tries a failed case again in fresh worlds, until it gives another verdict.
func (r *runner) runWithRetries(ctx context.Context, t task) world.Outcome {
	out := r.runCase(ctx, t)
	for range r.cfg.Retries {
		if out.Verdict != event.Fail || t.unit.problem != nil || ctx.Err() != nil || r.updates != nil && acceptable(out) {
			break
		}
		again := r.runCase(ctx, task{Case: out.Case, unit: t.unit})
		if again.Verdict == event.NotRun || again.Verdict == event.Skip { // which clears nothing
			break
		}
		if out.Kept != "" {
			_ = fsutil.RemoveAll(out.Kept) // at worst it stays, as was asked
		}
		again.Retried, again.Flaky = slices.Concat(out.Retried, out.Failures[:1]), again.Verdict == event.Pass
		out = again
	}
	return out
}

// rowsOf runs a test's set-up, and no more. known says that it got that far.
func (s *Session) rowsOf(ctx context.Context, u *unit) (rows []string, known bool) {
	w, err := s.host.New(ctx, u.Case)
	if err != nil {
		return nil, false
	}
	_ = u.start(w, func(found []string) (string, error) { // any error but this one leaves known false
		rows, known = found, true
		return "", errors.New("is not to be run")
	})
	w.End(world.Skip(""))
	return rows, known
}

func (r *runner) runCase(ctx context.Context, t task) world.Outcome {
	if t.unit.problem != nil {
		return failedCase(t.Case, t.unit.problem)
	}
	w, err := r.worlds.New(ctx, t.Case)
	if err != nil {
		return failedCase(t.Case, err)
	}
	return w.End(t.unit.start(w, func(rows []string) (string, error) {
		if t.Row != "" {
			return t.Row, nil
		}
		return r.expand(w, t.unit, rows)
	}))
}

func failedCase(c event.Case, err error) world.Outcome {
	failure, ok := errors.AsType[*event.Failure](err)
	if !ok {
		failure = &event.Failure{Kind: event.KindError, Message: err.Error()}
	}
	return world.Outcome{CaseEnd: event.CaseEnd{Case: c, Verdict: event.Fail, Failures: []event.Failure{*failure}}}
}

// expand schedules the wanted rows of a table whose set-up has just run in w,
// and returns the first, which goes on in w. rows is nil for a plain test.
func (r *runner) expand(w *world.World, u *unit, rows []string) (string, error) {
	if u.recalled {
		if r.dropGoneRows(u, rows); u.emptied {
			return "", world.Skip("its rows are gone")
		}
	}
	rows, err := u.wanted(rows)
	if err != nil {
		r.spoil(fmt.Errorf("%s %w: %w", u.ID, err, ErrReported))
	}
	if len(rows) == 0 {
		return "", err
	}
	table := event.Table{ID: u.ID}
	tasks := make([]task, len(rows))
	for i, row := range rows {
		c := u.WithRow(row)
		table.Rows, tasks[i] = append(table.Rows, c), task{Case: c, unit: u}
	}
	r.emit(table)
	tasks = r.inStartingOrder(tasks)
	w.Rename(tasks[0].Case)
	r.emit(event.CaseStart{Case: tasks[0].Case})
	r.scheduler.add(tasks[1:])
	return tasks[0].Row, nil
}

// start runs the unit in w. pick is as for Script.RunTest.
func (u *unit) start(w *world.World, pick func(rows []string) (string, error)) error {
	if u.Name == "" {
		return u.run(w)
	}
	return u.script.RunTest(w, u.test, pick)
}

// wanted returns those of a table's rows that the run asks for.
func (u *unit) wanted(rows []string) ([]string, error) {
	if u.rows == nil {
		return rows, nil
	}
	asked := map[string]bool{}
	for _, row := range u.rows {
		asked[row] = true
	}
	chosen := slices.DeleteFunc(slices.Clone(rows), func(row string) bool {
		keep := u.whole || asked[row]
		delete(asked, row)
		return !keep
	})
	for _, row := range u.rows {
		if asked[row] {
			return nil, fmt.Errorf("has no row %q%s", row, suggest.Hint(row, rows))
		}
	}
	return chosen, nil
}
