package world

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// A lockTable holds the named locks of a run. A case takes all of its locks at
// once or none, so cases cannot deadlock.
type lockTable struct {
	mu      sync.Mutex
	held    map[string]bool
	waiting []*lockRequest // oldest first
}

type lockRequest struct {
	names   []string
	granted chan struct{}
}

// acquire takes the locks, calling idle if it has to wait. After an error it holds none.
func (t *lockTable) acquire(ctx context.Context, names []string, idle func(wait func())) error {
	t.mu.Lock()
	if t.take(names) {
		t.mu.Unlock()
		return nil
	}
	request := &lockRequest{names: names, granted: make(chan struct{})}
	t.waiting = append(t.waiting, request)
	t.mu.Unlock()

	idle(func() {
		select {
		case <-request.granted:
		case <-ctx.Done():
		}
	})

	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.Index(t.waiting, request); i >= 0 {
		t.waiting = slices.Delete(t.waiting, i, i+1)
		return Cause(ctx)
	}
	return nil
}

func (t *lockTable) take(names []string) bool {
	if slices.ContainsFunc(names, func(name string) bool { return t.held[name] }) {
		return false
	}
	if t.held == nil {
		t.held = map[string]bool{}
	}
	for _, name := range names {
		t.held[name] = true
	}
	return true
}

func (t *lockTable) release(names []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range names {
		delete(t.held, name)
	}
	t.waiting = slices.DeleteFunc(t.waiting, func(request *lockRequest) bool {
		granted := t.take(request.names)
		if granted {
			close(request.granted)
		}
		return granted
	})
}

// Lock waits until no other case holds any of the names, and holds them until
// the case has ended. The wait does not count against the time limit.
func (w *World) Lock(names ...string) error {
	switch err := w.RefuseInFixture(); {
	case err != nil:
		return err
	case len(names) == 0:
		return errors.New("needs the name of a lock")
	case w.holdsLocks():
		return errors.New("a case takes all its locks in one call, so that cases cannot deadlock")
	}
	err := w.host.locks.acquire(w.ctx, names, func(wait func()) {
		if w.parent != nil { // a round has no place of its own to lend
			w.clock.pauseFor(wait)
		} else {
			w.clock.pauseFor(func() { w.host.idle(wait) })
		}
	})
	if err == nil {
		w.locks = names
	}
	return err
}

func (w *World) holdsLocks() bool { return w != nil && (w.locks != nil || w.parent.holdsLocks()) }
