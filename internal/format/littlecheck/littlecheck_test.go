package littlecheck

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/match/pyre"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/testkit"
)

// runFile runs text as the file t.sh, as the littlecheck command does or else in the case's world.
func runFile(t testing.TB, text string, asCaller bool) (end event.CaseEnd, warnings []string) {
	t.Helper()
	dir := testkit.RealTempDir(t)
	o := Options{Path: filepath.Join(dir, "t.sh")}
	testkit.Must(t, os.WriteFile(o.Path, []byte(text), 0o600))
	if asCaller {
		o = Options{Path: "t.sh", CallerDir: dir}
	}
	host, err := world.NewHost(world.Settings{Root: dir, Report: func(e event.Event) {
		if notice, ok := e.(event.Notice); ok {
			warnings = append(warnings, notice.Text)
		}
	}})
	testkit.Must(t, err)
	defer func() { testkit.Must(t, host.Close()) }()
	w, err := host.New(t.Context(), event.Case{ID: "t.sh", File: "t.sh"})
	testkit.Must(t, err)
	end = w.End(Run(w, o)).CaseEnd
	return end, warnings
}

// summary is the first failure's place and headline, or else the verdict.
func summary(end event.CaseEnd) string {
	if len(end.Failures) > 0 {
		return end.Failures[0].Error()
	}
	return string(end.Verdict)
}

func TestFilesGetTheirVerdicts(t *testing.T) {
	const sh = "# RUN: sh %s\n"
	for name, c := range map[string]struct{ text, want string }{
		"outer space and blank lines": {sh + "printf ' a \\r\\n\\n\\302\\240\\nb'\n# CHECK:  a\n#CHECK:\tb\n",
			"pass"},
		"space that ends a check": {sh + "echo a\n# CHECK: a \n", "t.sh:3:10: stdout line 1 does not match"},
		"an empty check": {sh + "echo a; echo b\n# CHECK: a\n# CHECK: \n# CHECK: b\n",
			"t.sh:4: stdout lacks an expected line before line 2"},
		"the last check of a line":   {sh + "echo b # CHECK: a # CHECK: b\n", "pass"},
		"the first if it starts it":  {sh + "echo 'a # CHE''CK: b'\n# CHECK: a # CHECK: b\n", "pass"},
		"commented out":              {sh + "## CHECK: a\n# # CHECK: b\n", "pass"},
		"BOM and CR":                 {"\ufeff#!/bin/echo\r\n# REQUIRES: true\r# CHECK: t.sh\r\n", "pass"},
		"a shebang with an argument": {"#!/usr/bin/env sh\necho a # CHECK: a\n", "pass"},
		"pinned indentation": {sh + "echo '   a' # CHECK: {{^}}  a\n",
			"t.sh:2:22: stdout line 1 does not match"},
		"a pattern at the end":           {sh + "echo a # CHECK: a\n# CHECK: {{.*}}\n", "pass"},
		"but only one":                   {sh + "# CHECK: {{.*}}\n# CHECK: {{.*}}\n", "t.sh:3:10: stdout is empty"},
		"groups are numbered throughout": {sh + "echo a ba # CHECK: {{(a)}} {{(b)\\1}}\n", "pass"},
		"a name given twice": {sh + "# CHECK: {{(?P<n>a)}}{{(?P<n>b)}}\n",
			"t.sh:2:10: the regular expressions are not valid together"},
		"a pattern that escapes": {sh + "# CHECK: {{a)|(b}}\n", "t.sh:2:10: {{a)|(b}} is not a valid"},
		"invalid output":         {sh + "printf '\\342\\202a' # CHECK: \\xe2\\x82a\n", "pass"},
		"an invalid file":        {sh + "# \xff\n", "t.sh:2: the line is not valid UTF-8"},
		"an empty file":          {"", "t.sh: the file has no RUN line"},
		"other comments":         {"// RUN: true\n", "t.sh: the file has no RUN line"},
		"an open quote":          {"# RUN: true # don't\n", "t.sh:1:8: the command has a ' that is not closed"},
		"a second RUN": {"# RUN: echo a\n# RUN: echo a; echo b\n# CHECK: a\n",
			"t.sh:3:10: stdout has an unexpected line 2, after the last CHECK"},
		"stderr": {sh + "echo a >&2\n",
			"t.sh:1:8: stderr has output, and the file has no CHECKERR line"},
		"a missing program": {"# RUN: A=1 no-such-program 2>/dev/null\n",
			"t.sh:1:8: cannot run the command"},
		"a file that is no program": {"# RUN: ./%s 2>/dev/null\n", "t.sh:1:8: cannot run the command"},
		"a script's own 127":        {sh + "exit 127\n", "pass"},
		"a script's own 139":        {sh + "exit 139\n", "pass"},
		"a signal that is no crash": {"# RUN: kill -TERM $$\n", "pass"},
		"a crash": {"# RUN: ulimit -c 0; kill -ABRT $$\n",
			"t.sh:1:8: the command crashed with SIGABRT"},
		"a crash under the shell": {"# RUN: sh %s; exit\nulimit -c 0; kill -SEGV $$\n# CHECKERR: {{.*}}\n",
			"t.sh:1:8: the command crashed with SIGSEGV"},
		"a silenced crash": {"# RUN: sh %s 2>/dev/null\nulimit -c 0; kill -BUS $$\n",
			"t.sh:1:8: the command crashed with SIGBUS"},
		"an unmet requirement": {"# RUN: echo a\n# REQUIRES: test ! -f %s\n", "skip"},
		"endless backtracking": {"# RUN: echo " + strings.Repeat("a", 80) + "cb\n# CHECK: {{(a|aa)+\\1b}}\n",
			"t.sh:2:10: cannot tell whether stdout line 1 matches"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if end, _ := runFile(t, c.text, true); !strings.HasPrefix(summary(end), c.want) {
				t.Errorf("got %q, want %q", summary(end), c.want)
			}
		})
	}
}

