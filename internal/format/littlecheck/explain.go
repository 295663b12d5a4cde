package littlecheck

import (
	"fmt"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

const (
	// nearby is how many checks and lines, together, are passed over in every way
	// after a difference. Further on, only checks or only lines are.
	nearby = 12
	// convincing is how many checks must match in a row to end that search early.
	convincing = 4
	// searchWork bounds all the searches of one comparison. Past it, checks and
	// lines are paired as they come.
	searchWork = 2_000_000
)

// explain describes the output of a stream, which first differs at the given place.
func (c *comparison) explain(f *file, k kind, stream string, command directive, at place) *event.Failure {
	blamed, number := command, c.lineNumber(at.offset)
	if len(c.checks) > 0 {
		blamed = *c.checks[min(at.check, len(c.checks)-1)].directive
	}
	c.work = 0
	next := c.resume(at)
	var message string
	switch {
	case len(c.checks) == 0:
		message = fmt.Sprintf("has output, and the file has no %s line", k)
	case isBlank(c.output):
		message = "is empty"
	case at.offset == len(c.output):
		message = fmt.Sprintf("ends before this %s", k)
	case at.check == len(c.checks):
		message = fmt.Sprintf("has an unexpected line %d, after the last %s", number, k)
	case next.check == at.check:
		message = fmt.Sprintf("has an unexpected line %d, before this %s", number, k)
	case next.offset == at.offset:
		message = fmt.Sprintf("lacks an expected line before line %d", number)
	default:
		message = fmt.Sprintf("line %d does not match", number)
	}
	failure := f.failure(event.KindCheck, blamed, "%s %s", stream, message)
	failure.Stream, failure.Diff = stream, c.diff(at, next)
	if at.check < len(c.checks) && next.check > at.check {
		failure.Notes = c.pitfalls(blamed.text, c.line(at.offset))
	}
	return failure
}

// pitfalls points out the rules that may have kept a check from matching line.
func (c *comparison) pitfalls(text, line string) []event.Note {
	trimmed := strings.TrimSpace(text)
	if trimmed != text {
		if p, err := c.pattern(trimmed); err == nil && c.matches(&check{&directive{text: trimmed}, p}, line) {
			return []event.Note{phrase.Hint("the check ends in white space, which the line must have too")}
		}
	}
	if before, _, found := strings.Cut(text, "}}}"); found && strings.LastIndex(before, "{") > strings.LastIndex(before, "{{")+1 {
		return []event.Note{phrase.Hint(`the first }} ends a regular expression, so put a last count in a group: {{(\d{4})}}`)}
	}
	return nil
}

// pass returns the offset after the next line that is not blank.
func (c *comparison) pass(offset int) int {
	offset = len(c.output) - len(trimStart(c.output[offset:]))
	return offset + len(c.line(offset))
}

// resume returns where checks and lines agree again after a difference.
func (c *comparison) resume(at place) place {
	if at.check == len(c.checks) || at.offset == len(c.output) || c.stopped() {
		return c.end()
	}
	best, longest := place{at.check + 1, c.pass(at.offset)}, 0
	settled := func(p place) bool {
		if c.work > searchWork {
			return true
		}
		if p.check <= len(c.checks) {
			reached := c.follow(p, convincing)
			if reached == c.end() {
				reached.check = p.check + convincing
			}
			if run := reached.check - p.check; run > longest {
				best, longest = p, run
			}
		}
		c.work++
		return longest == convincing
	}
	if settled(best) {
		return best
	}
	for distance := 1; distance <= nearby; distance++ {
		for lines, offset := 0, at.offset; lines <= distance; lines, offset = lines+1, c.pass(offset) {
			if settled(place{at.check + distance - lines, offset}) {
				return best
			}
		}
	}
	for far := at; longest == 0 && (far.check < len(c.checks) || far.offset < len(c.output)); {
		far = place{far.check + 1, c.pass(far.offset)}
		if settled(place{at.check, far.offset}) || settled(place{far.check, at.offset}) {
			break
		}
	}
	return best
}
