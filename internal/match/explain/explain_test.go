package explain

import (
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

func rowsOf(expected, actual []string) *Rows {
	return &Rows{
		Expected: func(i int) event.DiffLine { return event.DiffLine{Text: expected[i]} },
		Actual:   func(j int) event.DiffLine { return event.DiffLine{Text: actual[j], Line: j + 1} },
	}
}

func TestRewritingKeepsPatternsThatStillMatch(t *testing.T) {
	expected, actual := []string{"a*", "gone", "c?", "old"}, []string{"abc", "cd", "new", "more"}
	hunks := Align(len(expected), len(actual), func(i, j int) bool {
		ok, _ := path.Match(expected[i], actual[j])
		return ok
	})
	got := Rewrite(expected, hunks, func(j int) string { return actual[j] })
	if want := []string{"a*", "c?", "new", "more"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	want := event.Diff{
		{Op: event.Same, Text: "abc", Line: 1}, {Op: event.Want, Text: "gone"}, {Op: event.Same, Text: "cd", Line: 2},
		{Op: event.Want, Text: "old"}, {Op: event.Got, Text: "new", Line: 3}, {Op: event.Got, Text: "more", Line: 4},
	}
	if rows := rowsOf(expected, actual).Hunks(hunks, len(actual)); !slices.Equal(rows, want) {
		t.Errorf("got %v, want %v", rows, want)
	}
}

func TestHunksAndRowsAccountForEveryLine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 500 {
		size, kinds := 6, 2
		if round%25 == 0 {
			size, kinds = 5000, 1+round*4 // too long for the optimal alignment
		}
		lines := func() (lines []string) {
			for range random.IntN(size) {
				lines = append(lines, strconv.Itoa(random.IntN(kinds)))
			}
			return lines
		}
		expected, actual := lines(), lines()
		hunks := Align(len(expected), len(actual), func(i, j int) bool { return expected[i] == actual[j] })
		if (len(hunks) == 0) != slices.Equal(expected, actual) {
			t.Fatalf("round %d: %d hunks", round, len(hunks))
		}
		if !slices.Equal(Rewrite(expected, hunks, func(j int) string { return actual[j] }), actual) {
			t.Fatalf("round %d: rewriting does not give the actual lines", round)
		}
		uncounted := len(actual)
		for _, h := range hunks {
			uncounted += h.Wants.To - h.Wants.From
		}
		rows := rowsOf(expected, actual).Hunks(hunks, len(actual))
		for _, row := range rows {
			uncounted -= max(row.Count, 1)
		}
		if uncounted != 0 || len(rows) > 70 {
			t.Fatalf("round %d: %d rows leave %d lines uncounted", round, len(rows), uncounted)
		}
	}
}

func TestNearestFindsASimilarLineOrNone(t *testing.T) {
	lines := []string{"starting", "\x1b[1mWrote\x1b[0m 3 files", "X"}
	for text, want := range map[string]int{"wrote 4 files": 1, "x": 2, "unrelated": -1, "": -1} {
		if got := Nearest([]string{text}, false, Similar, slices.All(lines)); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestOnlyNamesTheOneDifference(t *testing.T) {
	const text = "a b"
	for line, want := range map[string]Difference{
		"\x1b[1ma b": EscapeCodes, "\ufeffa b": ByteOrderMark, "a b\r": LineEnd, "a  b": Whitespace,
		strings.ToUpper(text): Case, "a b c": ExtraText, "A  b": "",
	} {
		if got := Only(line, func(s string) bool { return s == text }, Literal(text, line)); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
