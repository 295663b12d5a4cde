package match

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
)

var (
	exact     = Options{}
	strict    = Options{Strict: true}
	ordered   = Options{Mode: Ordered}
	unordered = Options{Mode: Unordered}
	contains  = Options{Mode: Contains}
	absent    = Options{Mode: Absent}
)

func testScope(t testing.TB) Scope {
	t.Helper()
	library, err := NewLibrary(map[string]string{"ticket": `([A-Z]+)-\d+|none`})
	if err != nil {
		t.Fatal(err)
	}
	return Scope{
		Library: library,
		Dirs:    map[string]string{"WORK": "/tmp/w (1)"},
		Vars:    map[string]string{"dot": "a.c", "nothing": "", "echoed": "hi\n", "two": "a\nb"},
	}
}

func mustCheck(t testing.TB, s Scope, actual, want string, o Options) Outcome {
	t.Helper()
	outcome, err := s.Check(t.Context(), actual, Expectation{Text: want}, o)
	if err != nil {
		t.Fatalf("%.200q against %.200q, %+v: %v", want, actual, o, err)
	}
	return outcome
}

func TestEachRuleAcceptsAndRejectsWhatItShould(t *testing.T) {
	type texts = []string
	s := testScope(t)
	for _, c := range []struct {
		rule, want string
		options    Options
		yes, no    texts
	}{
		{"text is literal", "a.c", exact, texts{"a.c", "\n  a.c \r\n\n"}, texts{"abc", "a.cd", "", "a.c\na.c"}},
		{"nothing expected", "", exact, texts{"", " \n"}, texts{"a"}},
		{"repeat count", `{{\d{3}}}`, exact, texts{"123"}, texts{"12", "123}"}},
		{"braces round a hole", `{{{number}}} {"a":{{\d}}}`, exact, texts{`{1} {"a":2}`}, texts{`1 {"a":2}`}},
		{"braces in a class", `{{[}}[:digit:]]+}}{{\p{Greek}}}{{\}}}`, exact, texts{"}1α}"}, texts{"aα}"}},
		{"alternatives are confined", "a{{b|c}}d{{e|f}}", exact, texts{"abde", "acdf"}, texts{"ab", "f"}},
		{"flags are confined", "{{(?i)a}}b{{c+}}", contains, texts{"Abc"}, texts{"ABc", "AbC"}},
		{"an open quote is confined", `{{\Qa.}}b{{c+}}`, exact, texts{"a.bc"}, texts{"axbc"}},
		{"assertions see the whole line", `a{{\b.*}}`, exact, texts{"a b", "a"}, texts{"ab"}},
		{"a later split", `{{.+}}-{{\d}}`, exact, texts{"a-b-1"}, texts{"a-b-c"}},
		{"prefix and suffix do not overlap", `ab{{.*}}ba`, exact, texts{"abba"}, texts{"aba"}},
		{"space after the colon", `{{error: .*}}`, exact, texts{"error: x"}, texts{" x"}},
		{"vars and directories are text", "{{dot}} {{WORK}}/x", exact, texts{"a.c /tmp/w (1)/x"},
			texts{"abc /tmp/w (1)/x"}},
		{"values are trimmed at the edges", "{{nothing}} say {{echoed}}", exact, texts{"say hi"}, texts{"say"}},
		{"an empty hole at the edge", "name: {{.*}}", exact, texts{"name: ", "name: x"}, texts{"name:x"}},
		{"an empty hole at the edge of a part", "name: {{.*}}", contains, texts{"my name: "}, texts{"name:x"}},
		{"trimmed whitespace fills no hole", "name:{{any}}", exact, texts{"name:x"}, texts{"name: \r\n"}},
		{"quoted syntax", `{{"{{"}}any}}` + "\n" + `{{"..."}}`, exact, texts{"{{any}}\n..."}, texts{"{{any}}\nx"}},
		{"quoted braces", `{{"}}"}}`, exact, texts{"}}"}, texts{`"`}},
		{"a regexp may start with a quote", `{{"[^"]*"}}`, exact, texts{`"a"`}, texts{"a"}},
		{"invalid bytes", `{{"\xff"}}`, exact, texts{"\xff"}, texts{"\xfe", "\uFFFD"}},
		{"invalid bytes between holes", `{{a:any}}{{"\xff"}}{{any}}`, exact, texts{"a\xfeb\xffc"},
			texts{"a\xfeb", "\xffa\xfeb"}},
		{"invalid bytes in a part", `{{\d}}{{"\xff"}}`, contains, texts{"a1\xffb"}, texts{"\xff1\xfe"}},
		{"the replacement character", `{{\d}}{{"\ufffd"}}`, contains, texts{"1\uFFFD"}, texts{"\uFFFD1\xff"}},
		{"quoted edge whitespace", `{{"  "}}a{{"\r"}}`, exact, texts{"  a\r\n", "   a\r"},
			texts{"a\r", "  a", "\n a\r"}},
		{"quoted whitespace in a part", `{{" ok "}}`, contains, texts{"a ok b", " ok "}, texts{"look"}},
		{"quoted whitespace is found in all of the line", `{{"\r"}}`, absent, texts{"a \n"}, texts{"a \r\n"}},
		{"quoted whitespace unordered", "a\n" + `{{" a"}}`, unordered, texts{" a\na", "a\n a"}, texts{"a\na"}},
		{"reuse on one line", `{{a:\w+}}={{a}}`, exact, texts{"xy=xy"}, texts{"xy=x", "x=y"}},
		{"reuse backtracks on one line", `{{a:.+}}{{a}}`, exact, texts{"abab", "\xff\xff"}, texts{"aba", "\xff\xfe"}},
		{"reuse within a part", `{{a:\b\w+}} {{a}}{{\b}}`, contains, texts{"in the the end"}, texts{"in the theme"}},
		{"captured twice on one line", `{{a:\w+}} {{a:\d+}}`, exact, texts{"1 1"}, texts{"1 2", "a a"}},
		{"captured twice on two lines", "{{a:word}}\n{{a:number}}", exact, texts{"1\n1"}, texts{"1\n2", "a\na"}},
		{"a capture hides a pattern", "{{word:word}} {{b:word}}\n{{word}}", exact, texts{"a b\na"}, texts{"a b\nb"}},
		{"dots backtrack", "...\na\nb\n...\nc", exact, texts{"a\na\nb\nc\nc", "a\nb\nc"},
			texts{"a\nb\nc\nd", "a\nx\nb\nc"}},
		{"dots rebind", "...\nopen {{f:word}}\n...\nshut {{f}}", exact, texts{"open a\nopen b\nshut b"},
			texts{"open a\nshut b"}},
		{"ordered rebinds", "open {{f:word}}\nshut {{f}}", ordered, texts{"open a\nopen b\nshut b\nx"},
			texts{"shut a\nopen a"}},
		{"windows backtrack", "a\nb\nc", Options{Mode: Ordered, Window: 2},
			texts{"x\nx\nx\na\nb\nb\nx\nc", "a\n\n\n\nb\nc"}, texts{"a\nb\nx\nx\nc"}},
		{"dots lift the window", "a\n...\nb", Options{Mode: Ordered, Window: 1}, texts{"a\nx\nx\nb"}, texts{"b\na"}},
		{"unordered is a matching", "{{[ab]}}\n{{[bc]}}\n{{[a]}}", unordered, texts{"a\nb\nc"},
			texts{"a\nc\nc", "a\nb\nc\nc"}},
		{"unordered allows extras after dots", "a\na\n...", unordered, texts{"a\nb\na"}, texts{"a\nb"}},
		{"unordered rebinds", "+{{a:word}}\n+{{word}}\n-{{a}}", unordered, texts{"-y\n+x\n+y"}, texts{"-z\n+x\n+y"}},
		{"contains rebinds", "id={{a:number}}\n<{{a}}>", contains, texts{"<2>\nid=1 id=2"}, texts{"<1>\nid=12"}},
		{"absent", "panic\n{{warn\\w+}}", absent, texts{"", "warn"}, texts{"a panic!", "ok\nwarning"}},
		{"strict", "\n    a\n\n      b \n  ", strict, texts{"a\n\n  b \n"}, texts{
			"a\n\n  b ", "a\n  b \n", "a\n\n  b \n\n", "a\r\n\n  b \n",
		}},
		{"strict without a final newline", "a", strict, texts{"a"}, texts{"a\n"}},
		{"strict and empty", "", strict, texts{""}, texts{"\n"}},
		{"strict dots", "a\n...\n", strict, texts{"a\n", "a\n\nb"}, texts{"a"}},
		{"strict unordered", "a\nb\n", Options{Mode: Unordered, Strict: true}, texts{"b\na\n"},
			texts{"b\na", "b \na\n"}},
		{"strict ordered", "a\n", Options{Mode: Ordered, Strict: true}, texts{"x\na\nx"}, texts{"a", " a\n"}},
	} {
		t.Run(c.rule, func(t *testing.T) {
			for _, actual := range c.yes {
				if m := mustCheck(t, s, actual, c.want, c.options).Mismatch; m != nil {
					t.Errorf("%q %s", actual, m.Message)
				}
			}
			for _, actual := range c.no {
				if mustCheck(t, s, actual, c.want, c.options).Mismatch == nil {
					t.Errorf("%q matches", actual)
				}
			}
		})
	}
}

