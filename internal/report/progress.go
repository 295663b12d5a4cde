package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/starcheck/starcheck/internal/text/visible"
)

// tickEvery is how long text may wait, and how often the progress line is redrawn.
const tickEvery = time.Second / 15

// defaultColumns is assumed of a terminal that does not give its width.
const defaultColumns = 80

func (t *Text) showsProgress() bool { return t.options.Progress && !t.options.Quiet }

// schedule arranges the next tick, if there will be anything to write. A timer
// that is set only then leaves nothing behind when a run is abandoned.
func (t *Text) schedule() {
	wanted := t.showsProgress() || t.out.pending.Len() > 0
	if !wanted || t.timer != nil || t.ended || t.out.err != nil {
		return
	}
	t.ticks.Add(1)
	t.timer = time.AfterFunc(tickEvery, t.tick)
}

func (t *Text) tick() {
	defer t.ticks.Done()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer = nil
	if t.ended {
		return
	}
	status := ""
	if t.showsProgress() {
		status = t.progress()
	}
	t.out.flush(status)
	t.schedule()
}

func (t *Text) stopTicking() {
	t.ended = true
	if t.timer != nil && t.timer.Stop() {
		t.ticks.Done()
	}
}

func (t *Text) progress() string {
	line := fmt.Sprintf("%d/%d done", t.counts.Total(), t.counts.Total()+len(t.queue.open))
	if t.counts.Fail > 0 {
		line += fmt.Sprintf(", %d failed", t.counts.Fail)
	}
	line += fmt.Sprintf(", %.1fs", time.Since(t.began).Seconds())
	if t.building != "" {
		line += " | building: " + short(strings.Join(strings.Fields(t.building), " "))
	} else if a := t.longestRunning(); a != nil {
		line += fmt.Sprintf(" | %ds in %s", time.Since(a.began)/time.Second, short(t.id(a.Case)))
	}
	return t.statusLine(line)
}

// statusLine fits a progress line to the terminal.
func (m *formatter) statusLine(line string) string {
	columns := 0
	if m.options.Width != nil {
		columns = m.options.Width()
	}
	if columns <= 0 {
		columns = defaultColumns
	}
	// A line that wrapped could not be erased. Leave room for an echoed "^C".
	return paint(m.faint, visible.Fit(line, columns-len("^C")-1))
}

func (t *Text) longestRunning() *activity {
	var longest *activity
	for _, a := range t.running {
		if longest == nil || a.began.Before(longest.began) || a.began.Equal(longest.began) && a.ID < longest.ID {
			longest = a
		}
	}
	return longest
}
