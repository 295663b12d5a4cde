package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// recordingRow compares starcheck with itself. The history grows from run to run, as it does in use.
func recordingRow() row {
	const files, tests = 50, 20
	passed := map[string]int{fmt.Sprintf("^SUMMARY pass=%d fail=0$", files*tests): 1}
	return row{
		name: "recording", maxRatio: 1.05,
		ours: command{tool: starcheck, args: []string{"-j2"}, lines: passed},
		peer: command{tool: starcheck, args: []string{"-j2", "--no-history"}, lines: passed},
		prepare: func(dir string) error {
			var script strings.Builder
			for i := range tests {
				fmt.Fprintf(&script, "def test_%d():\n    check_lines(run('/bin/echo %[1]d'), '%[1]d')\n", i)
			}
			for i := range files {
				if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("t%d.star", i)), []byte(script.String()), 0o600); err != nil {
					return err
				}
			}
			return nil
		},
	}
}
