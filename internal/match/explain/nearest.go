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

// Numbered yields the index and the text of each line, for Nearest.
func Numbered(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for j := 0; text != ""; j++ {
			line, rest, _ := strings.Cut(text, "\n")
			if text = rest; !yield(j, line) {
				return
			}
		}
	}
}
