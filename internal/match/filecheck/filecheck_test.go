package filecheck

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

func check(t testing.TB, checks, input string, o Options) Outcome {
	t.Helper()
	file, err := Parse(checks, o)
	if err != nil {
		t.Fatalf("%q: %v", checks, err)
	}
	outcome, err := file.Check(t.Context(), input)
	if err != nil {
		t.Fatalf("%q: %v", checks, err)
	}
	return outcome
}

func TestDirectivesTellGoodInputFromBad(t *testing.T) {
	for _, c := range []struct {
		checks, good, bad, message string
		options                    Options
	}{
		{"CHECK: a  b\r\nCHECK: c", "a\tb c", "c a b", "no match in line 1", Options{}},
		{"CHECK: a\nCHECK-NEXT: b", "a\r\nb", "a\n\nb", "first match is in line 3", Options{}},
		{"CHECK: a\nCHECK-SAME: b", "ab", "a\rb", "not on the same line", Options{}},
		{"CHECK: a\nCHECK-EMPTY:", "a\n\nb", "a\n \nb", "CHECK-EMPTY: no match", Options{}},
		{"CHECK-NOT: x\nCHECK: a", "a x", "x a", "must not occur", Options{}},
		{"CHECK-DAG: a\nCHECK-DAG: a", "aa", "a", "overlaps", Options{}},
		{"CHECK-COUNT-3: a", "aaaa", "aa", "only 2 of 3", Options{}},
		{"CHECK-LABEL: f\nCHECK: x\nCHECK-LABEL: g", "f x g", "f g x", "up to the next LABEL", Options{}},
		{"CHECK{LITERAL}: [[a]]", "[[a]]", "a", "no match", Options{}},
		{"COM: CHECK: x\nXCHECK: x\nCHECK: a", "a", "x", "no match", Options{}},
		{"CHECK: {{a|ab}}\nCHECK-NOT: b", "ab", "abb", "must not occur", Options{}},
		{"CHECK: <{{..}}>", "<é>", "<éé>", "no match", Options{}},
		{"CHECK: [[A:.+]]=[[A]];", "ab=ab;", "ab=ac;", "no match", Options{}},
		{`CHECK: {{([ab])\1}}`, "abb", "aba", "no match", Options{}},
		{"CHECK: [[#%#.2x,N:]]\nCHECK: [[#mul(N,2)+1]]", "0x04 0x09", "0x04 0x9", "no match", Options{}},
		{"CHECK: [[#N:]]\nCHECK: [[#N-2]]", "2 0", "1 -1", "negative", Options{}},
		{"\nCHECK: [[@LINE+010]]", "12", "10", "no match", Options{}},
		{"CHECK: a", " a ", "ab", "no match", Options{MatchFullLines: true}},
		{"CHECK: a b", "a b", "a\tb", "no match", Options{StrictWhitespace: true}},
		{"CHECK: aé{{[b]}}", "AéB", "AÉB", "no match", Options{IgnoreCase: true}},
		{"CHECK-LABEL: f\nCHECK: [[#N:]]\nCHECK-LABEL: g\nCHECK: [[#N]]", "f 1 g 1", "f 1 g 2", "no match",
			Options{VarScope: true}},
		{"CHECK: a x", "a x", "a x x", "must not occur", Options{ImplicitNots: []string{"x"}}},
	} {
		if failures := check(t, c.checks, c.good, c.options).Failures; len(failures) > 0 {
			t.Errorf("%q fails on %q: %v", c.checks, c.good, failures[0])
		}
		if failures := check(t, c.checks, c.bad, c.options).Failures; len(failures) != 1 ||
			!strings.Contains(failures[0].Message, c.message) {
			t.Errorf("%q on %q gives %v, want %q", c.checks, c.bad, failures, c.message)
		}
	}
}

func TestEachGroupTakesTheMostThatLeavesAMatch(t *testing.T) {
	got := check(t, "CHECK: [[A:a|ab]][[B:b?c*]][[C:c]]", "abccc", Options{}).Captures
	if got["A"] != "ab" || got["B"] != "cc" || got["C"] != "c" {
		t.Errorf("captured %v", got)
	}
}

