package littlecheck

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A comparison is one stream of a command, and the checks for it.
type comparison struct {
	*matcher
	ctx    context.Context
	checks []directive
	// output has one more newline than the stream had. So a stream that ends in
	// one has a last, blank line, and a pattern can match that.
	output string
}

// A place is a position in a comparison: an index of the checks, and the offset of a line in the output.
type place struct{ check, offset int }

// decode spells each byte that is not UTF-8 as \xNN, which is how checks name it.
func decode(stream string) string {
	if utf8.ValidString(stream) {
		return stream
	}
	var text strings.Builder
	for i, r := range stream {
		if r == utf8.RuneError && !strings.HasPrefix(stream[i:], "\uFFFD") {
			fmt.Fprintf(&text, `\x%02x`, stream[i])
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

// line returns the line at offset with its newline, or "" at the end.
func (c *comparison) line(offset int) string {
	return c.output[offset : offset+strings.IndexByte(c.output[offset:], '\n')+1]
}

func (c *comparison) lineNumber(offset int) int { return 1 + strings.Count(c.output[:offset], "\n") }

func (c *comparison) end() place { return place{len(c.checks), len(c.output)} }

func (c *comparison) stopped() bool { return c.err != nil || c.ctx.Err() != nil }

// advance pairs checks with lines until one differs, skipping each blank line that the next check does not match. The
// output is right if it reaches the end of both.
func (c *comparison) advance(at place) place {
	for at.offset < len(c.output) && !c.stopped() {
		line := c.line(at.offset)
		if at.check < len(c.checks) && c.matches(&c.checks[at.check], line) {
			at.check++
		} else if c.err != nil || !isBlank(line) {
			break
		}
		at.offset += len(line)
	}
	return at
}
