package suite

import (
	"context"
	"errors"
	"fmt"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/world"
)

// Inspect runs the one case that id names, and calls look at the point where it
// failed or ended: before its deferred work, with its programs still running.
// It returns how the case ended after that. It reports and records nothing.
func Inspect(ctx context.Context, cfg Config, id string, look func(*world.World, []event.Failure) error) (end event.CaseEnd, err error) {
	s, err := prepare(ctx, cfg, []string{id})
	if err != nil {
		return end, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	u := s.plan.units[0]
	if n := len(s.plan.units); n > 1 {
		return end, fmt.Errorf("%s holds %d cases; name one, such as %s", id, n, u.ID)
	}
	if u.problem != nil {
		return end, u.problem
	}
	if err := s.build(ctx, func(event.Event) {}); err != nil {
		return end, err
	}
	w, err := s.host.New(ctx, u.Case)
	if err != nil {
		return end, err
	}
	var unchosen error
	outcome := u.start(w, func(rows []string) (string, error) {
		if rows, unchosen = u.wanted(rows); len(rows) > 1 {
			unchosen = fmt.Errorf("has %d rows; name one, such as %s/%s", len(rows), u.ID, rows[0])
		}
		if unchosen != nil || len(rows) == 0 {
			return "", unchosen
		}
		w.Rename(u.WithRow(rows[0]))
		return rows[0], nil
	})
	if unchosen != nil {
		err = fmt.Errorf("%s %w", u.ID, unchosen)
	} else if err = context.Cause(ctx); err == nil {
		err = look(w, w.FailuresSoFar(outcome))
	}
	return w.End(outcome).CaseEnd, err
}
