package ansi

import (
	"strings"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzStrippingInTwoPiecesIsStrippingTheWhole(f *testing.F) {
	fuzztest.Pair(f, 2000, [][2]string{{"a\x1b[1;3", "1mé\xff"}, {"\x1b]0;title\x1b", "\\b"},
		{"\x1b(B\x1b", "7\x1b]8;;x\x07"}}, func(t *testing.T, first, second string) {
		text := first + second
		var between strings.Builder
		if same := EditText(text, func(plain string) string {
			between.WriteString(plain)
			return plain
		}); same != text || between.String() != Strip(text) {
			t.Errorf("EditText gave %q and saw %q", same, between.String())
		}
		// A control string is not waited for past a newline, or for ever.
		if strings.Contains(first, "\n") || len(first) > 4<<10 {
			return
		}
		cut := len(first) - Unfinished(first)
		if got := Strip(text[:cut]) + Strip(text[cut:]); got != Strip(text) {
			t.Errorf("cut at %d it is %q, not %q", cut, got, Strip(text))
		}
	})
}