func TestAMistakeIsUnderlinedInTheLineAsWritten(t *testing.T) {
	for line, want := range map[string]string{
		"\t//  CHECK:  a   {{b(}} c": "{{b(}}",
		"CHECK_NEXT: a":              "CHECK_NEXT",
		"CHECK-COUNT-0: a":           "CHECK-COUNT-0",
		"CHECK-NEXT-NOT: a":          "CHECK-NEXT-NOT",
		"CHECK:":                     "CHECK:",
		"CHECK: [[#N:]]  [[#N]]":     "[[#N]]",
		"CHECK: é [[#2*3]]":          "[[#2*3]]",
		"CHECK: {{[[.space.]]}}":     "{{[[.space.]]}}",

		"CHECK: {{((a{255}){255}){255}b}}": "{{((a{255}){255}){255}b}}",
	} {
		_, err := Parse("CHECK: ok\r\n"+line+"\r\n", Options{})
		if p, ok := errors.AsType[*Problem](err); !ok || p.Line != 2 || line[p.Offset:][:p.Length] != want {
			t.Errorf("%q gives %#v, want it to point at %q", line, err, want)
		}
	}
}

func TestNearMissesAreNotedButOtherPrefixesAndCodeAreNot(t *testing.T) {
	for line, advice := range map[string]string{
		"// CHECK-NETX: a": "CHECK-NEXT?", "CHECKNEXT: a": "CHECK-NEXT?", "CHECK-next: a": "CHECK-NEXT?",
		"CHEKC: a":     "CHECK?",
		"check-not: a": "CHECK-NOT?", "CHECK-COUNT2: a": "CHECK-COUNT-2?", "CHECK-NEXT a": "colon",
		"CHECK : a": "colon", "CHECK{LIT}: a": "{LITERAL}",
		"CHECK-ARM: a": "", "CHECK2: a": "", "CHECK2-NEXT: a": "", "CHECK(x);": "", "check: a": "",
		"CHECK::f()": "", "COM: CHECK-NETX: a": "",
	} {
		file, err := Parse("CHECK: ok\n"+line, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(file.NearMisses); len(file.NearMisses) != min(1, len(advice)) ||
			!strings.Contains(got, advice) {
			t.Errorf("%q gives %s, want %q", line, got, advice)
		}
		if _, err := Parse("CHECK: ok\n"+line, Options{Pedantic: true}); advice != "" && err == nil {
			t.Errorf("%q is accepted by a pedantic parser", line)
		}
	}
}

func TestAFailureSetsThePatternAgainstTheNearestLine(t *testing.T) {
	input := "start\n" + strings.Repeat("noise\n", 50) + "total:\t2 file\nend\n"
	diff := check(t, "CHECK: start\nCHECK: total: {{[0-9]+}} files", input, Options{}).Failures[0].Diff
	if got, want := diff[len(diff)-2], (event.DiffLine{Op: event.Got, Text: "total:\t2 file", Line: 52}); got != want ||
		diff[0].Text != "start" || len(diff) > 12 {
		t.Errorf("the evidence is %v", diff)
	}
}

func TestRunawayBackReferencesGiveNoVerdict(t *testing.T) {
	file, err := Parse("CHECK-NOT: [[A:(a+)+]][[A]]{{b}}", Options{})
	if err != nil {
		t.Fatal(err)
	}
	_, err = file.Check(t.Context(), strings.Repeat("a", 60))
	if p, ok := errors.AsType[*Problem](err); !ok || p.Kind != event.KindLimit {
		t.Errorf("got %v, want a limit", err)
	}
}

func TestACheckEndsWithItsContext(t *testing.T) {
	file, err := Parse("CHECK-COUNT-2000000000: {{a*}}", Options{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := file.Check(ctx, "b"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkManyChecks(b *testing.B) {
	var checks, input strings.Builder
	for i := range 100_000 {
		took := "12"
		if i%10 == 0 {
			took = "{{[0-9]+}}"
		}
		fmt.Fprintf(&checks, "# CHECK: item %d took %sms\n", i, took)
		fmt.Fprintf(&input, "item %d took 12ms\n", i)
	}
	for b.Loop() {
		if failures := check(b, checks.String(), input.String(), Options{}).Failures; len(failures) > 0 {
			b.Fatal(failures[0])
		}
	}
}
