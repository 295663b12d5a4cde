package report

import (
	"bytes"
	"io"
)

// eraseLine returns to the start of the line and clears it.
const eraseLine = "\r\x1b[K"

// flushBytes is how much text may wait for the next tick.
const flushBytes = 32 << 10

// A console buffers the report's text, and keeps a progress line below it.
type console struct {
	w       io.Writer
	pending bytes.Buffer
	started bool   // some text has been printed
	status  string // the progress line now on the screen
	err     error  // the first write error, after which nothing is written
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
