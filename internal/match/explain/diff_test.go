package explain

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/starcheck/starcheck/event"
)

// show writes a diff on one line: "-want", "+3:got", "3:same", "[count/differing]", and "$" for no newline.
func show(d event.Diff) string {
	var parts []string
	for _, l := range d {
		s := map[event.Op]string{
			event.Same:   fmt.Sprintf("%d:%s", l.Line, l.Text),
			event.Want:   "-" + l.Text,
			event.Got:    fmt.Sprintf("+%d:%s", l.Line, l.Text),
			event.Elided: fmt.Sprintf("[%d/%d]", l.Count, l.Differing),
		}[l.Op]
		if l.NoNewline {
			s += "$"
		}
		parts = append(parts, s)
	}
	return strings.Join(parts, " ")
}

func seq(from, to int) string {
	var b []byte
	for i, step := from, min(1, max(-1, to-from)); ; i += step {
		b = append(strconv.AppendInt(b, int64(i), 10), '\n')
		if i == to {
			return string(b)
		}
	}
}

func tally(d event.Diff) (same, differing int) {
	for _, l := range d {
		switch l.Op {
		case event.Same:
			same++
		case event.Elided:
			same, differing = same+l.Count-l.Differing, differing+l.Differing
		default:
			differing++
		}
	}
	return same, differing
}

func TestEveryByteCountsAndHardToSeeDifferencesAreNamed(t *testing.T) {
	for _, c := range []struct {
		want, got, diff, only string
		line                  int
	}{
		{"a\n", "a\n", "", "", 0},
		{"a\n", "a", "-a +1:a$", "the final newline", 1},
		{"a", "a\r\n", "-a$ +1:a\r", "the final newline", 1},
		{"a\n", "a\n\n", "1:a +2:", "blank lines at the end", 2},
		{"a\n", "a \n", "-a +1:a ", "trailing whitespace", 1},
		{"a\n", " a\n", "-a +1: a", "indentation", 1},
		{"a \n", " a\n", "-a  +1: a", "whitespace at the ends of lines", 1},
		{"a\nb\n", "a\r\nb\r\n", "-a -b +1:a\r +2:b\r", "line ends (CRLF against LF)", 1},
		{"\ufeffa\n", "a\n", "-\ufeffa +1:a", "a byte order mark", 1},
		{"\xff", "\xfe", "-\xff +1:\xfe", "", 1},
		{"a", "a\nb", "-a$ +1:a +2:b$", "", 1},
		{"", "a\n", "+1:a", "", 1},
		{"a\nb\n", "a\n", "1:a -b", "", 2},
		{"a\nb\nc", "a\nxb\nc", "1:a -b +2:xb 3:c", "", 2},
		{seq(1, 20), seq(1, 9) + seq(11, 20), "[6/0] 7:7 8:8 9:9 -10 10:11 11:12 12:13 [7/0]", "", 10},
		{seq(1, 9), "x\n" + seq(2, 8) + "y\n", "-1 +1:x 2:2 3:3 4:4 5:5 6:6 7:7 8:8 -9 +9:y", "", 1},
	} {
		r := Lines(c.want, c.got)
		if show(r.Diff) != c.diff || r.Only != c.only || r.Line != c.line {
			t.Errorf("Lines(%q, %q) = %q, only %q, line %d; want %q, %q, %d", c.want, c.got, show(r.Diff), r.Only,
				r.Line, c.diff, c.only, c.line)
		}
	}
}

func TestAReversedTextShowsTheStartOfBothSides(t *testing.T) {
	d := Lines(seq(1, 200000), seq(200000, 1)).Diff
	if s := show(d); len(d) > maxLines || !strings.HasPrefix(s, "-1 -2 ") ||
		!strings.Contains(s, "] +1:200000 +2:199999 ") {
		t.Errorf("got %s", s)
	}
}

func TestLongTextsRealignAfterAChange(t *testing.T) {
	for name, c := range map[string]struct {
		got       string
		differing int
	}{
		"at both ends":     {"x\n" + seq(2, 49999) + "y\n", 4},
		"a long insertion": {seq(70001, 80000) + seq(1, 49999) + "y\n", 10002},
		"a long deletion":  {seq(10001, 49999) + "y\n", 10002},
		"many small ones":  {strings.ReplaceAll(seq(1, 50000), "00\n", "00\nx\n"), 500},
	} {
		if _, n := tally(Lines(seq(1, 50000), c.got).Diff); n != c.differing {
			t.Errorf("%s: %d differences, want %d", name, n, c.differing)
		}
	}
}