func TestNamedPatternsMatchWhatTheirNamesSay(t *testing.T) {
	s := testScope(t)
	for name, samples := range map[string][2]string{
		"any":          {"x|a b", ""},
		"number":       {"0|-12", "1.5|a"},
		"float":        {"1.5|3|-2e-3|.5", "1.|e"},
		"word":         {"a_1|café", "a b|a-b"},
		"hex":          {"fF0|0x1f", "g|0x"},
		"hash8":        {"0123abcd", "0123abc|0123abcde"},
		"hash64":       {strings.Repeat("a", 64), strings.Repeat("a", 63)},
		"uuid":         {"123e4567-e89b-12d3-a456-426614174000", "123e4567-e89b-12d3-a456"},
		"path":         {"/|/a/b|../a|a.txt", "a b/c|word"},
		"url":          {"https://example.com/a?b=c#d|file:///a", "example.com"},
		"duration":     {"12ms|1m30.5s|3µs|0s", "12|ms"},
		"date":         {"2024-02-29", "2024-13-01"},
		"timestamp":    {"2024-02-29T10:00:00Z|2024-02-29T10:00:00.123+01:00", "2024-02-29T10:00:00"},
		"timestamp_ms": {"1700000000000", "1700000000"},
		"semver":       {"1.2.3|v1.2.3-rc.1+b5", "1.2"},
		"ticket":       {"AB-1|none", "ab-1"},
	} {
		for kind, list := range samples {
			for sample := range strings.SplitSeq(list, "|") {
				if got := mustCheck(t, s, "<"+sample+">", "<{{"+name+"}}>", exact).Mismatch == nil; got != (kind == 0) {
					t.Errorf("%s against %q: %v", name, sample, got)
				}
			}
		}
	}
}

