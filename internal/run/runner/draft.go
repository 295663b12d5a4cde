package runner

import (
	"context"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
)

// An Observer sees a case's steps, with any secrets that they hold, and its output as it comes.
type Observer interface {
	world.Follower
	Observe(event.Event)
}

// Try runs body once, after RunBuild, as a case that is not in the plan. It reports and writes nothing. Secrets in the
// outcome are not masked. The observer may be nil.
func (s *Session) Try(ctx context.Context, c event.Case, o Observer, body func(*world.World) error) world.Outcome {
	host := s.host
	if o != nil {
		host = host.With(o.Observe, func(wait func()) { wait() }).FollowedBy(o)
	}
	return s.inWorld(ctx, host, c, body)
}

// AwaitNextSecond returns once every clock shows a later second than that of t, or ctx has ended.
func AwaitNextSecond(ctx context.Context, t time.Time) {
	select {
	case <-time.After(time.Until(t.Truncate(time.Second).Add(time.Second + clockLag))):
	case <-ctx.Done():
	}
}
