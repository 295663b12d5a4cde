package report

import (
	"bytes"
	"io"
	"sync"
	"time"
)

const (
	eraseLine  = "\r\x1b[K"       // returns to the start of the line and clears it
	flushBytes = 32 << 10         // how much text may wait for the next tick
	tickEvery  = time.Second / 15 // how long text may wait, and how often the progress line is redrawn
)

// A console buffers a report's text, writes it on a timer, and keeps a progress line below it.
// Its methods, and changes to whatever progress reads, go between lock and unlock.
type console struct {
	w        io.Writer
	progress func() string // nil for no progress line
	ticks    sync.WaitGroup

	mu      sync.Mutex
	timer   *time.Timer
	pending bytes.Buffer
	started bool // some text has been printed
	closed  bool
	status  string // the progress line now on the screen
	err     error  // the first write error, after which nothing is written
}

func (c *console) lock() { c.mu.Lock() }

// unlock sets the timer only if there will be something to write, so that an abandoned
// report leaves nothing running. After close, it waits for the last tick.
func (c *console) unlock() {
	if c.closed {
		defer c.ticks.Wait()
	} else if c.timer == nil && c.err == nil && (c.progress != nil || c.pending.Len() > 0) {
		c.ticks.Add(1)
		c.timer = time.AfterFunc(tickEvery, c.tick)
	}
	c.mu.Unlock()
}

func (c *console) tick() {
	c.lock()
	defer c.unlock()
	defer c.ticks.Done()
	if c.timer = nil; c.progress == nil || c.closed {
		c.flush("")
	} else {
		c.flush(c.progress())
	}
}

// close writes the waiting text and last, erases the progress line and stops the timer. It returns the first error.
func (c *console) close(last string) error {
	c.print(last)
	c.closed = true
	if c.timer != nil && c.timer.Stop() {
		c.ticks.Done()
	}
	c.flush("")
	return c.err
}

func (c *console) print(text string) {
	if text == "" {
		return
	}
	if c.status != "" {
		c.pending.WriteString(eraseLine)
		c.status = ""
	}
	c.started = true
	c.pending.WriteString(text)
	if c.pending.Len() >= flushBytes {
		c.flush("")
	}
}

// flush writes the waiting text and leaves status as the progress line. It
// makes one write, so that the line does not flicker.
func (c *console) flush(status string) {
	if status != c.status {
		if c.status != "" {
			c.pending.WriteString(eraseLine)
		}
		c.pending.WriteString(status)
		c.status = status
	}
	if c.err == nil {
		_, c.err = c.pending.WriteTo(c.w)
	}
	c.pending.Reset()
}
