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
	unit   *unit
	before *setUp // nil unless a Driver has run the set-up to learn the rows
}

// A setUp is how a table's set-up ended, with its retries.
type setUp struct {
	world.Outcome
	reached bool          // it got as far as the rows
	events  []event.Event // if not, what it did
}

// runTask reports whether the verdict waits for an update to be written.
func (r *runner) runTask(ctx context.Context, t task) (waits bool) {
	settled := t.before != nil && !t.before.reached
	if ctx.Err() != nil && !settled {
		r.emit(event.CaseEnd{Case: t.Case, Verdict: event.NotRun})
		return false
	}
	r.emit(event.CaseStart{Case: t.Case})
	var out world.Outcome
	if settled {
		for _, e := range t.before.events {
			r.emit(e)
		}
		out = t.before.Outcome
	} else {
		out = r.withRetries(ctx, t, r.emit, func(c event.Case) world.Outcome { return r.runCase(ctx, c, t.unit) })
		if t.before != nil {
			out.Retried = slices.Concat(t.before.Retried, out.Retried)
		}
	}
	if t.unit.emptied {
		return false
	}
	if len(out.Failures) > 0 && r.plan.store != nil {
		r.plan.store.FailRejected(&out.CaseEnd)
	}
	if r.updates != nil && r.updates.hold(out) {
		return true
	}
	r.emit(out.CaseEnd)
	if out.Verdict == event.Fail && r.cfg.FailFast {
		r.stop(errFailFast)
	}
	return false
}

// withRetries makes further attempts at a failed case, until it gives another verdict.
func (r *runner) withRetries(ctx context.Context, t task, report func(event.Event), attempt func(event.Case) world.Outcome) world.Outcome {
	out := attempt(t.Case)
	for range r.cfg.Retries {
		if out.Verdict != event.Fail || t.unit.problem != nil || ctx.Err() != nil || r.updates != nil && acceptable(out) {
			break
		}
		again := attempt(out.Case)
		if again.Verdict == event.NotRun || again.Verdict == event.Skip { // which clears nothing
			out.Case = again.Case       // a table may have become its first row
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

// rowsOf runs a test's set-up, and no more. If that ends before the test, so
// does the case, and ended says how.
func rowsOf(ctx context.Context, worlds *world.Host, u *unit) (rows []string, ended *world.Outcome) {
	w, err := worlds.New(ctx, u.Case)
	if err != nil {
		return nil, new(failedCase(u.Case, err))
	}
	reached := false
	err = u.start(w, func(found []string) (string, error) {
		rows, reached = found, true
		return "", errors.New("is not to be run")
	})
	if !reached {
		return nil, new(w.End(err))
	}
	w.End(world.Skip(""))
	return rows, nil
}

func (r *runner) runCase(ctx context.Context, c event.Case, u *unit) world.Outcome {
	if u.problem != nil {
		return failedCase(c, u.problem)
	}
	w, err := r.worlds.New(ctx, c)
	if err != nil {
		return failedCase(c, err)
	}
	return w.End(u.start(w, func(rows []string) (string, error) {
		if c.Row != "" {
			return c.Row, nil
		}
		return r.expand(w, u, rows)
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

// start runs the unit in w. pick is as for Script.RunTest, but sees only masked
// names, so that a row has one id in reports, the history and the names of files.
func (u *unit) start(w *world.World, pick func(rows []string) (string, error)) error {
	if u.Name == "" {
		return u.run(w)
	}
	return u.script.RunTest(w, u.test, func(rows []string) (string, error) {
		names := slices.Clone(rows)
		for i, row := range rows {
			names[i] = u.name(row)
		}
		name, err := pick(names)
		if i := slices.Index(names, name); i >= 0 {
			name = rows[i]
		}
		return name, err
	})
}

// name returns the name by which a row goes.
func (u *unit) name(row string) string {
	if u.rowName == nil {
		return row
	}
	return u.rowName(row)
}

// wanted returns those of a table's rows that the run asks for.
func (u *unit) wanted(rows []string) ([]string, error) {
	if u.rows == nil {
		return rows, nil
	}
	asked := map[string]bool{}
	for _, row := range u.rows {
		asked[u.name(row)] = true
	}
	chosen := slices.DeleteFunc(slices.Clone(rows), func(row string) bool {
		keep := u.whole || asked[row]
		delete(asked, row)
		return !keep
	})
	for _, row := range u.rows {
		if row = u.name(row); asked[row] {
			return nil, fmt.Errorf("has no row %q%s", row, suggest.Hint(row, rows))
		}
	}
	return chosen, nil
}
