package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// scaleRows compare starcheck with itself on a tenth of the work.
func scaleRows() []row {
	const n = 100_000
	tenfold := func(name string, cases func(n int) int, work func(dir string, n int) error) row {
		return row{
			name: name, maxRatio: 12, maxRuns: 1, ours: passing(cases(n), "all"), peer: passing(cases(n/10), "tenth"),
			prepare: func(dir string) error {
				return errors.Join(work(filepath.Join(dir, "all"), n), work(filepath.Join(dir, "tenth"), n/10))
			},
		}
	}
	each, one := func(n int) int { return n }, func(int) int { return 1 }
	script := func(format string) func(string, int) error {
		return func(dir string, n int) error { return write(dir, "t.star", fmt.Sprintf(format, n)) }
	}
	cases := tenfold("scale-cases", each, func(dir string, n int) error { return writeEach(dir, "#.star", starCase, n) })
	cases.maxMiB = 300
	lines := tenfold("scale-lines", one, func(dir string, n int) error { return writeLines(dir, n, false) })
	lines.maxRuns = 0
	// A fifth of the size keeps these two quick.
	const setUp = "setenv(\"A\", \"1\")\n"
	effects := func(name string, text func(n int) string) row {
		r := tenfold(name, func(n int) int { return n / 5 }, func(dir string, n int) error {
			return write(dir, "t.star", setUp+text(n/5))
		})
		r.maxRuns = 3
		return r
	}
	return []row{
		effects("scale-set-up-rows", func(n int) string {
			return fmt.Sprintf(`test_a = each(range(%d), lambda _: assert_eq(getenv("A"), "1"))`, n)
		}),
		effects("scale-set-up-tests", func(n int) string {
			var text strings.Builder
			for i := range n {
				fmt.Fprintf(&text, "def test_%d():\n    assert_eq(getenv(\"A\"), \"1\")\n", i)
			}
			return text.String()
		}),
		cases,
		tenfold(
			"scale-rows",
			each,
			script(`test_echo = each(range(%d), lambda n: check_lines(run(["/bin/echo", str(n)]), str(n)))`),
		),
		lines,
		tenfold("scale-rounds", one, script(`set_timeout("10m"); repeat("/bin/true", n = %d, parallel = 2)`)),
	}
}
