package clitest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

func checked(t testing.TB, assert, stdout, stderr string) *event.Failure {
	t.Helper()
	wanted := parseExpectations(assert, assertFile, map[string]string{"code": `[a-z]{3}`, "hash8": "mine"})
	err := check(t.Context(), wanted, &event.Command{Stdout: stdout, Stderr: stderr})
	failure, ok := errors.AsType[*event.Failure](err)
	if err != nil && !ok {
		t.Fatal(err)
	}
	return failure
}

func TestLinesMatchByTheRulesOfClitest(t *testing.T) {
	for _, row := range []struct {
		assert, output string
		passes         bool
	}{
		{"\ufeff# note\r\n\r\n  é \r\nb", "\té\r\nb", true},
		{"a b", "a  b", false},
		{"b", "abc", false},
		{"a.b\t {{number}}", "x a.b 12y", true},
		{"a.b {{number}}", "axb 12", false},
		{"n {{number}}", "n -1", false},
		{"{{hash64}}", strings.Repeat("A", 64), false},
		{"{{timestamp}}", "2020-01-02T03:04:05Z", false},
		{"{{hash8}} {{code}}", "mine abc", true},
		{"{{nope}}", "say {{nope}} twice", true},
		{"never {{x:a|b}}", "b", true},
		{"{{x:*}}", "anything", false},
		{"{{x:^$}}", "", true},
		{"{{x:^$}}\n{{x:^$}}", "", false},
		{"a\n{{x:^$}}", "a\n\n\n", false},
		{"a", strings.Repeat("\n", 40) + "a", true},
		{"a\nb", "a" + strings.Repeat("\n", 15) + "b", true},
		{"a\nb", "a" + strings.Repeat("\n", 16) + "b", false},
		{"\xff", "\xfe", false},
	} {
		if failure := checked(t, row.assert, row.output, ""); (failure == nil) != row.passes {
			t.Errorf("%q against %q: %v", row.assert, row.output, failure)
		}
	}
}

func TestTheCursorAgreesWithSlicingTheOutput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lines := func(n int, from ...string) (picked []string) {
		for range n {
			picked = append(picked, from[random.IntN(len(from))])
		}
		return picked
	}
	for range 2000 {
		wanted := lines(1+random.IntN(4), "a", "b")
		output := strings.Join(lines(random.IntN(60), "a", "b", "x", "x", "x", "x", "", "", "", ""), "\n")
		rest, passes := strings.Split(strings.TrimSpace(output), "\n"), true
		for _, want := range wanted {
			at := slices.Index(rest[:min(len(rest), 15)], want)
			rest, passes = rest[at+1:], passes && at >= 0
		}
		if failure := checked(t, strings.Join(wanted, "\n"), output, ""); (failure == nil) != passes {
			t.Fatalf("%q against %q: %v", wanted, output, failure)
		}
	}
}

func TestAMissSaysWhatIsEasyToOverlook(t *testing.T) {
	filler := strings.Repeat("x\n", 20)
	for _, row := range [][4]string{
		{"end", "\n" + filler + "end", "", "at line 22, outside the 15-line window"},
		{"total 12", filler + "total 13", "", "line 21, outside the window: total 13"},
		{"b\na", "a\nb\n", "", "earlier, at line 1; lines must come in the order"},
		{"e\no", "o\n", "e\n", "all of stdout comes before stderr"},
		{"a\na", "a\n", "", "the expectation before it has used"},
		{"ok", "\x1b[32mok\x1b[0m", "", "escape codes"},
		{"a b", "a   b", "", "inner whitespace"},
		{"Done", "done", "", "only in case"},
		{"saved", "file saved to disk", "", "only part of line 1"},
		{"out", "out", "err\n", "no final newline"},
		{"{{numbr}}", "1", "", "did you mean number?"},
		{`{{id:\d{3}}}`, "123", "", "cannot hold a }"},
		{`{{id:\d{3}x}}`, "123x", "", "cannot hold a }"},
	} {
		failure := checked(t, row[0], row[1], row[2])
		if failure == nil || !strings.Contains(fmt.Sprint(failure.Notes), row[3]) {
			t.Errorf("%q against %q: got %#v, want a note with %q", row[0], row[1], failure, row[3])
		}
	}
}

func TestAnInvalidRegexIsUnderlined(t *testing.T) {
	f := checked(t, "# c\n  é {{number}} {{x:(}} z", "", "")
	if f == nil || f.Kind != event.KindError || f.Pos.String() != "assert.txt:2:16" || f.Width != len("{{x:(}}") {
		t.Errorf("got %#v", f)
	}
}

func BenchmarkManyLines(b *testing.B) {
	var text strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&text, "line %d\n", i)
	}
	for b.Loop() {
		if failure := checked(b, text.String(), text.String(), ""); failure != nil {
			b.Fatal(failure)
		}
	}
}
