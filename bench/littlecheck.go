package main

import (
	"errors"
	"fmt"
	"strings"
)

// littlecheckRow compares a failing file with a passing one, as littlecheck itself is no Go tool.
func littlecheckRow() row {
	const checks = 100_000
	return row{
		name: "littlecheck", maxRatio: 3,
		ours: command{
			tool: starcheck, args: []string{"littlecheck", "-s", "output=wrong", "t"}, status: 1,
			lines: map[string]int{"^t:3:10: stdout line 2 does not match$": 1},
		},
		peer: command{
			tool: starcheck, args: []string{"littlecheck", "-s", "output=right", "t"},
			lines: map[string]int{"^SUMMARY pass=1 fail=0$": 1},
		},
		prepare: func(dir string) error {
			var file, output strings.Builder
			file.WriteString("# RUN: cat %output\n")
			for i := range checks {
				fmt.Fprintf(&output, "line %d took 7 ms\n", i)
				if i%10 == 0 {
					fmt.Fprintf(&file, "# CHECK: line %d took {{\\d+}} ms\n", i)
				} else {
					fmt.Fprintf(&file, "# CHECK: line %d took 7 ms\n", i)
				}
			}
			return errors.Join(write(dir, "t", file.String()), write(dir, "right", output.String()),
				write(dir, "wrong", strings.ReplaceAll(output.String(), "1 took", "1 needed")))
		},
	}
}
