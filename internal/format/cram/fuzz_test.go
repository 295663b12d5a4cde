package cram

import (
	"slices"
	"strings"
	"testing"
)

func FuzzFile(f *testing.F) {
	f.Add("Prose\n  $ a\n  > b\n  c* (glob)\n  (d|e (re)\n\n  \\x4 (esc)")
	f.Add("\ufeff  $ a\r\n  \\777\\q (esc)\r\n")
	f.Add("[cram]\nindent: 4\n")
	f.Fuzz(func(t *testing.T, source string) {
		_ = new(Options).configure("rc", source)
		if got := unescape(escape(source)); got != source {
			t.Fatalf("escaping turned %q into %q", source, got)
		}
		parsed, err := parse("a.t", source, 2)
		if err != nil {
			return
		}
		for _, b := range parsed.commands {
			at := b.last.to
			for _, l := range b.wants {
				if l.from != at || !strings.HasSuffix(source[l.from:l.to], "\n"+l.text) {
					t.Fatalf("line %d is not where it is said to be", l.number)
				}
				at = l.to
				newExpectation(l.text).matches(newActual("  ", "text", "/tmp"))
			}
		}
	})
}

func TestALineMatchesByCramsRules(t *testing.T) {
	for _, c := range []struct {
		want, got string
		matches   bool
	}{
		{"foo|x (re)", "foobar", true},
		{"foo (re)", "foobar", false},
		{"a)(b (re)", "ab", false},
		{`a\tb (re)`, "a\tb", false},
		{"a\tb", "a\tb", true},
		{`a\11b (esc)`, "a\tb", true},
		{`a\* (glob)`, "a*", true},
		{`a\* (glob)`, "ab", false},
		{`a\\* (glob)`, `a\b`, true},
		{`a\b.? (glob)`, `a\b.c`, true},
		{"a.c (glob)", "abc", false},
		{"café * (glob)", "café noir", true},
		{`\w+ (re)`, "ª", false},
		{"$TMPDIR/* (glob)", "/t/m/p/x", true},
	} {
		if got := newExpectation("  " + c.want).matches(newActual("  ", c.got, "/t/m/p")); got != c.matches {
			t.Errorf("%q against %q: got %v", c.want, c.got, got)
		}
	}
}

func TestOutputSplitsAtEveryKindOfLineEnd(t *testing.T) {
	got := outputLines("a\r\nb\rc\n\nd")
	if !slices.Equal(got, []string{"a\r", "b\r (no-eol)", "c", "", "d (no-eol)"}) {
		t.Errorf("got %q", got)
	}
}
