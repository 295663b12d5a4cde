package dox

import (
	"bytes"
	"strings"

	"github.com/starcheck/starcheck/internal/text/lazy"
)

// A sharedLog holds what was printed, other than by t.Log, while tests ran in parallel.
// go attributes such text to the test that last logged or resumed, which may not have printed it.
type sharedLog struct {
	running int           // tests that have resumed and not ended
	pieces  []*sharedText // since running was last 0
	dropped int           // how many came before those
}

type sharedText struct {
	text       quoted
	attributed *testRun
	run        int  // the run of that test
	shown      bool // already reported with a failure
}

// A parallelRun is the state that a sharedLog keeps for a test's current run.
type parallelRun struct {
	since           int           // the log's position when it started or resumed
	beforePause     []*sharedText // what was printed between its start and its pause
	paused, resumed bool
	inLog, midLine  bool // its latest output was from t.Log; had no line end
}

var logEntry = lazy.Regexp(`^ {4,}\S+\.go:\d+: `)

func (l *sharedLog) position() int { return l.dropped + len(l.pieces) }

func (l *sharedLog) from(position int) []*sharedText { return l.pieces[max(position-l.dropped, 0):] }

func (l *sharedLog) pause(t *testRun) { t.beforePause, t.paused = l.from(t.since), true }

func (l *sharedLog) resume(t *testRun) {
	if t.paused {
		t.since, t.paused, t.resumed = l.position(), false, true
		l.running++
	}
}

// add notes output that go attributed to t.
func (l *sharedLog) add(t *testRun, output quoted) {
	if l.running == 0 {
		return
	}
	if !t.midLine {
		t.inLog = t.inLog && bytes.HasPrefix(output, []byte("        ")) || logEntry().Match(output)
	}
	t.midLine = !bytes.HasSuffix(output, []byte(`\n`))
	if !t.inLog {
		l.pieces = append(l.pieces, &sharedText{text: bytes.Clone(output), attributed: t, run: t.Runs})
	}
}

// claim returns what t, which has failed, may have printed under the names of other
// tests. Each piece goes to one failure only.
func (l *sharedLog) claim(t *testRun) string {
	spans := [][]*sharedText{t.beforePause}
	if !t.paused {
		spans = append(spans, l.from(t.since))
	}
	var text quoted
	subtests := t.Name + "/"
	for _, span := range spans {
		for _, piece := range span {
			other := piece.attributed
			if piece.shown || other == t || other.failedIn(piece.run) || strings.HasPrefix(other.Name, subtests) {
				continue
			}
			piece.shown, text = true, append(text, piece.text...)
		}
	}
	return text.decode()
}

// leave notes the end of t's run.
func (l *sharedLog) leave(t *testRun) {
	if t.resumed {
		if l.running--; l.running == 0 {
			l.dropped, l.pieces = l.position(), nil
		}
	}
	t.parallelRun = parallelRun{}
}
