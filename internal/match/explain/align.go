// Package explain holds what every matcher needs once a check has failed: aligning expected with actual lines,
// building a report's rows, finding the nearest line, and naming a difference that is hard to see. It knows no
// pattern syntax and gives no verdict: callers supply a predicate, or give two plain texts to Lines.
//
// Throughout, i indexes the expected lines and j the actual ones, both from 0.
package explain

import "slices"

const (
	maxTable = 1 << 20 // pairs of lines that are compared for an optimal alignment
	nearby   = 16      // lines of both sides that are skipped in every combination after a difference
	// Farthest is how many lines away a match is still looked for.
	Farthest = 1 << 20
	// maxComparisons is how often Align calls its predicate before it pairs the rest by position.
	maxComparisons = 10_000_000
)

// A Span is the lines [From, To).
type Span struct{ From, To int }

// A Hunk is a run of expected lines and the actual lines that came in their place. One of them may be empty.
type Hunk struct{ Wants, Lines Span }

// An Alignment gives, for each expected line, the actual line that it matches, or Unpaired. Paired lines ascend.
type Alignment []int32

// Unpaired marks an expected line that matches no actual one.
const Unpaired = -1

// NewAlignment returns an alignment of n expected lines, all Unpaired.
func NewAlignment(n int) Alignment { return slices.Repeat(Alignment{Unpaired}, n) }

// A pairFunc records that n expected lines from i match the actual lines from j. Calls come in ascending order.
type pairFunc func(i, j, n int)

// betweenPairs returns a pairFunc that passes the differences between pairs to emit. The caller ends with a pair
// of no lines, at the end of both sides.
func betweenPairs(emit func(Hunk)) pairFunc {
	nextWant, nextLine := 0, 0
	return func(i, j, n int) {
		if nextWant < i || nextLine < j {
			emit(Hunk{Span{nextWant, i}, Span{nextLine, j}})
		}
		nextWant, nextLine = i+n, j+n
	}
}

// Hunks returns the differences that remain, given the number of actual lines.
func (pairs Alignment) Hunks(lines int) (hunks []Hunk) {
	pair := betweenPairs(func(h Hunk) { hunks = append(hunks, h) })
	for i, j := range pairs {
		if j != Unpaired {
			pair(i, int(j), 1)
		}
	}
	pair(len(pairs), lines, 0)
	return hunks
}

// Align returns the differences between so many expected and actual lines. There are none exactly if the counts are
// equal and each expected line matches the actual line of its own index.
func Align(wants, lines int, matches func(i, j int) bool) []Hunk {
	calls, pairs := 0, NewAlignment(wants)
	a := Aligner{
		Matches:   func(i, j int) bool { calls++; return matches(i, j) },
		CanSearch: func() bool { return calls < maxComparisons },
	}
	a.Fill(pairs, Span{0, wants}, Span{0, lines})
	return pairs.Hunks(lines)
}

// An Aligner pairs expected lines with actual ones. Matches and CanSearch are required.
type Aligner struct {
	Matches func(i, j int) bool
	// CanSearch reports whether there is budget left to look for matches. Without it, lines are paired by position.
	CanSearch func() bool
	// Gap reports whether any lines may come before the expected line i. One past the last stands for the end.
	Gap func(i int) bool
	// Seek returns the first of the lines [from, to) that i matches, or -1. It is a faster loop over Matches.
	Seek func(i, from, to int) int
	// Cost is how many comparisons of short lines one call of Matches is worth. 0 means 1.
	Cost int

	plain *plainTexts // set if the lines hold no patterns, so that go-diff can compare them
}

// Fill pairs the expected lines in wants with the actual ones in lines. The result is optimal unless both are long.
func (a *Aligner) Fill(pairs Alignment, wants, lines Span) {
	both := func() bool { return wants.From < wants.To && lines.From < lines.To }
	for both() && !a.gap(wants.From) && a.Matches(wants.From, lines.From) {
		pairs[wants.From] = int32(lines.From)
		wants.From, lines.From = wants.From+1, lines.From+1
	}
	for both() && !a.gap(wants.To) && a.Matches(wants.To-1, lines.To-1) {
		wants.To, lines.To = wants.To-1, lines.To-1
		pairs[wants.To] = int32(lines.To)
	}
	switch cells := int64(wants.To-wants.From) * int64(lines.To-lines.From); {
	case cells > int64(maxTable/max(a.Cost, 1)):
		a.alignGreedily(wants, lines, func(i, j, _ int) { pairs[i] = int32(j) }) // patterns pair one at a time
	case cells > 0:
		a.alignBest(pairs, wants, lines)
	}
}

func (a *Aligner) gap(i int) bool { return a.Gap != nil && a.Gap(i) }

