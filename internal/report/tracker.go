package report

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// A Tracker knows which cases are running and what each has done. The zero value is ready to use.
type Tracker struct{ running map[string]*CaseLog }

// A CaseLog is what a case has done so far, in bounded memory.
type CaseLog struct {
	event.Case
	began       time.Time // zero if the case never started
	startTime   time.Time // as its CaseStart gave it, which in a replay is long before began
	lastCommand *event.Command
	prints      headTail
	steps       headTail // filled by the reporters that show steps, each in its own layout
}

// Track takes the next event and returns the log of the case that it is about.
// That is never nil for a CaseStart or a CaseEnd.
func (t *Tracker) Track(e event.Event) (log *CaseLog) {
	switch e := e.(type) {
	case event.CaseStart:
		if t.running == nil {
			t.running = map[string]*CaseLog{}
		}
		log = &CaseLog{
			Case: e.Case, began: time.Now(), startTime: e.Time,
			prints: headTail{headRoom: 15, tailRoom: 25}, steps: headTail{headRoom: 5000, tailRoom: 2000},
		}
		t.running[e.ID] = log
	case event.Step:
		if log = t.running[e.ID]; log != nil && e.Command != nil {
			log.lastCommand = e.Command
		} else if log != nil && e.Print != "" {
			log.prints.add(strings.Join(visible.Lines(e.Print, shortLimit()), "\n") + "\n")
		}
	case event.Table:
		delete(t.running, e.ID)
	case event.CaseEnd:
		if log = t.running[e.ID]; log == nil {
			log = &CaseLog{Case: e.Case}
		}
		delete(t.running, e.ID)
	}
	return log
}

// Running returns the ids of the running cases, sorted.
func (t *Tracker) Running() []string { return slices.Sorted(maps.Keys(t.running)) }

// oldest returns the case that has been running longest, or nil.
func (t *Tracker) oldest() (oldest *CaseLog) {
	for _, id := range t.Running() {
		if log := t.running[id]; oldest == nil || log.began.Before(oldest.began) {
			oldest = log
		}
	}
	return oldest
}

// A headTail keeps the first and the last of any number of texts. Room is in lines.
type headTail struct {
	headRoom, tailRoom int
	head, tail         []string
	dropped            int
}

func (h *headTail) add(text string) {
	if h.headRoom > 0 {
		h.head = append(h.head, text)
		h.headRoom -= screenLines(text)
		return
	}
	h.tail = append(h.tail, text)
	h.tailRoom -= screenLines(text)
	for h.tailRoom < 0 && len(h.tail) > 1 {
		h.tailRoom += screenLines(h.tail[0])
		h.tail[0], h.tail = "", h.tail[1:]
		h.dropped++
	}
}

// screenLines counts a long line as several, so that room bounds memory too.
func screenLines(text string) int { return max(strings.Count(text, "\n"), len(text)/200, 1) }

// join returns the texts that were kept. An indented line counts the others, by noun.
func (h *headTail) join(indent int, noun string) string {
	gap := ""
	if h.dropped > 0 {
		gap = strings.Repeat(" ", indent) + notShown(h.dropped, noun) + "\n"
	}
	return strings.Join(h.head, "") + gap + strings.Join(h.tail, "")
}
