package littlecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/explain"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// searchWork bounds the search for matching lines after a difference.
const searchWork = 2_000_000

// explain describes the output of a stream, which first differs at the given place.
func (c *comparison) explain(f *file, k kind, stream string, command directive, at place) *event.Failure {
	blamed, number := command, c.lineNumber(at.offset)
	if len(c.checks) > 0 {
		blamed = c.checks[min(at.check, len(c.checks)-1)]
	}
	first, rows := c.align(at)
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
	case first.Wants.From == first.Wants.To:
		message = fmt.Sprintf("has an unexpected line %d, before this %s", number, k)
	case first.Lines.From == first.Lines.To:
		message = fmt.Sprintf("lacks an expected line before line %d", number)
	default:
		message = fmt.Sprintf("line %d does not match", number)
	}
	failure := f.failure(event.KindCheck, blamed, "%s %s", stream, message)
	failure.Stream, failure.Diff = stream, rows
	if first.Wants.From < first.Wants.To {
		failure.Notes = c.syntaxHints(blamed.text, c.line(at.offset))
	}
	return failure
}

// syntaxHints names a rule of the syntax that may have kept a check from matching line.
func (c *comparison) syntaxHints(text, line string) []event.Note {
	trimmed := strings.TrimSpace(text)
	if trimmed != text {
		if p, err := c.pattern(trimmed); err == nil && c.matches(&directive{text: trimmed, pattern: p}, line) {
			return phrase.Hints("the check ends in white space, which the line must have too")
		}
	}
	if before, _, found := strings.Cut(text, "}}}"); found &&
		strings.LastIndex(before, "{") > strings.LastIndex(before, "{{")+1 {
		return phrase.Hints(`the first }} ends a regular expression, so put a last count in a group: {{(\d{4})}}`)
	}
	return nil
}

// align pairs the checks and lines from the first difference on. It returns that difference and the report's rows.
func (c *comparison) align(at place) (first explain.Hunk, _ event.Diff) {
	starts := make([]int, 0, strings.Count(c.output, "\n"))
	for offset := 0; offset < len(c.output); offset += len(c.line(offset)) {
		starts = append(starts, offset)
	}
	line := func(j int) string { return c.line(starts[j]) }
	// Blank lines need no check, so they are aligned only if some check could match one.
	blanks := slices.ContainsFunc(c.checks[at.check:], func(d directive) bool { return c.matches(&d, "\n") })
	shown := c.lineNumber(at.offset) - 1
	aligned := make([]int32, 0, len(starts)-shown) // indexes of starts
	for j := shown; j < len(starts); j++ {
		if blanks || !isBlank(line(j)) {
			aligned = append(aligned, int32(j))
		}
	}
	checks := c.checks[at.check:]
	if n := len(aligned); blanks && n > 0 && line(len(starts)-1) == "\n" && !c.matches(&checks[len(checks)-1], "\n") {
		aligned = aligned[:n-1] // the added blank line is only for a last check
	}
	pairs := explain.NewAlignment(len(checks))
	c.work = 0
	aligner := explain.Aligner{
		Matches:   func(i, j int) bool { return !c.stopped() && c.matches(&checks[i], line(int(aligned[j]))) },
		CanSearch: func() bool { return !c.stopped() && c.work < searchWork },
		Cost:      1 + (len(c.output)-at.offset)/max(len(aligned), 1)/64,
	}
	aligner.Fill(pairs, explain.Span{To: len(checks)}, explain.Span{To: len(aligned)})

	r := explain.Rows{
		Expected: func(i int) event.DiffLine { return event.DiffLine{Text: checks[i].text} },
		Actual: func(j int) event.DiffLine {
			return event.DiffLine{Text: strings.TrimSuffix(line(j), "\n"), Line: j + 1}
		},
	}
	total := len(starts)
	if line(total-1) == "\n" {
		total-- // the added newline makes no line of its own
	}
	hunks := pairs.Hunks(len(aligned))
	for n, h := range hunks {
		got := slices.Clone(aligned[h.Lines.From:h.Lines.To])
		got = slices.DeleteFunc(got, func(j int32) bool { return isBlank(line(int(j))) })
		switch {
		case len(got) > 0:
			shown = int(got[0])
		case h.Wants.From == h.Wants.To:
			continue
		case n > 0:
			shown = int(aligned[h.Lines.From-1]) + 1
		}
		r.ContextTo(min(shown, total))
		r.Want(h.Wants.From, h.Wants.To)
		for _, j := range got {
			r.Got(int(j), int(j)+1)
		}
	}
	if len(hunks) > 0 { // there is none only if the comparison was stopped
		first = hunks[0]
	}
	return first, r.Finish(total)
}
