package main

import (
	"errors"
	"fmt"
	"strings"
)

const manyLines = 100_000

// writeLines writes n lines of input, and what they should be, a tenth with a
// regular expression, for check_lines and for FileCheck. If failing, the last line
// of the input is wrong, so that every check still runs.
func writeLines(dir string, n int, failing bool) error {
	var expected, directives, input strings.Builder
	for i := range n {
		took, pattern, verb := fmt.Sprint(i%977), "{{[0-9]+}}", "done"
		if i%10 != 0 {
			pattern = took
		}
		if failing && i == n-1 {
			verb = "lost"
		}
		fmt.Fprintf(&expected, "item %d done in %sms\n", i, pattern)
		fmt.Fprintf(&directives, "# CHECK: item %d done in %sms\n", i, pattern)
		fmt.Fprintf(&input, "item %d %s in %sms\n", i, verb, took)
	}
	return errors.Join(
		write(dir, "lines.star", "check_lines(read(source('input.txt')), '''\n"+expected.String()+"''')\n"),
		write(dir, "checks.txt", directives.String()),
		write(dir, "input.txt", input.String()),
	)
}

func linesRows() (rows []row) {
	for _, failing := range []bool{false, true} {
		script, suffix, ratio := passing(1, "lines.star"), "", 0.4
		peer := command{tool: fileCheck, args: []string{"checks.txt"}, stdin: "input.txt", lines: map[string]int{".": 0}}
		if failing {
			suffix, ratio = "-x", 0.6
			script.status, script.lines = 1, map[string]int{fmt.Sprintf(`^lines\.star:%d:1: `, manyLines+1): 1}
			peer.status, peer.lines = 1, map[string]int{fmt.Sprintf(`^checks\.txt:%d:\d+: `, manyLines): 1}
		}
		dropIn := peer
		dropIn.tool, dropIn.args = starcheck, []string{"filecheck", "checks.txt"}
		prepare := func(dir string) error { return writeLines(dir, manyLines, failing) }
		rows = append(rows,
			row{name: "lines" + suffix, maxRatio: ratio, repeats: 3, ours: script, peer: peer, prepare: prepare},
			row{name: "filecheck" + suffix, maxRatio: ratio, repeats: 3, ours: dropIn, peer: peer, prepare: prepare})
	}
	return rows
}
