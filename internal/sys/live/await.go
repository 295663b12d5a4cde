package live

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/starcheck/starcheck/internal/text/ansi"
)

const (
	// stride is how much new output is searched at a time, and window how much of
	// the old is searched again with it: the longest that a match can be sure to span.
	stride = 1 << 20
	window = 64 << 10
)

// ErrEnded says that the output ended without a match.
var ErrEnded = errors.New("the output has ended")

// A Finder finds a pattern, as match.Pattern.Find does.
type Finder func(text string) (start, end int, captures map[string]string, ok bool)

// A cursor is how far Await has come in a stream.
type cursor struct {
	read    int    // raw bytes
	pending string // the plain text since the last match, or its end
	stale   int    // how much of it came before the latest pause
	midLine bool   // it starts inside a line
}

// A Miss is what came in place of a match.
type Miss struct {
	Since   [streamCount]string // the end of each stream's plain text since its last match
	Growing bool                // the pattern matches, but a capture could still grow
}

// plain is output as Await sees it: without escape codes, and with a terminal's CRLF as a newline.
func plain(raw string) string { return strings.ReplaceAll(ansi.Strip(raw), "\r\n", "\n") }

// finished is raw without an end whose meaning depends on what comes next.
func finished(raw string) string {
	return strings.TrimSuffix(raw[:len(raw)-ansi.Unfinished(raw)], "\r")
}

// Await waits until any stream holds the pattern after its previous match, and
// returns the captures. Otherwise it returns ErrEnded or the cause of ctx.
func (o *Output) Await(ctx context.Context, pattern Finder) (map[string]string, Miss, error) {
	var miss Miss
	select {
	case o.waiting <- struct{}{}:
		defer func() { <-o.waiting }()
	case <-ctx.Done():
		return nil, miss, context.Cause(ctx)
	}
	searched := [streamCount]bool{}
	for {
		sizes, ended, changed := o.state()
		atPause, paused := o.nextPause()
		if paused {
			sizes, ended = atPause, false
		}
		behind := false
		for which := range o.cursors {
			c := &o.cursors[which]
			grew := o.advance(which, sizes[which], ended)
			final := ended && c.read == sizes[which]
			behind = behind || grew && c.read < sizes[which]
			if !grew && searched[which] && !final {
				continue
			}
			if searched[which] = true; which == Terminal && c.read == 0 {
				continue
			}
			start, end, captures, found := c.find(pattern)
			if found && (final || !couldGrow(pattern, c.pending, start, end, captures)) {
				c.drop(end)
				for i := range o.cursors {
					if other := &o.cursors[i]; other != c {
						other.drop(other.stale)
					}
				}
				return captures, miss, nil
			}
			miss.Growing = miss.Growing || found
			c.forget()
			miss.Since[which] = c.pending
		}
		switch {
		case ctx.Err() != nil:
			return nil, miss, context.Cause(ctx)
		case behind:
		case paused:
			o.passPause()
		case ended:
			return nil, miss, ErrEnded
		default:
			select {
			case <-recheck(o.cursors[o.terminal].read, sizes[o.terminal]):
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
}

// advance gives a cursor more of its stream, up to size.
func (o *Output) advance(which, size int, ended bool) (grew bool) {
	c := &o.cursors[which]
	raw := o.slice(which, c.read, min(c.read+stride, size))
	if ended = ended && len(raw) < stride; !ended {
		raw = finished(raw)
	}
	used := len(raw)
	if which == o.terminal {
		raw, used = o.withoutEchoes(raw, c.read, ended)
	}
	c.read += used
	c.pending += plain(raw)
	return used > 0
}

// find searches the pending text, in which ^ holds only at the start of a line.
func (c *cursor) find(pattern Finder) (start, end int, captures map[string]string, found bool) {
	start, end, captures, found = pattern(c.pending)
	if !found || start > 0 || !c.midLine {
		return start, end, captures, found
	}
	if from, to, later, ok := pattern(" " + c.pending); !ok || from > 1 {
		return from - 1, to - 1, later, ok
	}
	return start, end, captures, found
}

func (c *cursor) drop(n int) {
	if n > 0 {
		c.midLine = c.pending[n-1] != '\n'
		c.pending, c.stale = c.pending[n:], max(c.stale-n, 0)
	}
}

// forget drops text that is too far back to be the start of a match, up to a line's start if there is one.
func (c *cursor) forget() {
	if extra := len(c.pending) - window; extra > 0 {
		if lineEnd := strings.LastIndexByte(c.pending[max(extra-window, 0):extra], '\n'); lineEnd >= 0 {
			extra = max(extra-window, 0) + lineEnd + 1
		}
		c.drop(extra)
	}
}

// couldGrow reports whether more output on the match's line could change its
// captures. It tries every ASCII character, and the pairs that go on a number or a name.
func couldGrow(pattern Finder, text string, start, end int, captures map[string]string) bool {
	const nearEnd = 4
	if len(captures) == 0 || len(text)-end > nearEnd || strings.Contains(text[max(end-1, start):], "\n") {
		return false
	}
	text = text[strings.LastIndexByte(text[:start], '\n')+1:]
	probes := []string{"é", ".0", "-0", ":0", "_0", ".a", "-a", "/a", "0s"}
	for c := ' '; c <= '~'; c++ {
		probes = append(probes, string(c))
	}
	for _, more := range probes {
		if _, _, longer, ok := pattern(text + more); ok && !maps.Equal(longer, captures) {
			return true
		}
	}
	return false
}
