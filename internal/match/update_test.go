package match

import (
	"slices"
	"strings"
	"testing"
)

func TestUpdatingLinesKeepsThePatternsThatStillMatch(t *testing.T) {
	library, err := NewLibrary(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ actual, expected, want string }{
		{"took 12 ms\nnew\n", `took {{\d+}} ms|old`, `took {{\d+}} ms|new`},
		{"used 12 ms\n", `took {{\d+}} ms`, `used {{\d+}} ms`},
		{"a\nb\nc\nz\n", "a|...|y", "a|...|z"},
		{"a\n  b\nc\n", "a|  b|  c", "a|  b|c"},
		{"...\n", "a", `{{"..."}}`},
		{"", "a", ""},
	} {
		expected := strings.Split(c.expected, "|")
		got, _, err := Scope{Library: library}.UpdateLines(t.Context(), c.actual, expected, false)
		if err != nil || strings.Join(got, "|") != c.want {
			t.Errorf("%q for %q: got %q, %v; want %q", c.expected, c.actual, got, err, c.want)
		}
		if !slices.Equal(expected, strings.Split(c.expected, "|")) {
			t.Errorf("the argument became %q", expected)
		}
	}
}
