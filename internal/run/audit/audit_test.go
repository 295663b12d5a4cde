package audit

import (
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

func TestGarbledTextIsLongerDistinctAndOnlyLetters(t *testing.T) {
	seen := map[string]bool{}
	for nth := range 200 {
		text := garble("/usr\n-1\n", nth)
		if seen[text] || strings.Count(text, "\n") != 3 || strings.Trim(text, "abcdefghijklmnopqrstuvwxyz\n") != "" {
			t.Fatalf("garble(_, %d) = %q", nth, text)
		}
		seen[text] = true
	}
}

func TestEffectsAreAlikeOnlyWhereLettersAndDigitsDiffer(t *testing.T) {
	place := event.Position{File: "t.star", Line: 1}
	first := effectOf(place, "rm -r /tmp/a1B/x")
	for text, alike := range map[string]bool{
		"rm -r /tmp/9zq/x": true,
		"rm -r /tmp//x":    false,
		"rm -r /tmp/a1/x":  false,
		"rm -r /tmp/../xx": false,
		"rm -r /tmp/a1B/*": false,
	} {
		if got := effectOf(place, text) == first; got != alike {
			t.Errorf("%q is alike: %v, want %v", text, got, alike)
		}
	}
	if place.Line++; effectOf(place, "rm -r /tmp/a1B/x") == first {
		t.Error("effects at two places are alike")
	}
}
