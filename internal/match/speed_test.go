package match

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A load is a large check. Tests run most of them small,
// and benchmarks at full size.
type load struct {
	name    string
	size    int
	options Options
	holds   bool
	build   func(n int) (actual, want string)
}

func mixedLines(n int) (actual, want string) {
	var a, w strings.Builder
	for i := range n {
		fmt.Fprintf(&a, "step %d took %dms in part %d\n", i, i%97, i)
		if i%10 == 0 {
			fmt.Fprintf(&w, "step %d took {{\\d+}}ms in part %d\n", i, i)
		} else {
			fmt.Fprintf(&w, "step %d took %dms in part %d\n", i, i%97, i)
		}
	}
	return a.String(), w.String()
}

func reversed(text string) string {
	lines := slices.Collect(strings.Lines(text))
	slices.Reverse(lines)
	return strings.Join(lines, "")
}

func loads() []load {
	changed := func(n int) (string, string) {
		actual, want := mixedLines(n)
		return strings.Replace(actual, fmt.Sprintf("step %d ", n/2), "stop ", 1), want
	}
	backwards := func(n int) (string, string) { actual, want := mixedLines(n); return reversed(actual), want }
	long := func(n int) (string, string) {
		return strings.Repeat("a line of a log that goes on and on, for 50 bytes\n",
			n), "a line of {{any}}\nthe end\nat {{number}}"
	}
	return []load{
		{"mixed", 100_000, exact, true, mixedLines},
		{"mixed with one change", 100_000, exact, false, changed},
		{"ordered with one change", 100_000, ordered, false, changed},
		{"window with one change", 100_000, Options{Mode: Ordered, Window: 15}, false, changed},
		{"unordered with one change", 100_000, unordered, false, changed},
		{"contains", 100_000, contains, true, mixedLines},
		{"reversed", 300_000, exact, false, backwards},
		{"reversed unordered", 300_000, unordered, true, backwards},
		{"all different", 300_000, exact, false, func(n int) (string, string) {
			return numbered(n, "a%d"), numbered(n, "b%d")
		}},
		{"two holes", 100_000, exact, true, func(n int) (string, string) {
			return numbered(n, "1 of %d in 2s"), numbered(n, "{{number}} of %d in {{duration}}")
		}},
		{"many dots", 100_000, exact, false, func(n int) (string, string) {
			return strings.Repeat("a\n", n), strings.Repeat("...\n{{a+}}\n", 500) + "...\nb\n..."
		}},
		{"overlapping", 5_000, unordered, true, func(n int) (string, string) {
			return numbered(n, "a%d") + numbered(n, "b%d"), numbered(n, `{{\w+|%d}}`) + numbered(n, `{{a\d+|%d}}`)
		}},
		{"overlapping backwards", 5_000, unordered, true, func(n int) (string, string) {
			return numbered(n, "a%d") + numbered(n, "b%d"), numbered(n, `{{\w+|%d}}`) + numbered(n, `{{b\d+|%d}}`)
		}},
		{"distinct regexps", 10_000, unordered, true, func(n int) (string, string) {
			return reversed(numbered(n, "a %d b")), numbered(n, `{{\w %d \w}}`)
		}},
		{"overlapping with one too few", 5_000, unordered, false, func(n int) (string, string) {
			return numbered(n-1, "a%d") + numbered(n+1, "b%d"), strings.Repeat("{{any}}\n{{a.+}}\n", n)
		}},
		{"distinct middles", 10_000, unordered, true, func(n int) (string, string) {
			return reversed(numbered(n, "1 of %d in 2s")), numbered(n, "{{number}} of %d in {{duration}}")
		}},
		{"rebinding", 10_000, ordered, false, func(n int) (string, string) {
			return numbered(n, "open %d") + numbered(n, "shut x%d"), "open {{f:number}}\nshut {{f}}"
		}},
		{"long line", 1 << 20, exact, false, func(n int) (string, string) {
			return strings.Repeat("a", n) + " 1\nb", "{{x:a+}} {{number}}\n{{x}}"
		}},
		{"long output", 2_000_000, exact, false, long},
		{"long output ordered", 2_000_000, ordered, false, long},
		{"long output unordered", 2_000_000, unordered, false, long},
		{"long output contains", 2_000_000, contains, false, long},
		{"long output with dots", 2_000_000, exact, false, func(n int) (string, string) {
			actual, want := long(n)
			return actual, "...\n" + want + "\n..."
		}},
		{"short lines", 50_000_000, exact, false, func(n int) (string, string) {
			return strings.Repeat("y\n", n), "y\nn\n{{number}}"
		}},
	}
}

func TestLargeChecksGetTheirVerdictAndAShortDiff(t *testing.T) {
	s := testScope(t)
	for _, l := range loads() {
		actual, want := l.build(min(l.size/40, 1200))
		m := mustCheck(t, s, actual, want, l.options).Mismatch
		if l.holds != (m == nil) || m != nil && len(m.Diff) > 70 {
			t.Errorf("%s: %+v", l.name, m)
		}
	}
}

// A matcher that backtracks or compares every pair would not end, or would reach a limit.
func TestChecksThatDefeatANaiveMatcherGetTheirVerdictAtFullSize(t *testing.T) {
	for _, l := range loads() {
		if slices.Contains([]string{"many dots", "overlapping", "overlapping with one too few", "reversed"}, l.name) {
			actual, want := l.build(l.size)
			if m := mustCheck(t, testScope(t), actual, want, l.options).Mismatch; l.holds != (m == nil) {
				t.Errorf("%s: %+v", l.name, m)
			}
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, l := range loads() {
		b.Run(l.name, func(b *testing.B) {
			actual, want := l.build(l.size)
			b.ReportAllocs()
			for b.Loop() {
				if m := mustCheck(b, testScope(b), actual, want, l.options).Mismatch; l.holds != (m == nil) {
					b.Fatalf("wrong verdict: %+v", m)
				}
			}
		})
	}
}
