// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Longer texts are not typed names, and comparing them takes quadratic time.
const maxName = 200

// Nearest returns the candidate closest to name, or "" if none is close. Among
// equally close ones it takes the first in sorted order.
func Nearest(name string, candidates []string) string {
	if len(name) > maxName {
		return ""
	}
	best, bestDistance := "", min(len(name)/2, max(2, len(name)/3))
	for _, candidate := range candidates {
		if candidate == name || len(candidate) > maxName {
			continue
		}
		distance := Distance(name, candidate)
		if distance < bestDistance || distance == bestDistance && (best == "" || candidate < best) {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// Distance counts the typos between two words, ignoring case. Swapping two letters counts as one.
func Distance(a, b string) int {
	distance := levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
	if distance == 2 && sortedLetters(a) == sortedLetters(b) {
		return 1
	}
	return distance
}

// Hint returns "; did you mean NAME?" to end a message with, or "".
func Hint(name string, candidates []string) string {
	if near := Nearest(name, candidates); near != "" {
		return fmt.Sprintf("; did you mean %s?", near)
	}
	return ""
}

func sortedLetters(text string) string { return string(slices.Sorted(slices.Values([]rune(text)))) }
