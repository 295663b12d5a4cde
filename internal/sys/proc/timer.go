package proc

import (
	"context"
	"sync"
	"time"
)

// A process gets no notice that it was stopped, short of catching signals, which
// an embedded run must not. A Timer infers it from a tick that comes far too late.
const (
	timerTick = 50 * time.Millisecond
	longGap   = 400 * time.Millisecond
)

// A Timer measures a time limit, leaving out time for which this process was
// stopped, as by Ctrl-Z. It is safe for concurrent use.
type Timer struct {
	mu      sync.Mutex
	start   time.Time // moved forward by what is left out
	seen    time.Time // when the process was last known to run
	limit   time.Duration
	expire  func() // nil unless it is ticking
	ticking *time.Timer
}

// NewTimer starts to count from now, with no limit.
func NewTimer() *Timer { return &Timer{start: time.Now()} }

// Set replaces the limit: expire is called, on its own goroutine, once Elapsed has reached it.
func (t *Timer) Set(limit time.Duration, expire func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	wait := min(limit-t.elapsed(), timerTick)
	t.limit, t.expire = limit, expire
	if t.ticking != nil {
		t.ticking.Stop()
	}
	t.ticking = time.AfterFunc(wait, t.tick)
}

// Stop removes the limit. Until the next Set, all time counts.
func (t *Timer) Stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.expire != nil {
		t.elapsed()
		t.expire = nil
		t.ticking.Stop()
	}
}

// Elapsed returns the time that has counted so far.
func (t *Timer) Elapsed() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.elapsed()
}

// Rewind sets Elapsed back to an earlier value.
func (t *Timer) Rewind(to time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seen = time.Now()
	t.start = t.seen.Add(-to)
}

func (t *Timer) elapsed() time.Duration {
	now := time.Now()
	if gap := now.Sub(t.seen); t.expire != nil && gap > longGap {
		t.start = t.start.Add(gap - timerTick)
	}
	t.seen = now
	return now.Sub(t.start)
}

func (t *Timer) tick() {
	t.mu.Lock()
	expire := t.expire
	if left := t.limit - t.elapsed(); expire != nil && left > 0 {
		t.ticking.Reset(min(left, timerTick))
		expire = nil
	} else {
		t.expire = nil
	}
	t.mu.Unlock()
	if expire != nil {
		expire()
	}
}

// WithLimit is [context.WithTimeoutCause] on a [Timer]. The context has no
// deadline, and only its cause tells the limit from a cancellation.
func WithLimit(parent context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	timer := NewTimer()
	timer.Set(limit, func() { cancel(cause) })
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}
