package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const echoCases = 1000

// How each tool spells a case of one /bin/echo and one check. # is the case's number.
const (
	starCase  = `check_lines(run("/bin/echo line #"), "line #")` + "\n"
	txtarCase = "exec /bin/echo line #\nstdout '^line #$'\n"
	litCase   = "RUN: /bin/echo line # | FileCheck-19 --match-full-lines %s\nCHECK: line #\n"
	cramCase  = "  $ /bin/echo line #\n  line #\n"
	batsCase  = "@test \"line #\" {\n  run /bin/echo line #\n  [ \"$output\" = \"line #\" ]\n}\n"
)

func numbered(template string, i int) string {
	return strings.ReplaceAll(template, "#", strconv.Itoa(i))
}

func write(dir, name, text string) error {
	path := filepath.Join(dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

// writeEach writes n files. In name, % is the file's number modulo 2.
func writeEach(dir, name, template string, n int) error {
	for i := range n {
		file := strings.ReplaceAll(numbered(name, i), "%", strconv.Itoa(i%2))
		if err := write(dir, file, numbered(template, i)); err != nil {
			return err
		}
	}
	return nil
}

// passing is starcheck, with its default settings but for two jobs, on n cases that pass.
func passing(n int, args ...string) command {
	return command{
		tool:  starcheck,
		args:  append(args, "-j2"),
		lines: map[string]int{fmt.Sprintf("^SUMMARY pass=%d fail=0$", n): 1},
	}
}

func casesRows() []row {
	against := func(name string, ratio float64, runs int, peer command, prepare func(dir string) error) row {
		return row{
			name: name, maxRatio: ratio, maxRuns: runs, ours: passing(echoCases, "star"), peer: peer,
			prepare: func(dir string) error {
				return errors.Join(writeEach(dir, "star/#.star", starCase, echoCases), prepare(dir))
			},
		}
	}
	writeTxtar := func(dir string) error { return writeEach(dir, "txtar/#.txtar", txtarCase, echoCases) }
	writeCram := func(dir string) error { return writeEach(dir, "cram%/#.t", cramCase, echoCases) }
	cramDirs := []string{"cram0", "cram1"}
	ranIn := func(processes int) map[string]int {
		return map[string]int{fmt.Sprintf("^# Ran %d tests, 0 skipped, 0 failed", echoCases/processes): processes}
	}
	return []row{
		against("cases-testscript", 0.75, 0,
			command{
				tool: goCommand, args: []string{"test", "-count=1", "-parallel=2", "./scripts"}, inModule: true,
				lines: map[string]int{"^ok ": 1},
			},
			writeTxtar),
		against("cases-prebuilt", 1, 0,
			command{tool: scriptsTest, args: []string{"-test.parallel=2"}, lines: map[string]int{"^PASS$": 1}},
			writeTxtar),
		against("cases-lit", 0.25, 3,
			command{tool: lit, args: []string{"-j2", "lit"}, lines: map[string]int{"^PASS: ": echoCases}},
			func(dir string) error {
				config := "import lit.formats\nconfig.name = 'echo'\nconfig.test_format = lit.formats.ShTest()\nconfig.suffixes = ['.test']\n"
				return errors.Join(write(dir, "lit/lit.cfg", config), writeEach(dir, "lit/#.test", litCase, echoCases))
			}),
		against("cases-cram", 0.18, 3, command{tool: cram, args: cramDirs, lines: ranIn(1)}, writeCram),
		against("cases-two-crams", 1, 3, command{tool: cram, halves: cramDirs, lines: ranIn(2)}, writeCram),
		against("cases-bats", 0.05, 3,
			command{
				tool: bats, args: []string{"--tap"}, halves: []string{"bats0", "bats1"},
				lines: map[string]int{"^ok ": echoCases},
			},
			func(dir string) error { return writeEach(dir, "bats%/#.bats", batsCase, echoCases) }),
		against("cases-spawn", 1.6, 0,
			command{tool: spawnLoop, args: []string{strconv.Itoa(echoCases)}, lines: map[string]int{"^line$": echoCases}},
			func(string) error { return nil }),
		{
			name: "one-case", maxRatio: 0.37, repeats: 10, ours: passing(1, "0.star"),
			peer: command{tool: testscript, args: []string{"0.txtar"}, lines: map[string]int{"^PASS$": 1}},
			prepare: func(dir string) error {
				return errors.Join(writeEach(dir, "#.star", starCase, 1), writeEach(dir, "#.txtar", txtarCase, 1))
			},
		},
		{ // The history grows from run to run, as it does in use.
			name: "recording", maxRatio: 1.05, repeats: 6, ours: passing(echoCases), peer: passing(echoCases, "--no-history"),
			prepare: func(dir string) error { return writeEach(dir, "#.star", starCase, echoCases) },
		},
	}
}
