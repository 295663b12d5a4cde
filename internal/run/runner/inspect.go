package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
)

// Inspect builds, runs the plan's one case, and calls look at the point where it failed or
// ended: before its deferred work, with its programs still running. It reports and records nothing.
func (s *Session) Inspect(ctx context.Context, id string, look func(*world.World, []event.Failure) error) error {
	e := s.plan.Entries[0]
	if n := len(s.plan.Entries); n > 1 {
		return fmt.Errorf("%s holds %d cases; name one, such as %s", id, n, e.ID)
	}
	if err := e.Problem; err != nil {
		return err
	}
	if err := s.RunBuild(ctx); err != nil {
		return err
	}
	t := task{Case: e.Case, entry: e}
	// A set-up that fails here fails again below, where it can be looked at.
	if rows, ended := s.findRows(ctx, s.host, e.Case, e.Code.Rows); ended == nil {
		rows, _, err := e.ChooseRows(rows, s.host.Secrets.MaskRow)
		switch {
		case err != nil:
			return fmt.Errorf("%s %w", e.ID, err)
		case len(rows) > 1:
			return fmt.Errorf("%s has %d rows; name one, such as %s", e.ID, len(rows), s.rowTask(e, rows[0]).ID)
		case len(rows) == 1:
			t = s.rowTask(e, rows[0])
		}
	}
	var err error
	bare := *s // so that a failure of the set-up can be looked at too
	bare.SetUp = nil
	out := bare.inWorld(ctx, s.host, t.Case, func(w *world.World) error {
		outcome := s.setUp(w)
		if outcome == nil {
			outcome = e.Code.Run(w, t.row)
		}
		if err = context.Cause(ctx); err == nil {
			err = cmp.Or(look(w, w.FailuresSoFar(outcome)), errLooked)
		}
		return outcome
	})
	if err == nil { // there was no world
		return &out.Failures[0]
	} else if errors.Is(err, errLooked) {
		return nil
	}
	return err
}

var errLooked = errors.New("the case was looked at")
