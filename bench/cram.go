package main

import (
	"errors"
	"fmt"
)

// cramSession is a file as real suites have them: it sources a set-up script, makes files and has patterns.
const cramSession = `Set up:

  $ . "$TESTDIR/../setup.sh"
  $ cat > fruit.txt <<EOF
  > pear #
  > apple #
  > EOF
  $ mkdir out

Sort and count:

  $ ordered fruit.txt > out/sorted.txt
  $ cat out/sorted.txt
  apple #
  pear #
  $ count out/sorted.txt
  \s*2 (re)
  $ ls out
  *.txt (glob)
  $ grep plum fruit.txt
  [1]
`

// cramRows runs the same files under cram, which has no jobs, and under starcheck.
func cramRows() []row {
	const files = 300
	return []row{{
		name: "cram-files", maxRatio: 0.5, repeats: 3,
		ours: command{
			tool: starcheck, args: []string{"cram", "-j", "2", "t"},
			lines: map[string]int{fmt.Sprintf("^SUMMARY pass=%d fail=0$", files): 1},
		},
		peer: command{
			tool: cram, args: []string{"t"},
			lines: map[string]int{fmt.Sprintf("^# Ran %d tests, 0 skipped, 0 failed", files): 1},
		},
		prepare: func(dir string) error {
			return errors.Join(write(dir, "setup.sh", "alias ordered=sort\ncount() { wc -l < \"$1\"; }\n"),
				writeEach(dir, "t/#.t", cramSession, files))
		},
	}}
}
