package match

import (
	"strings"
	"testing"
)

func TestNestingIsCheckedUnlessTheExpectationIsFlat(t *testing.T) {
	type texts = []string
	s := testScope(t)
	for _, c := range []struct {
		rule, want string
		options    Options
		yes, no    texts
	}{
		{"any width", "\n  a\n    b\n  c\n", exact, texts{"a\n\tb\nc", " a\r\n\r\n  b\r\n c"},
			texts{"a\nb\nc", "a\n b\n c"}},
		{"level lines count", "a\nb\n c", exact, texts{"a\nb\n  c"}, texts{"a\n b\n  c"}},
		{"flat", "  a\n\n     \n  b", exact, texts{"a\n b", " a\nb"}, nil},
		{"dots have no depth", "a\n  ...\nb", exact, texts{"a\nx\n b"}, nil},
		{"across dots", "a\n...\n b", exact, texts{"a\n   x\n b"}, texts{" a\nx\n b"}},
		{"a later line", "a\n b", ordered, texts{"a\nb\n b", " a\na\n b"}, texts{" a\n b\na"}},
		{"a later capture", "{{x:.}}:\n {{x}}", ordered, texts{"a:\nb:\na\n b"}, texts{"a:\nb:\na\nb"}},
		{"tabs and spaces", "a\n b\n  c", exact, texts{"a\n    b\n\tc"}, texts{"a\n\tb\n    c", "a\n\tb\n        c"}},
		{"a margin before tabs", "    a\n    \tb\n          c", exact, texts{"a\n\tb\n      c"}, nil},
		{"other whitespace", "a\n b", exact, texts{"a\n\u00a0b", "\ra\n b"}, texts{"a\n \rb"}},
		{"spelt indentation", "a\n b\n{{\\s*}}c\n{{\" \"}}d", exact, texts{"a\n b\n  c\n   d"}, texts{"a\nb\nc\n d"}},
		{"no order", "a\n b", unordered, texts{"a\nb"}, nil},
		{"parts", "a\n b", contains, texts{"a\nb"}, nil},
	} {
		for _, actual := range c.yes {
			if m := mustCheck(t, s, actual, c.want, c.options).Mismatch; m != nil {
				t.Errorf("%s: %q: %s", c.rule, actual, brief(m))
			}
		}
		for _, actual := range c.no {
			if m := mustCheck(t, s, actual, c.want, c.options).Mismatch; m == nil ||
				!strings.Contains(m.Message, "nested") {
				t.Errorf("%s: %q: %s", c.rule, actual, brief(m))
			}
		}
	}
}

func TestANestingMismatchShowsBothLinesWithTheirIndentation(t *testing.T) {
	for _, c := range []struct{ actual, want, report string }{
		{
			"a\nx\nb", "\n  a\n    b",
			"2: line 3 is nested differently: it is level with line 1, not deeper than it | 1 a | (1) | -  b | 3+b |",
		},
		{
			"a\nb\n b\n  c", "a\n b\nc",
			"2: line 4 is nested differently: it is deeper than line 3, not shallower than it | 3  b | -c | 4+  c |",
		},
		{
			"b\nc", " b\nc",
			"1: line 2 is nested differently: it is level with line 1, not shallower than it | -  b | 1+b | -c | 2+c |",
		},
	} {
		if got := brief(mustCheck(t, testScope(t), c.actual, c.want, ordered).Mismatch); !strings.HasPrefix(got,
			c.report) {
			t.Errorf("got  %s\nwant %s", got, c.report)
		}
	}
}

func TestNestingThatFailsLateInLongOutputGetsAVerdict(t *testing.T) {
	actual := strings.Repeat("a\n a\n  a\n", 10_000) + "  z\n"
	m := mustCheck(t, testScope(t), actual, strings.Repeat("a\n a\n", 10)+"z", ordered).Mismatch
	if m == nil || !strings.HasPrefix(m.Message, "line 30001 is nested") {
		t.Error(brief(m))
	}
}
