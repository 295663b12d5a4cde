package diff

import (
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
	a := aligner{want: want[head : len(want)-tail], got: got[head : len(got)-tail]}
	a.out.markNoNewline = finalNewlineMatters(a.want, a.got)
	a.out.add(event.Same, got[:head])
	first := a.out.line + 1
	a.align()
	a.out.add(event.Same, got[len(got)-tail:])
	return Result{Diff: Trim(a.out.finish()), Line: first, WantLine: first, Only: only(want, got)}
}

// finalNewlineMatters is false when both texts lack a final newline, unless the
// last line of one would look the same as a complete line of the other.
func finalNewlineMatters(want, got string) bool {
	lastWant := want[strings.LastIndexByte(want, '\n')+1:]
	lastGot := got[strings.LastIndexByte(got, '\n')+1:]
	return lastWant == "" || lastGot == "" ||
		indexLines(got, lastWant+"\n") >= 0 || indexLines(want, lastGot+"\n") >= 0
}

// An aligner moves lines from the front of want and got to out.
type aligner struct {
	want, got string
	out       builder
	work      int
}

func (a *aligner) align() {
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

// take moves n bytes of whole lines to the output.
func (a *aligner) take(op event.Op, n int) {
	if op == event.Want {
		a.out.add(op, a.want[:n])
	} else {
		a.out.add(op, a.got[:n])
		a.got = a.got[n:]
	}
	if op != event.Got {
		a.want = a.want[n:]
	}
}

// alignWindow aligns the next lines of both texts, up to the last that they
// share. It reports false if they share none.
func (a *aligner) alignWindow() bool {
	// go-diff compares runes and calls all invalid bytes equal, so it gets line numbers.
	numbers := map[string]rune{}
	want, got := numberLines(a.want, numbers), numberLines(a.got, numbers)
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
func (a *aligner) skipToAnchor() bool {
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
func (a *aligner) pairByPosition() {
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
