package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
)

// matchScaleRows compare a large check of lines with one of a tenth of the size.
func matchScaleRows() []row {
	const (
		n       = 20_000
		done    = "12:30 job %d done in 2s"
		lost    = "12:30 job %d lost in 2s"
		pattern = `{{\S+}} job %d done in {{duration}}`
	)
	// The output has the lines of got in a random order, and the expectation those of want in order.
	tenfold := func(name, check, got, want string, holds bool) row {
		work := func(dir string, n int) error {
			return errors.Join(
				write(dir, "got.txt", numberedLines(got, rand.New(rand.NewPCG(1, 2)).Perm(n))),
				write(dir, "want.txt", numberedLines(want, ascending(n))),
				write(dir, "t.star", fmt.Sprintf(check, `read(source("got.txt")), read(source("want.txt"))`)),
			)
		}
		side := func(dir string) command {
			c := passing(1, dir)
			if !holds {
				const headline = `text (lacks \d+ expected lines|line 1 does not match|differs at line 1)$`
				c.status, c.lines = 1, map[string]int{`^SUMMARY pass=0 fail=1$`: 1, headline: 1}
			}
			return c
		}
		return row{
			name: name, maxRatio: 12, repeats: 3, ours: side("all"), peer: side("tenth"),
			prepare: func(dir string) error {
				return errors.Join(work(filepath.Join(dir, "all"), n), work(filepath.Join(dir, "tenth"), n/10))
			},
		}
	}
	const unordered = `check_lines(%s, mode = "unordered")`
	return []row{
		tenfold("scale-unordered", unordered, done, pattern, true),
		tenfold("scale-unordered-x", unordered, lost, pattern, false),
		tenfold("scale-absent", `check_lines(%s, mode = "absent")`, lost, pattern, true),
		tenfold("scale-lines-x", `check_lines(%s)`, lost, done, false),
		tenfold("scale-diff", `assert_eq(%s)`, lost, done, false),
	}
}

func ascending(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

func numberedLines(format string, numbers []int) string {
	var text strings.Builder
	for _, i := range numbers {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}
