package literal

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/internal/match"
)

func testScope(t testing.TB) match.Scope {
	library, err := match.NewLibrary(nil)
	if err != nil {
		t.Fatal(err)
	}
	return match.Scope{Library: library, Dirs: map[string]string{"WORK": "/tmp/w"}}
}

func siteOf(literal string) Site {
	const before = "def f():\n    check(x, "
	source := before + literal + ")\n"
	return Site{source, len(before), len(before) + len(literal)}
}

func TestOnlyWhatDiffersIsRewritten(t *testing.T) {
	for _, c := range []struct {
		name, old, actual, want string
		strict                  bool
	}{
		{name: "one line", old: `'v1'`, actual: "v2\n", want: `'v2'`},
		{name: "quotes", old: `"a"`, actual: `say "hi"`, want: `'say "hi"'`},
		{name: "empty to one", old: `""`, actual: "  a\n", want: `"a"`},
		{name: "empty to many", old: `""`, actual: "a\n  b\n", want: "\"\"\"\n        a\n          b\n    \"\"\""},
		{name: "one to many", old: `r"{{\d}}"`, actual: "1\nb\n",
			want: "r\"\"\"\n        {{\\d}}\n        b\n    \"\"\""},
		{name: "to nothing", old: `"a"`, actual: "", want: `""`},
		{name: "escapes", old: `"v1\n{{number}}\n"`, actual: "v2\n3\nc", want: `"v2\n{{number}}\nc\n"`},
		{name: "a block", old: "'''\n  v1\n\n    took {{number}}ms\n  ...\n  end\n'''",
			actual: "v2\n took 7ms\nx\ny\nfin",
			want:   "'''\n  v2\n\n    took {{number}}ms\n  ...\n  fin\n'''"},
		{name: "nesting lost", old: "'''\n  a\n    {{word}}\n'''", actual: "a\nb", want: "'''\n  a\n  {{word}}\n'''"},
		{name: "nesting moved", old: `"a\n\tb\n...\n\tc"`, actual: " a\n   b\nx\n c", want: `"a\n  b\n...\nc"`},
		{name: "nesting kept", old: `["a", "  b"]`, actual: "a\n  c", want: `["a", "  c"]`},
		{name: "nesting from nothing", old: `[]`, actual: "a\n  b", want: `["a", "  b"]`},
		{name: "flat stays flat", old: `["a", "b"]`, actual: "a\n  c", want: `["a", "c"]`},
		{name: "words", old: `"v1 {{id:number}} in {{duration}}\nagain {{id}}"`, actual: "v2 7 in soon\nagain 7",
			want: `"v2 {{id:number}} in soon\nagain {{id}}"`},
		{name: "fields", old: `"v=1,t={{number}}"`, actual: "v=2,t=17", want: `"v=2,t={{number}}"`},
		{name: "more words", old: `"v1 took {{number}}ms"`, actual: "new v2 took 7ms here",
			want: `"new v2 took {{number}}ms here"`},
		{name: "directories", old: `"x"`, actual: "/tmp/w/a /tmp/w2", want: `"{{WORK}}/a /tmp/w2"`},
		{name: "syntax", old: `["x"]`, actual: "...\n{{any}}", want: `['{{"..."}}', '{{"{{"}}any}}']`},
		{name: "CRLF", old: "\"\"\"\r\n  a\r\n  \"\"\"", actual: "a\nb", want: "\"\"\"\r\n  a\r\n  b\r\n  \"\"\""},
		{name: "comments", old: "[\n  'a',  # first\n  'b',\n  'c'  # last\n]", actual: "z\nc\nd",
			want: "[\n  'z',  # first\n  'c',  # last\n  'd',\n]"},
		{name: "a final newline", old: `"{{word}}"`, actual: "a\n", want: `"{{word}}\n"`, strict: true},
		{name: "no final newline", old: "'''\n  a\n   b\n'''", actual: "a\n b\n\n  c",
			want: "'''\n  a\n   b\n\n    c'''", strict: true},
	} {
		got, err := Rewrite(t.Context(), siteOf(c.old), testScope(t), c.actual, c.strict)
		if err != nil || got.Text != c.want {
			t.Errorf("%s: got %q, %v\nwant %q", c.name, got.Text, err, c.want)
		}
	}
}

