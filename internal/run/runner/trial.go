package runner

import (
	"context"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/text/secret"
)

// Plan is what the session runs.
func (s *Session) Plan() *plan.Plan { return s.plan }

// Host makes the session's worlds.
func (s *Session) Host() *world.Host { return s.host }

// On returns the session with a view of its host in that one's place.
func (s *Session) On(view *world.Host) *Session {
	other := *s
	other.host = view
	return &other
}

// Trial runs one case of e after RunBuild, and reports nothing. enter sees its world before any set-up.
func (s *Session) Trial(ctx context.Context, e *plan.Entry, c event.Case, enter func(*world.World)) world.Outcome {
	row := c.Row
	if secret.IsMasked(row) {
		rows, _ := s.findRows(ctx, s.host, e.Case, e.Code.Rows)
		for _, own := range rows {
			if s.host.Secrets.MaskRow(own) == c.Row {
				row = own
			}
		}
	}
	trial := *s
	trial.SetUp = append([]func(*world.World) error{func(w *world.World) error { enter(w); return nil }}, s.SetUp...)
	return trial.inWorld(ctx, s.host, c, func(w *world.World) error { return e.Code.Run(w, row) })
}
