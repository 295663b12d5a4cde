package explain

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/starcheck/starcheck/event"
)

const (
	// window is how many lines of each text go-diff sees at once. It is quadratic
	// when they all differ, and a line's number must be a rune below the surrogates.
	window = 2000
	// maxWork bounds the search for a good alignment, in steps of go-diff's inner
	// loop. A time limit would make the result depend on the machine's load.
	maxWork = 100_000_000
	// anchorLines is how many lines must recur to end a change longer than the window.
	anchorLines = 4
)

// A Result says how two texts differ. It is zero if they are equal.
type Result struct {
	Diff event.Diff // already trimmed
	// Line and WantLine number the first line that differs, from 1. Where a
	// text stops short, that is the line after its last.
	Line     int
	WantLine int
	// Only names what alone differs, if that is hard to see, in words that
	// follow "differs only in". Otherwise it is empty.
	Only string
}

// Lines compares two texts byte for byte and aligns their lines. Time is linear
// in their size and memory is bounded, so a very large change may be shown with
// more differences than the fewest possible.
func Lines(want, got string) Result {
	if want == got {
		return Result{}
	}
	head := commonHead(want, got)
	tail := commonTail(want[head:], got[head:])
	a := textAligner{want: want[head : len(want)-tail], got: got[head : len(got)-tail]}
	markEnd, first := finalNewlineMatters(a.want, a.got), countLines(got[:head])
	a.rows = Rows{Expected: TextRows(want, markEnd), Actual: TextRows(got, markEnd)}
	a.open = Hunk{Span{first, first}, Span{first, first}}
	a.align()
	a.closeHunk(countLines(got[len(got)-tail:]))
	only := firstOf(Literal(want, got),
		ByteOrderMark, finalNewline, LineEnd, finalBlankLines, trailingWhitespace, Indentation, edgeWhitespace)
	return Result{Diff: a.rows.Hunks(nil, a.open.Lines.To), Line: first + 1, WantLine: first + 1, Only: string(only)}
}

// finalNewlineMatters is false when both texts lack a final newline, unless the
// last line of one would look the same as a complete line of the other.
func finalNewlineMatters(want, got string) bool {
	lastWant := want[strings.LastIndexByte(want, '\n')+1:]
	lastGot := got[strings.LastIndexByte(got, '\n')+1:]
	return lastWant == "" || lastGot == "" ||
		indexLines(got, lastWant+"\n") >= 0 || indexLines(want, lastGot+"\n") >= 0
}

// A textAligner aligns lines that hold no patterns, so go-diff can compare them. Unlike an Aligner it needs no index of
// the lines: it consumes want and got from the front.
type textAligner struct {
	want, got string
	open      Hunk // the differences since the last equal line
	rows      Rows
	work      int
}

func (a *textAligner) align() {
	for a.want != "" && a.got != "" {
		if a.work >= maxWork {
			a.pairByPosition()
		} else if !a.alignWindow() && !a.skipToAnchor() {
			a.work = maxWork
		}
		a.take(event.Same, commonHead(a.want, a.got))
	}
	a.take(event.Want, len(a.want))
	a.take(event.Got, len(a.got))
}

// take consumes n bytes of whole lines: of want, of got, or of both if op is Same.
func (a *textAligner) take(op event.Op, n int) {
	switch {
	case op == event.Want:
		a.open.Wants.To += countLines(a.want[:n])
		a.want = a.want[n:]
	case op == event.Got:
		a.open.Lines.To += countLines(a.got[:n])
		a.got = a.got[n:]
	case n > 0:
		a.closeHunk(countLines(a.got[:n]))
		a.want, a.got = a.want[n:], a.got[n:]
	}
}

// closeHunk adds the open hunk to the rows, unless it is empty, and opens the next after so many equal lines.
func (a *textAligner) closeHunk(equal int) {
	if a.open.Wants.From < a.open.Wants.To || a.open.Lines.From < a.open.Lines.To {
		a.rows.hunk(a.open)
	}
	i, j := a.open.Wants.To+equal, a.open.Lines.To+equal
	a.open = Hunk{Span{i, i}, Span{j, j}}
}

// alignWindow aligns the next lines of both texts, up to the last that they
// share. It reports false if they share none.
func (a *textAligner) alignWindow() bool {
	// go-diff compares runes and calls all invalid bytes equal, so it gets line numbers.
	numbers := map[string]rune{}
	want := numberLines(a.want, numbers)
	distinct := rune(len(numbers))
	got := numberLines(a.got, numbers)
	if slices.Min(got) >= distinct { // go-diff is slowest at finding that out
		a.work += 20 * (len(want) + len(got))
		return false
	}
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = 0
	edits := dmp.DiffMainRunes(want, got, false)
	for len(edits) > 0 && edits[len(edits)-1].Type != diffmatchpatch.DiffEqual {
		edits = edits[:len(edits)-1]
	}
	changed := len(want) + len(got)
	for _, e := range edits {
		n := utf8.RuneCountInString(e.Text)
		switch e.Type {
		case diffmatchpatch.DiffDelete:
			a.take(event.Want, headLines(a.want, n))
		case diffmatchpatch.DiffInsert:
			a.take(event.Got, headLines(a.got, n))
		case diffmatchpatch.DiffEqual:
			a.take(event.Same, headLines(a.got, n))
			changed -= 2 * n
		}
	}
	a.work += changed * changed / 2
	for line := range numbers {
		a.work += len(line) / 4
	}
	a.work += 20 * (len(want) + len(got))
	return len(edits) > 0
}

// numberLines gives each line in the window a number that equal lines share.
func numberLines(text string, numbers map[string]rune) []rune {
	var out []rune
	for line := range strings.Lines(text[:headLines(text, window)]) {
		n, ok := numbers[line]
		if !ok {
			n = rune(len(numbers))
			numbers[line] = n
		}
		out = append(out, n)
	}
	return out
}

// skipToAnchor passes over an insertion or a deletion that is longer than the window.
func (a *textAligner) skipToAnchor() bool {
	a.work += (len(a.want) + len(a.got)) / 4
	if n := indexLines(a.got, a.want[:headLines(a.want, anchorLines)]); n > 0 {
		a.take(event.Got, n)
		return true
	}
	if n := indexLines(a.want, a.got[:headLines(a.got, anchorLines)]); n > 0 {
		a.take(event.Want, n)
		return true
	}
	return false
}

// pairByPosition passes over lines until both texts have the same one at the same distance.
func (a *textAligner) pairByPosition() {
	w, g := 0, 0
	for w < len(a.want) && g < len(a.got) {
		nextW, nextG := w+headLines(a.want[w:], 1), g+headLines(a.got[g:], 1)
		if a.want[w:nextW] == a.got[g:nextG] {
			break
		}
		w, g = nextW, nextG
	}
	if w == len(a.want) || g == len(a.got) {
		w, g = len(a.want), len(a.got)
	}
	a.take(event.Want, w)
	a.take(event.Got, g)
}
