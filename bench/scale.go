package main

import (
	"errors"
	"fmt"
	"path/filepath"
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
	return []row{
		cases,
		tenfold("scale-rows", each, script(`test_echo = each(range(%d), lambda n: check_lines(run(["/bin/echo", str(n)]), str(n)))`)),
		lines,
		tenfold("scale-rounds", one, script(`set_timeout("10m"); repeat("/bin/true", n = %d, parallel = 2)`)),
	}
}
