// Package live follows the output of a program that is still running: it keeps
// it, waits for patterns in it, and shows it as a terminal would.
package live

import (
	"cmp"
	"io"
	"strings"
	"sync"
	"time"
)

// Two pipes do not tell which was written first, unless there was a pause between.
const pause = 100 * time.Millisecond

// An Output holds what a program has written so far. It is safe for concurrent use.
type Output struct {
	limit    int
	overflow func()
	terminal int // the stream that a terminal writes to

	mu      sync.Mutex
	streams [streamCount]stream
	latest  time.Time          // of the last write
	pauses  [][streamCount]int // the streams' sizes at each pause that Await has yet to pass
	echoes  [2]expected        // the echoes that are still expected, for Await and for the Screen
	echoed  string             // the latest echoes that Await has skipped
	flooded bool
	lost    error
	ended   bool
	changed chan struct{} // closed at the next change; nil if nobody waits

	echoedLine []byte    // what has been typed with the terminal's echo since the last control key
	rawLine    echo      // the same in raw mode
	editedAt   string    // the prompt of that line, if a key has edited it
	prompts    []string  // the latest at which whole lines were typed in raw mode
	lastDrawn  time.Time // of the last write to the terminal

	waiting chan struct{} // held by the one Await at work
	cursors [streamCount]cursor
}

// The streams of an Output.
const (
	Stdout = iota
	Stderr
	Terminal // what is written to a terminal that has neither of the others on it
	streamCount
)

// NewOutput returns an Output that keeps up to limit bytes of a stream, and then
// calls overflow. Long output waits in a nameless file in dir, until Close.
func NewOutput(limit int, dir string, overflow func()) *Output {
	return &Output{limit: limit, overflow: overflow, streams: [streamCount]stream{{dir: dir}, {dir: dir}, {dir: dir}},
		waiting: make(chan struct{}, 1)}
}

// SetTerminal says which stream a terminal writes to, if not Stdout. Call it before any other method.
func (o *Output) SetTerminal(which int) { o.terminal = which }

func (o *Output) sizes() (sizes [streamCount]int) {
	for which := range sizes {
		sizes[which] = o.streams[which].size
	}
	return sizes
}

// sinceWrite returns how long ago the latest output came.
func (o *Output) sinceWrite() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	return time.Since(o.latest)
}

// Close releases long output. Nothing is to be read or written afterwards.
func (o *Output) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for which := range o.streams {
		o.streams[which].close()
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

// Writer returns where one stream is to be written. It never blocks or fails.
func (o *Output) Writer(which int) io.Writer {
	return writerFunc(func(data []byte) {
		o.mu.Lock()
		defer o.mu.Unlock()
		now := time.Now()
		if !o.latest.IsZero() && now.Sub(o.latest) >= pause {
			o.pauses = append(o.pauses, o.sizes())
		}
		if o.latest = now; which == o.terminal {
			o.lastDrawn = now
		}
		s := &o.streams[which]
		if room := o.limit - s.size; len(data) > room {
			data, o.flooded = data[:room], true
			o.overflow()
		}
		s.add(data)
		o.notify()
	})
}

// End says that nothing more will be written.
func (o *Output) End() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ended = true
	o.notify()
}

func (o *Output) notify() {
	if o.changed != nil {
		close(o.changed)
		o.changed = nil
	}
}

// Flooded reports whether a stream passed the limit.
func (o *Output) Flooded() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.flooded
}

// state returns the streams' sizes, whether they are final, and a channel for their next change.
func (o *Output) state() (sizes [streamCount]int, ended bool, changed <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.changed == nil {
		o.changed = make(chan struct{})
	}
	return o.sizes(), o.ended, o.changed
}

// nextPause returns the sizes at the first pause not yet passed, if there is one.
func (o *Output) nextPause() ([streamCount]int, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.pauses) == 0 {
		return [streamCount]int{}, false
	}
	return o.pauses[0], true
}

func (o *Output) passPause() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.pauses = o.pauses[1:]
	for which := range o.cursors {
		o.cursors[which].stale = len(o.cursors[which].pending)
	}
}

// slice returns the bytes of a stream from one offset up to another, or to its end.
func (o *Output) slice(which, from, to int) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text, err := o.streams[which].slice(from, to)
	o.lost = cmp.Or(o.lost, err)
	return text
}

// Err says why some output could not be read back, and was given as NUL bytes.
func (o *Output) Err() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.lost
}

// Text returns all of a stream so far.
func (o *Output) Text(which int) string { return o.slice(which, 0, o.limit) }

// Tail returns the last lines of a stream, as Await sees them.
func (o *Output) Tail(which, lines int) string {
	const maxBytes = 4 << 10
	sizes, _, _ := o.state()
	return LastLines(plain(o.slice(which, max(sizes[which]-maxBytes, 0), sizes[which])), lines)
}

// LastLines returns the last n lines of text, without a final newline.
func LastLines(text string, n int) string {
	lines := strings.SplitAfter(strings.TrimSuffix(text, "\n"), "\n")
	return strings.Join(lines[max(len(lines)-n, 0):], "")
}