func TestCapturesAreNotDisturbedByGroups(t *testing.T) {
	want := map[string]string{"a": "xy", "b": "AB-1", "c": "a.c", "d": "xy", "e": ""}
	for _, o := range []Options{exact, ordered, unordered, contains} {
		got := mustCheck(t, testScope(t), "q xy AB-1 a.c\n=xy\nend:",
			"{{(q)}} {{a:(?P<b>x)(y)}} {{b:ticket}} {{c:dot}}\n={{d:a}}\nend: {{e:.*}}", o)
		if !maps.Equal(got.Captures, want) || got.Lines != 3 {
			t.Errorf("%+v: %+v", o, got)
		}
	}
}

func TestAStrictListEndsEachLineInANewline(t *testing.T) {
	for actual, want := range map[string]bool{" a\n\n": true, " a\n": false, "a\n\n": false} {
		got, err := testScope(t).Check(t.Context(), actual, Expectation{Lines: []string{" a", ""}, IsList: true},
			strict)
		if err != nil || (got.Mismatch == nil) != want {
			t.Errorf("%q: %+v, %v", actual, got, err)
		}
	}
}

func TestAFaultyExpectationIsPointedAt(t *testing.T) {
	for _, c := range []struct {
		want          string
		options       Options
		place, reason string
	}{
		{"\n  a\n\n  é {{nubmer}} b\n", exact, "{{nubmer}}", "did you mean number?"},
		{"\n  a\n\n   é {{id:uuidd}} b\n", strict, "{{id:uuidd}}", "did you mean uuid?"},
		{"{{later}}\n{{later:.}}", exact, "{{later}}", "unknown pattern"},
		{"a {{(b}} c", exact, "{{(b}}", "missing closing )"},
		{"{{a)(b}}", exact, "{{a)(b}}", "unexpected )"},
		{"{{[a}} c", exact, "{{[a}}", "missing closing ]"},
		{"{{(?!a)}}", exact, "{{(?!a)}}", "lookahead"},
		{"a {{b", exact, "{{b", "not closed"},
		{"{{}}", exact, "{{}}", "empty"},
		{"{{a:}}", exact, "{{a:}}", "no pattern"},
		{"{{ uuid }}", absent, "{{ uuid }}", "write {{uuid}}"},
		{"\n ...\n ...", exact, "...", "cannot fail"},
		{"a\n...", contains, "...", "no meaning"},
		{"...\na", absent, "...", "no meaning"},
		{"{{a:.}}\nb{{a}}", absent, "b{{a}}", "no value"},
		{"{{nothing}}", contains, "{{nothing}}", "empty text"},
		{"{{two}}", absent, "{{two}}", "newline"},
		{`{{""}}`, exact, `{{""}}`, "blank"},
		{" \n", ordered, "", "checks nothing"},
		{"\n\n", Options{Mode: Absent, Strict: true}, "", "checks nothing"},
	} {
		_, err := testScope(t).Check(t.Context(), "x", Expectation{Text: c.want}, c.options)
		var fault *PatternError
		if !errors.As(err, &fault) {
			t.Errorf("%q: %v", c.want, err)
			continue
		}
		place := ""
		if fault.Index >= 0 {
			place = strings.Split(c.want, "\n")[fault.Index][fault.Offset:][:fault.Length]
		}
		if place != c.place || !strings.Contains(fault.Message, c.reason) {
			t.Errorf("%q: at %q: %v", c.want, place, err)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for reason, o := range map[string]Options{
		"did you mean ordered?": {Mode: "orderd"},
		`needs mode "ordered"`:  {Window: 2},
		"at least 1":            {Mode: Ordered, Window: -1},
	} {
		if _, err := testScope(t).Check(t.Context(), "a", Expectation{Text: "a"}, o); err == nil ||
			!strings.Contains(err.Error(), reason) {
			t.Errorf("%+v: %v", o, err)
		}
	}
}

func TestASearchThatIsStoppedGivesNoVerdict(t *testing.T) {
	actual := numbered(30, "+%d") + "end"
	want := Expectation{
		Text: numbered(12, "+{{v%d:number}}") + "end" + strings.ReplaceAll(numbered(12, "{{v%d}}"), "\n", ""),
	}
	for _, o := range []Options{ordered, contains} {
		m, err := testScope(t).newMatcher(t.Context(), actual, want, o)
		if err != nil {
			t.Fatal(err)
		}
		m.limit = 1_000_000
		var limit *LimitError
		if _, err := m.check(); !errors.As(err, &limit) || !strings.Contains(err.Error(), "1000000 steps") {
			t.Errorf("%+v: %v", o, err)
		}

		ctx, cancel := context.WithCancel(t.Context())
		m, _ = testScope(t).newMatcher(ctx, actual, want, o)
		cancel()
		if _, err := m.check(); !errors.Is(err, context.Canceled) {
			t.Errorf("%+v: %v", o, err)
		}
	}
}

// numbered returns n lines of a format that takes the numbers from 1.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i+1)
	}
	return text.String()
}
