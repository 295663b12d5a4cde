package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const fileCheck = "FileCheck-19"

// linkFileCheck puts the installed FileCheck among a lab's tools, as go cannot build it.
func linkFileCheck(lab string) error {
	path, err := exec.LookPath(fileCheck)
	if err != nil {
		return fmt.Errorf("%w; Debian has it in llvm-19-tools", err)
	}
	if err := os.Symlink(path, filepath.Join(lab, fileCheck)); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}

// filecheckRow has 100,000 checks, a tenth with a regular expression. If it is
// failing, the last line of the input is wrong, so that every check still runs.
func filecheckRow(failing bool) row {
	const checks = 100_000
	name, status, blamed := "filecheck", 0, map[string]int{".": 0}
	if failing {
		name, status, blamed = "filecheck-x", 1, map[string]int{fmt.Sprintf(`^checks\.txt:%d:\d+: `, checks): 1}
	}
	return row{
		name: name, maxRatio: 1,
		ours: command{tool: starcheck, args: []string{"filecheck", "checks.txt"}, stdin: "input.txt", status: status, lines: blamed},
		peer: command{tool: tool{pkg: fileCheck}, args: []string{"checks.txt"}, stdin: "input.txt", status: status, lines: blamed},
		prepare: func(dir string) error {
			var directives, input strings.Builder
			for i := range checks {
				took, pattern, verb := fmt.Sprint(i%977), "{{[0-9]+}}", "done"
				if i%10 != 0 {
					pattern = took
				}
				if failing && i == checks-1 {
					verb = "lost"
				}
				fmt.Fprintf(&directives, "# CHECK: item %d done in %sms\n", i, pattern)
				fmt.Fprintf(&input, "item %d %s in %sms\n", i, verb, took)
			}
			return errors.Join(
				linkFileCheck(filepath.Dir(dir)),
				os.WriteFile(filepath.Join(dir, "checks.txt"), []byte(directives.String()), 0o600),
				os.WriteFile(filepath.Join(dir, "input.txt"), []byte(input.String()), 0o600),
			)
		},
	}
}
