package report

import (
	"strings"

	"github.com/starcheck/starcheck/event"
)

// Follows reports whether the case's steps are being written as they come.
func (t *Text) Follows(id string) bool {
	t.out.lock()
	defer t.out.unlock()
	return t.streaming != nil && t.streaming.ID == id
}

// Follow writes more output of a command that is still running, after its text if that is new.
func (t *Text) Follow(s event.Step) {
	t.out.lock()
	defer t.out.unlock()
	if t.streaming == nil || t.streaming.ID != s.ID {
		return
	}
	if !t.following {
		started := event.Step{Pos: s.Pos, Command: &event.Command{Text: s.Command.Text, Stopped: running}}
		t.out.print(t.step(started, t.streaming.File))
	}
	var p page
	t.streams(&p, stepIndent, s.Command, "", longLimit())
	t.out.print(p.String())
	t.following = true
}

// EndFollow says that the followed command has ended. If whole, its step does not repeat its output.
func (t *Text) EndFollow(whole bool) {
	t.out.lock()
	defer t.out.unlock()
	t.following, t.followed = false, t.following && whole
}

// running stands for the outcome of a command that has none yet.
const running = "running"

// streamStep writes a step of the case whose steps are written as they come.
func (t *Text) streamStep(s event.Step) {
	if c := s.Command; c != nil && t.followed {
		t.out.print(strings.Repeat(" ", stepIndent) + t.faint("("+timedOutcome(c)+")") + "\n")
	} else {
		t.out.print(t.step(s, t.streaming.File))
	}
	t.followed = false
}