func (a *Aligner) seek(i, from, to int) int {
	if a.Seek != nil {
		return a.Seek(i, from, to)
	}
	for j := from; j < to && a.CanSearch(); j++ {
		if a.Matches(i, j) {
			return j
		}
	}
	return -1
}

// alignBest finds the alignment with the fewest unpaired expected lines, and then the fewest actual lines that no gap
// absorbs. It uses dynamic programming.
func (a *Aligner) alignBest(pairs Alignment, wants, lines Span) {
	const (
		pair = iota
		skipLine
		skipWant
	)
	height, width := wants.To-wants.From, lines.To-lines.From
	wantCost := int64(width) + 1
	moves := make([]byte, height*width)
	below, row := make([]int64, width+1), make([]int64, width+1)
	for y := height; y >= 0; y-- {
		lineCost := int64(1)
		if a.gap(wants.From + y) {
			lineCost = 0
		}
		row[width] = int64(height-y) * wantCost
		for x := width - 1; x >= 0; x-- {
			row[x] = row[x+1] + lineCost
			if y == height {
				continue
			}
			move := byte(skipLine)
			if cost := below[x] + wantCost; cost < row[x] {
				row[x], move = cost, skipWant
			}
			if below[x+1] <= row[x] && a.Matches(wants.From+y, lines.From+x) {
				row[x], move = below[x+1], pair
			}
			moves[y*width+x] = move
		}
		below, row = row, below
	}
	for y, x := 0, 0; y < height && x < width; {
		switch moves[y*width+x] {
		case pair:
			pairs[wants.From+y] = int32(lines.From + x)
			y, x = y+1, x+1
		case skipLine:
			x++
		case skipWant:
			y++
		}
	}
}

// alignGreedily pairs lines as they come, and resynchronizes after each difference.
func (a *Aligner) alignGreedily(wants, lines Span, pair pairFunc) {
	inGap := false // the line that ends a gap has yet to be found
	for wants.From < wants.To && lines.From < lines.To {
		if inGap = inGap || a.gap(wants.From); inGap && a.CanSearch() {
			j := a.bestStart(wants, lines)
			if j < 0 {
				wants.From++
				continue
			}
			lines.From, inGap = j, false
		}
		skipWants, skipLines := 1, 1
		switch {
		case a.Matches(wants.From, lines.From):
			pair(wants.From, lines.From, 1)
		case a.gap(wants.From + 1):
			skipLines = 0
		case !a.CanSearch():
		case a.plain != nil:
			skipWants, skipLines = a.plain.resync(wants.From, lines.From, pair)
		default:
			skipWants, skipLines = a.resync(wants, lines)
		}
		wants.From, lines.From = wants.From+skipWants, lines.From+skipLines
	}
}

// bestStart returns the actual line from which most of the expected lines up to the next gap match in a row, or -1.
func (a *Aligner) bestStart(wants, lines Span) int {
	best, longest := -1, 0
	for j := lines.From; a.CanSearch(); j++ {
		if j = a.seek(wants.From, j, lines.To); j < 0 {
			break
		}
		n := 1
		for ; ; n++ {
			if wants.From+n == wants.To || a.gap(wants.From+n) {
				return j
			}
			if j+n == lines.To || !a.Matches(wants.From+n, j+n) {
				break
			}
		}
		if n > longest {
			best, longest = j, n
		}
	}
	return best
}

// resync returns how many lines of each side to pass over after a difference.
func (a *Aligner) resync(wants, lines Span) (skipWants, skipLines int) {
	for distance := 1; distance <= nearby; distance++ {
		for y := range distance + 1 {
			i, j := wants.From+y, lines.From+distance-y
			if i < wants.To && j < lines.To && a.Matches(i, j) {
				return y, distance - y
			}
		}
	}
	j, limit := a.seek(wants.From, lines.From+1, min(lines.To, lines.From+Farthest)), wants.To
	if j >= 0 {
		limit = min(limit, wants.From+j-lines.From)
	}
	for i := wants.From + 1; i < limit; i++ {
		if a.Matches(i, lines.From) {
			return i - wants.From, 0
		}
	}
	if j >= 0 {
		return 0, j - lines.From
	}
	return 1, 1
}

// Rewrite returns the expected lines with each hunk replaced by its actual lines, which spell turns into expected
// ones. Lines that still match stay as they were written, patterns included.
func Rewrite(expected []string, hunks []Hunk, spell func(j int) string) (rewritten []string) {
	done := 0
	for _, h := range hunks {
		rewritten, done = append(rewritten, expected[done:h.Wants.From]...), h.Wants.To
		for j := h.Lines.From; j < h.Lines.To; j++ {
			rewritten = append(rewritten, spell(j))
		}
	}
	return append(rewritten, expected[done:]...)
}
