package match

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/internal/testkit/fuzztest"
)

func FuzzAnyPatternGetsAVerdictOrAPlacedError(f *testing.F) {
	var seeds [][2]string
	for _, seed := range []string{
		`{{\d{3}}}`, `{{a:.*}} {{a}}`, `{{"\xff"}}{{[]}]}}`, "{{{", `{{\Q}}`, `{{\p{`, "a\n...\n{{x:any}}\n{{x}}",
	} {
		seeds = append(seeds, [2]string{seed, "123 \xff\n\n a a"})
	}
	s := testScope(f)
	fuzztest.Pair(f, 400, seeds, func(t *testing.T, pattern, text string) {
		for _, o := range []Options{exact, strict, ordered, unordered, contains, absent} {
			_, err := s.Check(t.Context(), text, Expectation{Text: pattern}, o)
			var fault *PatternError
			if errors.As(err, &fault) && fault.Index >= 0 &&
				fault.Offset+fault.Length > len(strings.Split(pattern, "\n")[fault.Index]) {
				t.Errorf("%+v is outside its line", *fault)
			}
		}
		if p, err := s.Compile(pattern); err == nil {
			if _, _, _, ok := p.Find(text); !ok && p.ReplaceAll(text, "x") != text {
				t.Error("replaced what Find does not find")
			}
		}
		line, _, _ := strings.Cut(text, "\n")
		if m := mustCheck(t, s, line+"\n", "{{"+strconv.Quote(line)+"}}\n", strict).Mismatch; m != nil {
			t.Errorf("%q, quoted, %s", line, m.Message)
		}
	})
}

func FuzzARevisedExpectationHolds(f *testing.F) {
	s := testScope(f)
	fuzztest.Pair(f, 400, [][2]string{
		{"v1 {{id:number}} in {{duration}}\n...\nagain {{id}}", "v2 7 in soon\nx\nagain 7\n"},
		{"a\n\n{{WORK}}/b\n{{dot}}", "/tmp/w (1)/c\n...\n{{any}}\xff\r\n"},
		{"", " a\n\n"},
	}, func(t *testing.T, expected, actual string) {
		want := Expectation{Lines: strings.Split(expected, "\n"), IsList: true}
		revision, err := s.revise(t.Context(), actual, want, false, true)
		if err != nil {
			return
		}
		for _, edit := range slices.Backward(revision.Edits) {
			at, end := max(edit.At, 0), max(edit.At, 0)
			if edit.Replace && edit.At >= 0 {
				end++
			}
			want.Lines = slices.Replace(want.Lines, at, end, edit.Lines...)
		}
		indents, _ := s.reindent(t.Context(), actual, want, revision.Nest)
		for _, indent := range indents {
			want.Lines[indent.At] = indent.Text + trimLeft(want.Lines[indent.At])
		}
		// An error is no verdict, as when only "..." is left, and the caller refuses the revision.
		if outcome, _ := s.Check(t.Context(), actual, want, exact); outcome.Mismatch != nil {
			t.Errorf("against %q the output %s", want.Lines, outcome.Mismatch.Message)
		}
	})
}
