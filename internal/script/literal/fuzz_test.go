package literal

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzAnyOutputCanBeSpelt(f *testing.F) {
	fuzztest.Text(f, 30, []string{"a\r\n\rb\\", "''\"\"\"\n...\n {{a}}\xff"}, func(t *testing.T, actual string) {
		for _, old := range starts {
			checkAnyOutput(t, old, actual, false)
			checkAnyOutput(t, old, actual, true)
		}
	})
}

func FuzzAnyLiteralIsRewrittenToHoldOrRefused(f *testing.F) {
	seeds := [][2]string{
		{`"v1 {{n:number}}\x41\101\u00e9\n...\n{{n}}"`, "v2 7\nx\n8"},
		{"[\n  'a',  # one\n  r'{{\\d}}', '...',\n]", "b\n1\n"},
	}
	for _, old := range starts {
		seeds = append(seeds, [2]string{old, "a\n c\\\n"})
	}
	scope := testScope(f)
	fuzztest.Pair(f, 3000, seeds, func(t *testing.T, old, actual string) {
		// A site is a literal and no more, in a script that has compiled.
		if !Is(parse(old)) || !utf8.ValidString(old) || strings.Contains(old, "\x00") ||
			!strings.ContainsAny(old[:1], `"'[rb`) || !strings.ContainsAny(old[len(old)-1:], `"']`) {
			return
		}
		before, _ := valueOf(old)
		for _, strict := range []bool{false, true} {
			options := match.Options{Strict: strict}
			if outcome, err := scope.Check(t.Context(), actual, before, options); err != nil ||
				outcome.Mismatch == nil {
				continue
			}
			got, err := Rewrite(t.Context(), siteOf(old), scope, actual, strict)
			if err != nil {
				if !strings.Contains(old, "{{") && !strings.Contains(old, "...") && !hasComment(old) {
					t.Errorf("strict %v: plain text was refused: %v", strict, err)
				}
				continue
			}
			after, ok := valueOf(got.Text)
			if outcome, err := scope.Check(t.Context(), actual, after, options); !ok || err != nil ||
				outcome.Mismatch != nil {
				t.Errorf("strict %v: %q does not hold: %v", strict, got.Text, err)
			}
		}
	})
}
