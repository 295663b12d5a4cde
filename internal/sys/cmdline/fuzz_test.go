package cmdline

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzWordsSurviveQuotingAndSplitting(f *testing.F) {
	seeds := []string{`grep "\d\"\$" 'a b' c\ d`, "a \\\n b#c '' x=~", `"A"=1 "it's" é`}
	fuzztest.Text(f, 3000, seeds, func(t *testing.T, text string) {
		commands := [][]string{{text}, {"x", text, text}}
		if words, err := Split(text); err == nil {
			commands = append(commands, words)
		}
		for _, words := range commands {
			line := Join(words)
			if !utf8.ValidString(line) || strings.ContainsFunc(line, unicode.IsControl) {
				t.Errorf("%q is not printable", line)
			}
			// Split refuses $'...', as it does every "$".
			if got, err := Split(line); !slices.Equal(got, words) && (err == nil || !strings.Contains(line, "$'")) {
				t.Errorf("%s splits into %q, %v; want %q", line, got, err, words)
			}
		}
	})
}