func TestAnExpectationIsNotRewrittenIntoOneThatCannotFail(t *testing.T) {
	if got, err := Rewrite(t.Context(), siteOf(`["...", "gone", "..."]`), testScope(t), "", false); err == nil {
		t.Errorf("got %q", got.Text)
	}
}

var starts = []string{
	`""`, `"a"`, `r"a"`, `'a\n\tb\n'`, `b"a"`, `""""""`, `"""a"""`, `r'''a'''`, "\"\"\"a\n  b\"\"\"",
	"\"\"\"\n\"\"\"", `"\n a\n"`,
	"\"\"\"\n    a\n\n      b\n    \"\"\"", "r\"\"\"\r\n\ta\r\n\tb\r\n\"\"\"", "'''\n  a\\\n  b\\n  c\n'''",
	`[]`, `["a", r'b']`, "[\n]", "[\n    \"a\",\n    \"\",\n    \"b\"\n]", "[\"a\", \"c\",\r\n \"b\"]",
}

// checkAnyOutput holds that the rewritten literal passes, and then fails for other output.
func checkAnyOutput(t *testing.T, old, actual string, strict bool) {
	t.Helper()
	scope := testScope(t)
	got, err := Rewrite(t.Context(), siteOf(old), scope, actual, strict)
	if err != nil {
		t.Fatalf("%q for %q, strict %v: %v", old, actual, strict, err)
	}
	want, _ := valueOf(got.Text)
	others := []string{actual + "z", "z" + actual, actual + "\nz"}
	if strict {
		others = append(others, actual+"\n", " "+actual)
	}
	for _, text := range append(others, actual) {
		outcome, err := scope.Check(t.Context(), text, want, match.Options{Strict: strict})
		if err != nil || (outcome.Mismatch == nil) != (text == actual) {
			t.Fatalf("%q, made for %q, is wrong about %q: %v", got.Text, actual, text, err)
		}
	}
}

func TestAnUpdateKeepsCheckingNesting(t *testing.T) {
	scope, random := testScope(t), rand.New(rand.NewPCG(5, 3))
	indents := []string{"", "", " ", "    ", "\t", "  \t", "\u00a0"}
	for range 3000 {
		old := []string{`["a", " b", "c"]`, `"a\n\tb"`, "r\"\"\"\n  a\n    b\n  c\n\"\"\"", `""`}[random.IntN(4)]
		actual, flat := "a\n b\n", "a\nb\n"
		for range random.IntN(5) {
			line := string("abc"[random.IntN(3)]) + "\n"
			actual, flat = actual+indents[random.IntN(len(indents))]+line, flat+line
		}
		checkAnyOutput(t, old, actual, false)
		got, _ := Rewrite(t.Context(), siteOf(old), scope, actual, false)
		want, _ := valueOf(got.Text)
		if outcome, _ := scope.Check(t.Context(), flat, want, match.Options{}); outcome.Mismatch == nil {
			t.Fatalf("%q, made for %q, lets %q pass", got.Text, actual, flat)
		}
	}
}

func TestAnyOutputCanBeSpeltInAnyLiteral(t *testing.T) {
	pieces := []string{
		"a", "b", "c", "\n", "\n", "\n", " ", "\t", "\r", "{", "}", "{{any}}", "...", `"`, `"""`, `'`, `'''`,
		`\`, "\x00", "\xff", "é", "\u00a0", "\uFEFF", "\uFFFD", "/tmp/w", "#", "%s",
	}
	random := rand.New(rand.NewPCG(4, 2))
	for range 20_000 {
		var actual strings.Builder
		for range random.IntN(9) {
			actual.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkAnyOutput(t, starts[random.IntN(len(starts))], actual.String(), random.IntN(2) == 0)
	}
}

func TestALiteralFollowedByMoreIsNoLiteral(t *testing.T) {
	for _, source := range []string{`"a" junk`, `["a"] junk`, `"a")`} {
		_, isText := Text(source)
		if _, hasValue := valueOf(source); isText || hasValue {
			t.Errorf("%s was taken for a literal", source)
		}
	}
}
