package world

import (
	"bytes"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

const (
	// followAfter is how long a command runs before its output is shown as it comes. A quicker one is shown whole.
	followAfter = 500 * time.Millisecond
	// maxFollowed bounds what is shown of one command in that way.
	maxFollowed = 1 << 20
)

// A Follower shows a running command's output. Its methods are called from any goroutine.
type Follower interface {
	// Follows reports whether the case's output is wanted as it comes.
	Follows(id string) bool
	// Follow takes more lines of the step's Command, which has not ended.
	Follow(step event.Step)
	// EndFollow says that the command has ended, and whether all its output was given.
	EndFollow(whole bool)
}

// A tail passes a command's output to a Follower in whole lines, so that a secret is never split.
type tail struct {
	world *World
	step  event.Step
	text  string
	stop  chan struct{}
	done  sync.WaitGroup

	mu      sync.Mutex
	pending [2][]byte
	size    int
	quiet   [2]time.Time // since when each stream has been
}

// follow has spec's output shown as it comes, if that is wanted. Call end when the command has ended.
func (w *World) follow(spec *proc.Spec, text string) (end func()) {
	follower := w.host.follower
	if follower == nil || w.parent != nil || !follower.Follows(w.of.ID) || w.host.Secrets.SpansLines() {
		return func() {}
	}
	t := &tail{world: w, step: event.Step{ID: w.of.ID, Pos: w.pos}, text: text, stop: make(chan struct{})}
	spec.Observe = t.add
	t.done.Go(func() {
		select {
		case <-t.stop:
			return
		case <-time.After(followAfter):
		}
		for tick := time.Tick(50 * time.Millisecond); ; {
			t.flush(false)
			select {
			case <-t.stop:
				t.flush(true)
				follower.EndFollow(t.size <= maxFollowed)
				return
			case <-tick:
			}
		}
	})
	return func() {
		close(t.stop)
		t.done.Wait()
	}
}

func (t *tail) add(stream int, data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.size += len(data); t.size <= maxFollowed {
		t.pending[stream], t.quiet[stream] = append(t.pending[stream], data...), time.Now()
	}
}

// flush passes on the complete lines, and an unfinished one if it is the last or looks like a prompt.
func (t *tail) flush(ended bool) {
	var lines [2]string
	t.mu.Lock()
	for i, pending := range t.pending {
		n := bytes.LastIndexByte(pending, '\n') + 1
		if t.size <= maxFollowed && (ended || time.Since(t.quiet[i]) > time.Second) {
			n = len(pending)
		}
		lines[i], t.pending[i] = string(pending[:n]), pending[n:]
	}
	t.mu.Unlock()
	step := t.step
	step.Command = &event.Command{Text: t.text, Stdout: lines[0], Stderr: lines[1]}
	t.world.host.follower.Follow(t.world.host.Secrets.MaskEvent(step).(event.Step))
}
