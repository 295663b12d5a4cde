package report

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

func diffOf(want, got string) []string {
	diff := event.Diff{{Op: event.Want, Text: want}, {Op: event.Got, Text: got, Line: 1}}
	f := event.Failure{Message: "m", Diff: diff}
	return strings.Split(strings.TrimSuffix(FormatFailure(f, TextOptions{}), "\n"), "\n")[1:]
}

func TestCaretsStandUnderTheDifference(t *testing.T) {
	for _, c := range []struct{ want, got, carets string }{
		{"0123456789 0123456789", "0123456789 0123456780", "                    ^"},
		{"合計 0123456789 01234", "合計 0123456789 x1234", "                ^"},
		{"0123456789 01234 円", "0123456789 01234 元", "                 ^^"},
		{"a\tb 0123456789 012", "a\tb 0123456789 x12", "                ^"},
		{`{{\d{2}}} of 30 files were copied`, "17 of 31 files were copied", "       ^"},
		{"{{WORK}}/a/long/path/to/1.txt", "{{WORK}}/a/long/path/to/2.txt", "                        ^"},
		{"it took {{number}} seconds in all", "it took many seconds in all", "        ^^^^"},
		{"the sum is 0.3 EUR ({{number}} items)", "the sum is 0.3004 EUR (4 items)", "              ^^^"},
		{"short 1", "short 2", ""},
	} {
		rows, carets := diffOf(c.want, c.got), ""
		if len(rows) > 2 {
			carets = rows[2][len("  got 1 + "):]
		}
		if carets != c.carets {
			t.Errorf("got\n%s\nwant the carets %q", strings.Join(rows, "\n"), c.carets)
		}
	}
}

func TestGuessingAtPatternsNeverChangesTheLinesShown(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"{{", "}}", "}", "{{x}}", "a", "bc", " a", "é", "語", "0123456789"}
	line := func() (text string) {
		for range random.IntN(8) {
			text += parts[random.IntN(len(parts))]
		}
		return text + "."
	}
	for range 5000 {
		want, got := line(), line()
		shown := strings.Join(diffOf(want, got), "\n") + "\n"
		if !strings.Contains(shown, "- "+want+"\n") || !strings.Contains(shown, "+ "+got+"\n") {
			t.Fatalf("%q against %q is shown as\n%s", want, got, shown)
		}
	}
}
