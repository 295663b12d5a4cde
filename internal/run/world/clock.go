package world

import (
	"context"
	"fmt"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A clock ends a context when a time limit is used up. The limit can change
// and the clock can pause, which a context's own deadline cannot. Time under
// Ctrl-Z does not count.
type clock struct {
	of     string // "case", "fixture" or "round"
	outer  context.Context
	ctx    context.Context
	cancel context.CancelCauseFunc
	limit  time.Duration
	timer  *proc.Timer
}

func startClock(ctx context.Context, limit time.Duration, of string) *clock {
	c := &clock{of: of, outer: ctx, timer: proc.NewTimer()}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	c.setLimit(limit)
	return c
}

func (c *clock) elapsed() time.Duration { return c.timer.Elapsed() }

func (c *clock) setLimit(limit time.Duration) {
	c.limit = limit
	c.timer.Set(limit, func() {
		f := &event.Failure{Kind: event.KindTimeout, Message: fmt.Sprintf("the %s timed out after %v", c.of, limit)}
		if c.of != "round" {
			f.Notes = []event.Note{phrase.Hint("set_timeout(), suite(timeout=) or --timeout gives it longer")}
		}
		c.cancel(f)
	})
}

func (c *clock) pauseFor(wait func()) {
	c.timer.Stop()
	used := c.elapsed()
	wait()
	c.timer.Rewind(used)
	c.setLimit(c.limit)
}

func (c *clock) stop() {
	c.timer.Stop()
	c.cancel(nil)
}

// SetTimeout sets the case's time limit, counted from its start.
func (w *World) SetTimeout(limit time.Duration) { w.clock.setLimit(w.Scaled(limit)) }

// Scaled returns a time limit as the run stretches it.
func (w *World) Scaled(limit time.Duration) time.Duration { return w.host.Scaled(limit) }

// ExtendTimeout adds to the case's time limit.
func (w *World) ExtendTimeout(by time.Duration) {
	w.clock.setLimit(min(w.clock.limit, NoTimeout) + min(by, NoTimeout))
}

// Untimed calls do with the clock stopped, even if the case's time is up. The
// world's context then ends only with the run.
func (w *World) Untimed(do func()) {
	w.Under(w.clock.outer, func() { w.clock.pauseFor(do) })
}

// Under calls do with ctx as the world's context, which bounds its commands and sleeps.
func (w *World) Under(ctx context.Context, do func()) {
	defer func(usual context.Context) { w.ctx = usual }(w.ctx)
	w.ctx = ctx
	do()
}

// Sleep waits for d, or returns why the case must end first.
func (w *World) Sleep(d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-w.ctx.Done():
		return Cause(w.ctx)
	}
}
