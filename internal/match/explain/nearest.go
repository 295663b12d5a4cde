package explain

import (
	"iter"
	"strings"

	"github.com/starcheck/starcheck/internal/text/ansi"
)

// Thresholds for Nearest.
const (
	Similar        = 0.4
	LooselySimilar = 0.32 // a third of the text, in a line that holds much else
)

// Nearest returns the key of the line most similar to an expected one, or -1 if none is above the threshold. fixed is
// the expected line's literal parts, and partial says that a match may hold other text as well. Similarity is the
// share of byte pairs in common, ignoring case and escape codes. Time is linear in the size of the lines.
func Nearest(fixed []string, partial bool, threshold float64, lines iter.Seq2[int, string]) int {
	pairAt := func(text string, at int) uint16 { return uint16(text[at]|0x20)<<8 | uint16(text[at+1]|0x20) }
	// seen is 0 for a pair that fixed lacks, and otherwise the stamp of the last text that had it.
	seen, stamp, size := new([1 << 16]int32), int32(1), 0
	for _, text := range fixed {
		for at := range len(text) - 1 {
			if pair := pairAt(text, at); seen[pair] == 0 {
				seen[pair] = stamp
				size++
			}
		}
	}
	surplusWeight := 0.5
	if partial {
		surplusWeight = 0.02
	}
	best := -1
	for key, line := range lines {
		line = ansi.Strip(line)
		if size == 0 && line != "" && len(fixed) == 1 && strings.EqualFold(line, fixed[0]) {
			return key // one byte has no pairs
		}
		stamp++
		common := 0
		for at := range len(line) - 1 {
			if pair := pairAt(line, at); seen[pair] != 0 && seen[pair] != stamp {
				seen[pair] = stamp
				common++
			}
		}
		surplus := float64(min(max(len(line)-1-common, 0), 2*size))
		if similarity := float64(common) / (float64(max(size, 1)) + surplusWeight*surplus); similarity > threshold {
			best, threshold = key, similarity
		}
	}
	return best
}

// A Difference is something that keeps a line from matching and is easy to overlook. Its text follows the words
// "differs only in".
type Difference string

// The differences, in the order in which Only tries them.
const (
	EscapeCodes   Difference = "escape codes"
	ByteOrderMark Difference = "its byte order mark"
	LineEnd       Difference = "its line end"
	Whitespace    Difference = "whitespace"
	Case          Difference = "case"
	ExtraText     Difference = "the text round it"
)

// Only returns the one thing that keeps line from matching, or "". matches tries the expectation on an edited line.
// ignoring reports whether the unedited line would match if Whitespace, Case or ExtraText did not count.
func Only(line string, matches func(line string) bool, ignoring func(Difference) bool) Difference {
	if plain := ansi.Strip(line); plain != line && matches(plain) {
		return EscapeCodes
	}
	if rest, ok := strings.CutPrefix(line, "\ufeff"); ok && matches(rest) {
		return ByteOrderMark
	}
	if rest, ok := strings.CutSuffix(line, "\r"); ok && matches(rest) || matches(line+"\r") {
		return LineEnd
	}
	for _, d := range []Difference{Whitespace, Case, ExtraText} {
		if ignoring(d) {
			return d
		}
	}
	return ""
}

// Literal returns the ignoring argument of Only for an expected line that holds no pattern.
func Literal(want, got string) func(Difference) bool {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	return func(d Difference) bool {
		return d == Whitespace && squeeze(want) == squeeze(got) || d == Case && strings.EqualFold(want, got) ||
			d == ExtraText && strings.Contains(got, want)
	}
}
