package world

import (
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A command's output is a plain string to a script, but two kinds hold less than they seem to: a
// stderr that went into stdout, and a stream that a child was still writing to. Both are
// recognised by the address of their bytes, which even an empty string has.

// streamTimeout is how long a check waits for a child to close a stream.
const streamTimeout = 5 * time.Second

// mergedAway backs every stderr that went into stdout, so that its address identifies them.
var mergedAway = new(byte)

// IsMergedAway reports whether text is the stderr of a command that had one stream for both.
func IsMergedAway(text string) bool { return text == "" && unsafe.StringData(text) == mergedAway }

// A streamTable holds a case's streams that had not ended when their command returned.
// It is safe for concurrent use.
type streamTable struct {
	mu   sync.Mutex
	open map[streamKey]*openStream

	screens sync.Map    // the Terminal of each full-screen output, by streamKey
	cutLine atomic.Bool // a line was typed that a terminal cuts

	launches []launch // the latest commands that have ended, under mu
	echoed   []string // the latest lines that were typed while a terminal echoed, under mu
}

type streamKey struct {
	data *byte
	size int
}

func keyOf(text string) streamKey { return streamKey{unsafe.StringData(text), len(text)} }

type openStream struct {
	name    string
	command event.Command
	late    *proc.Late
	whole   atomic.Pointer[string] // once a check has waited for it
}

// note makes done's merged or open streams recognisable by their addresses.
func (t *streamTable) note(done *event.Command, spec proc.Spec, late [2]*proc.Late) {
	if spec.Merged() {
		done.Stderr = unsafe.String(mergedAway, 0)
	}
	for i, text := range []*string{&done.Stdout, &done.Stderr} {
		if late[i] == nil {
			continue
		}
		own := append(make([]byte, 0, len(*text)+1), *text...)
		*text = unsafe.String(unsafe.SliceData(own), len(own))
		t.mu.Lock()
		if t.open == nil {
			t.open = map[streamKey]*openStream{}
		}
		t.open[keyOf(*text)] = &openStream{name: []string{"stdout", "stderr"}[i], command: *done, late: late[i]}
		t.mu.Unlock()
	}
}

func (w *World) openStream(text string) (s *openStream) {
	for ; w != nil && s == nil; w = w.parent {
		w.streams.mu.Lock()
		s = w.streams.open[keyOf(text)]
		w.streams.mu.Unlock()
	}
	return s
}

// AwaitStream returns text, or if that is a stream that a child still held when its command
// returned, the whole stream once it has ended. Its error says that it did not end.
func (w *World) AwaitStream(text string) (string, error) {
	s := w.openStream(text)
	if s == nil {
		return text, nil
	}
	patience := time.NewTimer(w.Scaled(streamTimeout))
	defer patience.Stop()
	select {
	case <-w.ctx.Done():
		return text, Cause(w.ctx)
	case <-patience.C:
	case <-s.late.Done():
		if rest, whole := s.late.Text(); whole {
			s.whole.CompareAndSwap(nil, new(text+rest))
			return *s.whole.Load(), nil
		}
	}
	return text, &event.Failure{
		Kind:    event.KindError,
		Message: "a child of the command still holds its " + s.name + ", so nothing can be said to be missing from it",
		Command: new(s.command),
		Notes: []event.Note{phrase.Hint(
			"wait for the child, send its output elsewhere (server >log 2>&1 &), or use start() and check p.stop()")},
	}
}

// AwaitedStream returns what AwaitStream has returned for text, or else text.
func (w *World) AwaitedStream(text string) string {
	if s := w.openStream(text); s != nil && s.whole.Load() != nil {
		return *s.whole.Load()
	}
	return text
}

// A streamReads records which streams of a merged command the script has read since its last step.
type streamReads struct {
	command        *event.Command
	stdout, stderr bool
}

// ReadStream notes that the script has read a stream of done. It is safe for concurrent use.
func (w *World) ReadStream(done *event.Command, name string) {
	if text := map[string]string{"stdout": done.Stdout, "stderr": done.Stderr}[name]; w.openStream(text) != nil {
		w.openRead.Store(&text)
	}
	if !IsMergedAway(done.Stderr) {
		return
	}
	reads := streamReads{command: done}
	if earlier := w.reads.Load(); earlier != nil && earlier.command == done {
		reads = *earlier
	}
	reads.stdout, reads.stderr = reads.stdout || name == "stdout", reads.stderr || name == "stderr"
	w.reads.Store(&reads)
}

// ReadOnlyMergedStderr returns the command of which the script has read, since its last step,
// the merged stderr and not the stdout; or nil.
func (w *World) ReadOnlyMergedStderr() *event.Command {
	if reads := w.reads.Load(); reads != nil && !reads.stdout {
		return reads.command
	}
	return nil
}

// ReadOpenStream returns the stream that the script has read since its last step, if a child
// still held that when its command returned.
func (w *World) ReadOpenStream() (text string, ok bool) {
	if read := w.openRead.Load(); read != nil {
		return *read, w.AwaitedStream(*read) == *read
	}
	return "", false
}
