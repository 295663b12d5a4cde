package clitest

import (
	"context"
	"iter"
	"strings"
	"unicode"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
)

// window is how many lines are searched for each expectation.
const window = 15

// A cursor is a position in the output. To look ahead, copy it.
type cursor struct {
	rest string
	line int // how many lines come before rest
}

// startOf returns a cursor past the output's leading blank lines. They do not count towards the window, but do count in
// line numbers.
func startOf(output string) cursor {
	output = strings.TrimRightFunc(output, unicode.IsSpace)
	rest := strings.TrimLeftFunc(output, unicode.IsSpace)
	return cursor{rest: rest, line: strings.Count(output[:len(output)-len(rest)], "\n")}
}

// lines moves c past each line, and yields its number and its trimmed text.
func (c *cursor) lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for c.rest != "" {
			var text string
			text, c.rest, _ = strings.Cut(c.rest, "\n")
			c.line++
			if !yield(c.line, strings.TrimSpace(text)) {
				return
			}
		}
	}
}

// find returns the place after the first line of the window that matches.
func (c cursor) find(matches matcher) (after cursor, found bool) {
	if c.rest == "" && c.line == 0 {
		return cursor{line: 1}, matches("") // to clitest, no output is one empty line
	}
	last := c.line + window
	for number, text := range c.lines() {
		if found = matches(text); found || number == last {
			break
		}
	}
	return c, found
}

// check looks for each expectation in turn in stdout followed by stderr.
func check(ctx context.Context, wanted []expectation, done *event.Command) error {
	start := startOf(done.Stdout + done.Stderr)
	at, compiled := start, new(match.Cache[matcher])
	for i := range wanted {
		if ctx.Err() != nil {
			return world.Cause(ctx)
		}
		matches, err := wanted[i].compile(compiled)
		if err != nil {
			return err
		}
		next, found := at.find(matches)
		if !found {
			m := mismatch{wanted: &wanted[i], matches: matches, start: start, at: at, done: done}
			if i > 0 {
				m.previous = &wanted[i-1]
			}
			return m.failure(ctx)
		}
		at = next
	}
	return nil
}
