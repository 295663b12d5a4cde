package visible

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"

	"github.com/starcheck/starcheck/internal/text/phrase"
)

// A Limit bounds an excerpt.
type Limit struct {
	Head, Tail int // lines kept from the start and from the end
	LineBytes  int // bytes kept of each line
}

// Lines splits text into lines fit to show, saying how much it leaves out. It
// reads text once and copies only what it keeps.
func Lines(text string, limit Limit) []string {
	if text == "" {
		return nil
	}
	text = strings.TrimSuffix(text, "\n")
	var lines []string
	for len(lines) < limit.Head {
		line, rest, more := strings.Cut(text, "\n")
		lines = append(lines, Line(line, limit.LineBytes))
		if !more {
			return lines
		}
		text = rest
	}

	var tail []string // last line first
	more := true
	for more && len(tail) < limit.Tail {
		i := strings.LastIndexByte(text, '\n')
		tail = append(tail, text[i+1:])
		text, more = text[:max(i, 0)], i >= 0
	}
	if more {
		if n := strings.Count(text, "\n") + 1; n > 1 {
			lines = append(lines, fmt.Sprintf("[... %d lines not shown]", n))
		} else {
			tail = append(tail, text) // as short as saying that it is left out
		}
	}
	for i := len(tail) - 1; i >= 0; i-- {
		lines = append(lines, Line(tail[i], limit.LineBytes))
	}
	return lines
}

// Line escapes a line of output, with tabs expanded. Past limit bytes it keeps
// both ends, as an error's cause often comes last.
func Line(s string, limit int) string { return shorten(s, limit, expand) }

// Short is like Line for a name or a reason: it spells tabs out.
func Short(s string, limit int) string { return shorten(s, limit, Escape) }

func shorten(s string, limit int, escape func(string) string) string {
	if len(s) <= limit {
		return escape(s)
	}
	head, tail := RuneStart(s, limit-limit/4), RuneStart(s, len(s)-limit/4)
	return escape(s[:head]) + gap(tail-head) + escape(s[tail:])
}

// gap stands for n bytes that are left out of a line.
func gap(n int) string {
	if n == 0 {
		return ""
	}
	return "[... " + phrase.Count(n, "byte") + "]"
}

// RuneStart moves the offset i back to the start of the character that holds it.
func RuneStart(s string, i int) int {
	if i >= len(s) {
		return len(s)
	}
	for j := i; j >= 0 && j > i-utf8.UTFMax; j-- {
		if utf8.RuneStart(s[j]) {
			if _, size := utf8.DecodeRuneInString(s[j:]); j+size > i {
				return j
			}
			break
		}
	}
	return i
}

// Fit cuts escaped text to a terminal's columns, ending it with "…" if it must.
func Fit(s string, columns int) string { return ansi.Truncate(s, columns, "…") }

// A long line is shown through a window: windowLead bytes before the place of
// interest, and windowBytes in all.
const (
	windowBytes = 200
	windowLead  = 60
)

// window gives the offsets between which to show a long line s so that at is well in view.
func window(s string, at int) (start, end int) {
	if at > windowBytes-windowLead {
		start = RuneStart(s, at-windowLead)
	}
	return start, RuneStart(s, start+windowBytes)
}

// Underline escapes a line of source, and gives carets to put below its width
// runes from the column col, which counts runes from 1.
func Underline(line string, col, width int) (text, carets string) {
	from := skipRunes(line, 0, col-1)
	start, end := 0, len(line)
	if len(line) > windowBytes {
		start, end = window(line, from)
	}
	to := skipRunes(line[:end], from, max(width, 1))
	show := func(s string) string { return Escape(strings.ReplaceAll(s, "\t", "    ")) }
	before, span := gap(start)+show(line[start:from]), show(line[from:to])
	return before + span + show(line[to:end]) + gap(len(line)-end),
		strings.Repeat(" ", uniseg.StringWidth(before)) + strings.Repeat("^", max(uniseg.StringWidth(span), 1))
}

// skipRunes gives the offset n runes after i, or the end of s.
func skipRunes(s string, i, n int) int {
	for ; n > 0 && i < len(s); n-- {
		_, size := utf8.DecodeRuneInString(s[i:])
		i += size
	}
	return i
}