func TestOtherCommentsCountInAWorldIfTheRunLineUsesThem(t *testing.T) {
	for _, text := range []string{
		"// RUN: echo a\nf() // CHECK: a\n-- CHECK: b\n",
		"-- RUN: echo a; echo b\n-- CHECK: a\n# CHECK: b\n-- -- CHECK: c\n",
		"; RUN: echo a\n; CHECK: a\n;; CHECK: b\n",
		";; RUN: echo a\n;; CHECK: a\n",
		"// RUN: echo b\n# RUN: echo a\n# CHECK: a\n// CHECK: b\n",
	} {
		if end, _ := runFile(t, text, false); end.Verdict != event.Pass {
			t.Errorf("%q: %s", text, summary(end))
		}
	}
}

func TestNearMissesFailOrAreWarnedOfAndProseIsLeftAlone(t *testing.T) {
	for comment, want := range map[string]string{
		"CHEKC: a\n": "did you mean CHECK:?", "CHECK_ERR: a\n": "did you mean CHECKERR:?",
		"check: a\n":   "did you mean CHECK:?",
		"REQUIRE: a\n": "did you mean REQUIRES:?", "CHECK-NEXT: a\n": "not a directive", "CHECK:a\n": "no space",
		"CHECK a\n": "no colon", "CHECK: a": "final newline", "CHECK-NOT a\n": "not a directive",
		"CHECK_EQ(a, b)\n": "", "CHECK-IN first\n": "",
		"HACK: a\n": "", "BUG: a\n": "", "Run: a\n": "", "Check that\n": "", "CHECKSUM: a\n": "",
		"CHECK:\n": "", "# CHECK: a\n": "",
	} {
		end, warnings := runFile(t, "# RUN: true\n# "+comment, true)
		if got := strings.Join(warnings, ""); end.Verdict != event.Pass || (got == "") != (want == "") ||
			!strings.Contains(got, want) {
			t.Errorf("%q: %s, with %q; want %q", comment, summary(end), got, want)
		}
		end, _ = runFile(t, "# RUN: true\n# "+comment, false)
		if (end.Verdict == event.Pass) != (want == "") || !strings.Contains(summary(end), want) {
			t.Errorf("%q in a plain run: %s; want %q", comment, summary(end), want)
		}
	}
}

