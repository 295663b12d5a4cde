package diff

import (
	"strings"

	"github.com/starcheck/starcheck/event"
)

// maxBuilt is well past what Trim keeps. Beyond it lines are only counted.
const maxBuilt = 10 * maxLines

// A builder collects a diff in bounded memory.
type builder struct {
	diff          event.Diff
	wants, gots   event.Diff // the run of differences that is still open
	line          int        // lines of got so far
	markNoNewline bool
}

// add appends the lines of text, leaving out those that Trim would not keep.
func (b *builder) add(op event.Op, text string) {
	switch {
	case text == "":
	case op == event.Want:
		b.wants = b.spell(b.wants, op, text, maxLines+contextLines-len(b.wants))
	case op == event.Got:
		b.gots = b.spell(b.gots, op, text, maxLines+contextLines-len(b.gots))
	default:
		b.finish()
		if len(b.diff) >= maxBuilt {
			b.diff = b.spell(b.diff, op, text, 0)
			return
		}
		// Two more than the context, so that Trim sees a run too long to show whole.
		tail := tailLines(text, contextLines+2)
		b.diff = b.spell(b.diff, op, text[:tail], contextLines+2)
		b.diff = b.spell(b.diff, op, text[tail:], contextLines+2)
	}
}

// spell appends the first n lines of text to d and counts the rest in an Elided line.
func (b *builder) spell(d event.Diff, op event.Op, text string, n int) event.Diff {
	if len(b.diff) >= maxBuilt {
		n = 0
	}
	end := headLines(text, n)
	for line := range strings.Lines(text[:end]) {
		body, complete := strings.CutSuffix(line, "\n")
		l := event.DiffLine{Op: op, Text: body, NoNewline: !complete && op != event.Same && b.markNoNewline}
		if op != event.Want {
			b.line++
			l.Line = b.line
		}
		d = append(d, l)
	}
	if end == len(text) {
		return d
	}
	rest := event.DiffLine{Op: event.Elided, Count: countLines(text[end:])}
	if op != event.Same {
		rest.Differing = rest.Count
	}
	if op != event.Want {
		b.line += rest.Count
	}
	return Elide(d, rest)
}

// finish closes the open run of differences and returns the diff so far.
func (b *builder) finish() event.Diff {
	for _, l := range b.wants {
		b.diff = keep(b.diff, l)
	}
	for _, l := range b.gots {
		b.diff = keep(b.diff, l)
	}
	b.wants, b.gots = b.wants[:0], b.gots[:0]
	return b.diff
}