func TestMemoryDoesNotGrowWithTheTexts(t *testing.T) {
	want, got := strings.Repeat("a\n", 2<<20), strings.Repeat("b\n", 2<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, n := tally(Lines(want, got).Diff)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; n != 4<<20 || used > 1<<20 {
		t.Errorf("%d differences in %d bytes", n, used)
	}
}

func TestAnyDiffIsBoundedAndAccountsForEveryLine(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var want, got string
		rarity := 3 + rng.IntN(40)
		for range rng.IntN(1 + rng.IntN(300)) {
			line := []string{"a\n", "b\n", "\n", "\xff\n", "c", strconv.Itoa(rng.IntN(99)) + "\n"}[rng.IntN(6)]
			side := rng.IntN(rarity)
			if side != 0 {
				want += line
			}
			if side != 1 {
				got += line
			}
		}
		if want == got {
			continue
		}
		d := Lines(want, got).Diff
		same, differing := tally(d)
		if len(d) > maxLines+5 || differing == 0 || 2*same+differing != CountLines(want)+CountLines(got) {
			t.Fatalf("Lines(%q, %q) = %s", want, got, show(d))
		}
		lines := strings.Split(got, "\n")
		for i, l := range d {
			misnumbered := (l.Op == event.Same || l.Op == event.Got) && lines[l.Line-1] != l.Text
			misplaced := i > 0 &&
				(d[i-1].Op == event.Got && l.Op == event.Want || d[i-1].Op == event.Elided && l.Op == event.Elided)
			if misnumbered || misplaced {
				t.Fatalf("Lines(%q, %q) = %s: bad entry %d", want, got, show(d), i)
			}
		}
		if again := trim(d); !reflect.DeepEqual(again, d) {
			t.Fatalf("trimming again changes\n%s\nto\n%s", show(d), show(again))
		}
	}
}

func TestTrimJoinsElidedLinesAndLeavesItsInputAlone(t *testing.T) {
	run := func(op event.Op, n int) event.Diff { return slices.Repeat(event.Diff{{Op: op, Text: "x"}}, n) }
	full := slices.Concat(
		event.Diff{{Op: event.Elided, Count: 5}, {Op: event.Elided, Count: 7}}, run(event.Same, 3),
		run(event.Want, 100), event.Diff{{Op: event.Elided, Count: 7, Differing: 7}}, run(event.Got, 2),
	)
	before := slices.Clone(full)
	s := show(trim(full))
	if !strings.HasPrefix(s, "[12/0] 0:x 0:x 0:x -x") || !strings.HasSuffix(s, "-x [55/55] +0:x +0:x") {
		t.Errorf("got %s", s)
	}
	if !slices.Equal(full, before) {
		t.Error("the input changed")
	}
}

func BenchmarkLines(b *testing.B) {
	wide := strings.Repeat("x", 70)
	for name, texts := range map[string]func() (string, string){
		"reversed": func() (string, string) { return seq(1, 200000), seq(200000, 1) },
		"200MB with scattered changes": func() (string, string) {
			want := strings.ReplaceAll(seq(1, 2600000), "\n", wide+"\n")
			return want, strings.ReplaceAll(want, "7x", "7y")
		},
		"200MB of short lines": func() (string, string) {
			return strings.Repeat("y\n", 1e8), strings.Repeat("n\n", 1e8)
		},
	} {
		b.Run(name, func(b *testing.B) {
			want, got := texts()
			for b.Loop() {
				Lines(want, got)
			}
		})
	}
}

func TestTextRowsFindsDistantLines(t *testing.T) {
	for _, text := range []string{seq(1, 9000) + "end", strings.Repeat("\n", 9000) + "end"} {
		row, lines := TextRows(text, true), strings.Split(text, "\n")
		for _, j := range []int{0, 0, 1, block + 1, 2*block + 2, 5000, 9000} {
			if got := row(j); got.Text != lines[j] || got.Line != j+1 || got.NoNewline != (j == 9000) {
				t.Errorf("line %d is %+v", j, got)
			}
		}
	}
}