func TestSubstitutionsAreQuotedWordsAndTheLongestKeyWins(t *testing.T) {
	values := map[string]string{"%": "%", "s": "a b", "fish": "/f", "fish_helper": "it's"}
	for command, want := range map[string]string{
		"%fish %s": "/f 'a b'", "%fish_helper": `'it'"'"'s'`, "%fish_indent.x": "/f_indent.x",
		"%sx": "'a bx'", "%other": "other", "5%% %%s % %": "5% %s % %",
	} {
		if got := substitute(command, values); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

// definition is the one regular expression that a check stands for.
func definition(text string) string {
	source := `^\s*`
	for {
		literal, rest, _ := strings.Cut(text, "{{")
		inner, rest, closed := strings.Cut(rest, "}}")
		if !closed {
			return source + regexp.QuoteMeta(text) + `\s*\n?$\n?`
		}
		source, text = source+regexp.QuoteMeta(literal)+"(?:"+inner+")", rest
	}
}

func TestMatchingByPartsAgreesWithOneExpression(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	random := func(most int, parts ...string) (text string) {
		for range r.IntN(most + 1) {
			text += parts[r.IntN(len(parts))]
		}
		return text
	}
	var m matcher
	for range 1500 {
		text := trimStart(random(5, "a", "a", "b", " ", "{{", "{{.*}}", "{{a|b}}", `{{\s}}`, "{{}}", "{{^}}", "{{$}}",
			`{{\b}}`, "{{(?!a)}}", "{{(?<=b)}}", "{{a*+}}", "{{(.)}}", `{{(a)\1}}`))
		p, err := m.pattern(text)
		if err != nil {
			continue // a stray {{ took in the next expression
		}
		defined, err := pyre.Parse(definition(text))
		testkit.Must(t, err)
		for i := range 20 {
			line := random(5, "a", "a", "b", " ") + "\n"
			if i == 0 {
				line = strings.Repeat("a", 2*maxTries) + line
			}
			want, err := defined.FullMatch(line)
			testkit.Must(t, err)
			if got := m.matches(&directive{text: text, pattern: p}, line); got != want {
				t.Fatalf("%q on %q: got %v", text, line, got)
			}
		}
	}
}

func compare(t testing.TB, checks []string, output string) *event.Failure {
	t.Helper()
	c := &comparison{matcher: &matcher{}, ctx: t.Context(), output: output + "\n"}
	for i, text := range checks {
		p, err := c.pattern(text)
		testkit.Must(t, err)
		c.checks = append(c.checks, directive{text, text, i + 1, p})
	}
	if at := c.advance(place{}); at != c.end() {
		return c.explain(&file{}, kindCheck, "stdout", directive{}, at)
	}
	return nil
}

func TestTheDiffTakesPatternsIntoAccount(t *testing.T) {
	for _, c := range []struct{ checks, output, want string }{
		{`{{\d}} {{\d}} {{\d}}`, "1\nx\n3\n", `1:1 -{{\d}} +2:x 3:3`},
		{`a {{\d}} b`, "x\n  a\n\n1\nb", `+1:x 2:  a 3: 4:1 5:b`},
		{`a b {{c|d}}`, "a\nd\n", `1:a -b 2:d`},
		{`a b`, "x\n\ny\n", `-a -b +1:x +3:y`},
		{`a b`, "a", `1:a -b`},
	} {
		var rows []string
		for _, l := range compare(t, strings.Fields(c.checks), c.output).Diff {
			rows = append(rows, cmp.Or(map[event.Op]string{event.Want: "-",
				event.Got: fmt.Sprintf("+%d:", l.Line)}[l.Op], fmt.Sprint(l.Line, ":"))+l.Text)
		}
		if got := strings.Join(rows, " "); got != c.want {
			t.Errorf("%s on %q: got %s, want %s", c.checks, c.output, got, c.want)
		}
	}
}

func numbered(n int) (checks, lines []string) {
	for i := range n {
		checks, lines = append(checks, fmt.Sprintf(`line %d took {{\d+}} ms`, i)), append(lines,
			fmt.Sprintf("line %d took 7 ms\n", i))
	}
	return checks, lines
}

func TestALongGapIsOneDifference(t *testing.T) {
	checks, lines := numbered(3000)
	failure := compare(t, checks, strings.Join(lines[:500], "")+strings.Join(lines[2500:], ""))
	differing := 0
	for _, l := range failure.Diff {
		if differing += l.Differing; l.Op == event.Want || l.Op == event.Got {
			differing++
		}
	}
	if failure.Pos.Line != 501 || differing != 2000 || len(failure.Diff) > 70 {
		t.Errorf("line %d, %d differences in %d rows", failure.Pos.Line, differing, len(failure.Diff))
	}
}

func BenchmarkManyChecks(b *testing.B) {
	checks, lines := numbered(100_000)
	output := strings.Join(lines, "")
	for name, output := range map[string]string{
		"passing": output, "failing": strings.ReplaceAll(output, "1 took", "1 was"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_ = compare(b, checks, output)
			}
		})
	}
}
