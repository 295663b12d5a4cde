package visible

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzNothingShownCanActOnATerminal(f *testing.F) {
	fuzztest.Pair(f, 2000, [][2]string{
		{"a\tb\x1b[m\xff\u202e\n世界 ", "a\tb\\x1b"}, {"e\u0301\u00a0", "é "}, {strings.Repeat("é", 200) + "a",
			strings.Repeat("é", 200)},
	}, func(t *testing.T, a, b string) {
		n := 1 + len(b)%40
		source, carets := Underline(a, n, n/2)
		shown := append(Lines(a, Limit{Head: 1, Tail: 1, LineBytes: n}), Escape(a), Line(a, n), Short(a, n),
			Fit(Escape(a), n), source, carets)
		pair, _ := Contrast([]Difference{{a, b}, {b, a}})
		if a != b && pair[0].String() == pair[1].String() {
			t.Errorf("both look like %q", pair[0])
		}
		for _, text := range append(shown, pair[0].String(), pair[1].String()) {
			if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool {
				return unicode.In(r, unicode.Cc, unicode.Bidi_Control)
			}) {
				t.Errorf("%q is not safe", text)
			}
		}
	})
}
