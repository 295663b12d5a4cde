package pyre

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzAValidPatternRunsAlikeOnBothEngines(f *testing.F) {
	fuzztest.Pair(f, 1000, [][2]string{
		{`(?i)[^\Wa-c]+\d{1,2}?\x41`, "Dd1a"}, {`(?P<n>a|b)(?P=n)(?(1)c|d)(?<!x)`, "aac"}, {`(?x) a # b`, "a"},
		{`(?s:.)*+\Z|[]\-]\b\101$`, "]A"}, {`(?>a{,3})(?#c)\u00e9?`, "aa"},
	}, func(t *testing.T, source, line string) {
		if !utf8.ValidString(source) || !utf8.ValidString(line) || strings.Contains(line, "\n") {
			return
		}
		re, err := Parse(source)
		if err != nil {
			return
		}
		got, err := re.FullMatch(line)
		if err != nil {
			if re.ascii.err != nil || re.unicode.err != nil {
				t.Errorf("it is valid, but does not compile: %v", err)
			}
			return
		}
		// A lookahead that always holds changes the engine and nothing else.
		other, err := Parse(source + "(?=)")
		if err != nil {
			t.Fatal(err)
		}
		if want, err := other.FullMatch(line); err == nil && got != want {
			t.Errorf("got %v, but %v by backtracking", got, want)
		}
	})
}
