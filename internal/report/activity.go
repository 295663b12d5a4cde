package report

import (
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
)

// An activity is what the report remembers of a case while it runs.
type activity struct {
	event.Case
	began       time.Time
	streaming   bool // its steps are written as they come
	steps       clip
	prints      clip
	lastCommand *event.Command
}

func newActivity(c event.Case) *activity {
	return &activity{
		Case:   c,
		began:  time.Now(),
		steps:  clip{headRoom: 5000, tailRoom: 2000},
		prints: clip{headRoom: 15, tailRoom: 25},
	}
}

// A clip keeps the first and the last of any number of texts. Room is in lines.
type clip struct {
	headRoom, tailRoom int
	head, tail         []string
	dropped            int
}

func (c *clip) add(text string) {
	if c.headRoom > 0 {
		c.head = append(c.head, text)
		c.headRoom -= screenLines(text)
		return
	}
	c.tail = append(c.tail, text)
	c.tailRoom -= screenLines(text)
	for c.tailRoom < 0 && len(c.tail) > 1 {
		c.tailRoom += screenLines(c.tail[0])
		c.tail[0], c.tail = "", c.tail[1:]
		c.dropped++
	}
}

// screenLines counts a long line as several, so that room bounds memory too.
func screenLines(text string) int { return max(strings.Count(text, "\n"), len(text)/200, 1) }

// text joins what was kept, with gap(n) in place of the n texts that were not.
func (c *clip) text(gap func(n int) string) string {
	middle := ""
	if c.dropped > 0 {
		middle = gap(c.dropped)
	}
	return strings.Join(c.head, "") + middle + strings.Join(c.tail, "")
}
