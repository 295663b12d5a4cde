package audit

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// A trial is one rerun of a subject, with something made wrong.
//
// Wrong output must not become a wrong command, such as rm -r of an emptied path. So once a trial
// has made something wrong, it refuses each effect that the case did not have when it passed.
type trial struct {
	*subject
	fixtureLimit time.Duration
	targets      []target
	mutate       mutation // nil if the programs are stubs instead

	mu       sync.Mutex
	calls    map[*world.World]call
	worlds   map[*world.World]bool
	mutated  int
	diverged bool // an effect was refused
}

// An outcome is how a trial ended.
type outcome int

const (
	failed   outcome = iota // as it should
	passed                  // though something was wrong
	diverged                // it was stopped before an effect that it did not have at first
	denied                  // it failed, perhaps only because it was confined
)

// try runs a trial, and counts it.
func (a *audit) try(ctx context.Context, host *world.Host, t *trial) outcome {
	t.calls, t.worlds, t.fixtureLimit = map[*world.World]call{}, map[*world.World]bool{}, a.limitFor(a.slowest)
	out := a.session.On(host.AuditedBy(t)).Trial(ctx, t.entry, t.Case, func(w *world.World) {
		t.worlds[w] = true
		w.CapTimeout(t.limit)
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	a.result.Reruns++
	switch {
	case t.diverged:
		return diverged
	case out.Verdict == event.Pass && out.Reason == "" && (t.mutate == nil || t.mutated > 0):
		return passed
	case slices.ContainsFunc(out.Failures, world.BlamesConfinement):
		return denied
	case len(out.Failures) > 0 && out.Failures[0].Kind == event.KindTimeout:
		a.result.TimedOut++
	}
	return failed
}

// Observe ends the trial at its first failure, and before an effect that is new.
func (t *trial) Observe(c *eval.Call) error {
	w, now := c.World(), callOf(c)
	if w.InFixture() {
		w.CapTimeout(t.fixtureLimit)
		return nil
	}
	w.CapTimeout(t.limit) // set_timeout() may have raised it
	if w.HasJustMismatched() && !w.Ending() {
		return &event.Failure{Kind: event.KindError, Message: "the audit has seen the case fail"}
	}
	text, acts := c.Effect()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calls[w] = now
	if acts && (t.mutate == nil || t.mutated > 0) &&
		(!t.trace.effects[effectOf(now.Place, text)] || strings.Contains(text, nonsense)) {
		t.diverged = true
		return &event.Failure{Kind: event.KindError, Message: "the audit does not let a changed output go further"}
	}
	return nil
}

// Output changes the streams of the targets' commands.
func (t *trial) Output(w *world.World, done *event.Command) func(string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.worlds[w] = true
	for _, target := range t.targets {
		for i, text := range streamsOf(done) {
			if target.place == t.calls[w].Place && target.streams[i] && !world.IsMergedAway(*text) {
				t.mutated++
				*text = t.mutate(*text, t.mutated)
			}
		}
	}
	return nil
}
