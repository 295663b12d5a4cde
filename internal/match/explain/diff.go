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
	// Line numbers the first line that differs, from 1. Where a
	// text stops short, that is the line after its last.
	Line int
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
	wantRest, gotRest := want[head:len(want)-tail], got[head:len(got)-tail]
	first, markEnd := CountLines(got[:head]), finalNewlineMatters(wantRest, gotRest)
	wants, lines := Span{first, first + CountLines(wantRest)}, Span{first, first + CountLines(gotRest)}

	t := &plainTexts{want: newLineReader(wantRest, first), got: newLineReader(gotRest, first)}
	a := Aligner{
		Matches:   func(i, j int) bool { return t.want.line(i) == t.got.line(j) },
		CanSearch: func() bool { return t.work < maxWork },
		plain:     t,
	}
	rows := Rows{Expected: TextRows(want, markEnd), Actual: TextRows(got, markEnd)}
	pair := betweenPairs(rows.hunk)
	pair(0, 0, first)
	a.alignGreedily(wants, lines, pair)
	pair(wants.To, lines.To, 0)
	diff := rows.Finish(lines.To + CountLines(got[len(got)-tail:]))
	only := firstOf(Literal(want, got),
		ByteOrderMark, finalNewline, LineEnd, finalBlankLines, trailingWhitespace, Indentation, edgeWhitespace)
	return Result{Diff: diff, Line: first + 1, Only: string(only)}
}

// finalNewlineMatters is false when both texts lack a final newline, unless the
// last line of one would look the same as a complete line of the other.
func finalNewlineMatters(want, got string) bool {
	lastWant := want[strings.LastIndexByte(want, '\n')+1:]
	lastGot := got[strings.LastIndexByte(got, '\n')+1:]
	return lastWant == "" || lastGot == "" ||
		indexLines(got, lastWant+"\n") >= 0 || indexLines(want, lastGot+"\n") >= 0
}

// plainTexts are the two sides of an Aligner whose lines hold no patterns.
type plainTexts struct {
	want, got lineReader
	work      int
}

// resync is Aligner.resync from the lines i and j. It pairs the equal lines among those that it passes over.
func (t *plainTexts) resync(i, j int, pair pairFunc) (skipWants, skipLines int) {
	want, got := t.want.from(i), t.got.from(j)
	for _, e := range t.diffWindow(want, got) {
		n := utf8.RuneCountInString(e.Text)
		if e.Type == diffmatchpatch.DiffEqual {
			pair(i+skipWants, j+skipLines, n)
		}
		if e.Type != diffmatchpatch.DiffInsert {
			skipWants += n
		}
		if e.Type != diffmatchpatch.DiffDelete {
			skipLines += n
		}
	}
	if skipWants == 0 { // the change is longer than the window
		t.work += (len(want) + len(got)) / 4
		if n := indexLines(got, want[:headLines(want, anchorLines)]); n > 0 {
			skipLines = CountLines(got[:n])
		} else if n := indexLines(want, got[:headLines(got, anchorLines)]); n > 0 {
			skipWants = CountLines(want[:n])
		} else {
			t.work = maxWork
			return 1, 1
		}
	}
	want, got = t.want.from(i+skipWants), t.got.from(j+skipLines)
	equal := CountLines(got[:commonHead(want, got)])
	pair(i+skipWants, j+skipLines, equal)
	return skipWants + equal, skipLines + equal
}

// diffWindow compares the first lines of both texts, up to the last that they share. Each rune stands for a line.
func (t *plainTexts) diffWindow(wantText, gotText string) []diffmatchpatch.Diff {
	// go-diff compares runes and calls all invalid bytes equal, so it gets line numbers.
	numbers := map[string]rune{}
	want := numberLines(wantText, numbers)
	distinct := rune(len(numbers))
	got := numberLines(gotText, numbers)
	t.work += 20 * (len(want) + len(got))
	if slices.Min(got) >= distinct { // no line is shared, which is go-diff's slowest case
		return nil
	}
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = 0
	edits := dmp.DiffMainRunes(want, got, false)
	changed, end := len(want)+len(got), 0
	for k, e := range edits {
		if e.Type == diffmatchpatch.DiffEqual {
			changed, end = changed-2*utf8.RuneCountInString(e.Text), k+1
		}
	}
	t.work += changed * changed / 2
	for line := range numbers {
		t.work += len(line) / 4
	}
	return edits[:end]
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
