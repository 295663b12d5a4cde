package report

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/starcheck/starcheck/event"
)

func tallyFailure() event.Failure {
	return event.Failure{
		Kind:    event.KindCheck,
		Message: "stdout line 3 does not match",
		Pos:     event.Position{File: "tests/tally.star", Line: 9, Col: 9},
		Source:  "        total: {{number}} files",
		Width:   23,
		Diff: event.Diff{
			{Op: event.Same, Line: 1, Text: "a.txt 12ms"},
			{Op: event.Same, Line: 2, Text: "b.txt 9ms"},
			{Op: event.Want, Text: "total: {{number}} files"},
			{Op: event.Got, Line: 3, Text: "total: 2 file"},
		},
		Command: &event.Command{
			Text:   "tally --sum 'my dir'",
			Stdout: "a.txt 12ms\nb.txt 9ms\ntotal: 2 file\n",
			Stderr: "warning: skipped c.txt\n",
		},
		Stream:     "stdout",
		Acceptable: true,
	}
}

func TestAFailureSaysWhereWhatAndWhatToTypeNext(t *testing.T) {
	c := named("tests/tally.star", "test_totals")
	expect(t, runCase(t, TextOptions{}, c, failed(c, tallyFailure())), `
tests/tally.star:
 x Totals (0.02s)

FAIL tests/tally.star::test_totals (0.02s)
tests/tally.star:9:9: stdout line 3 does not match
    9 |         total: {{number}} files
      |         ^^^^^^^^^^^^^^^^^^^^^^^
      1   a.txt 12ms
      2   b.txt 9ms
  want  - total: {{number}} files
  got 3 + total: 2 file
  $ tally --sum 'my dir'   (exit 0)
  stderr: warning: skipped c.txt
  rerun:  starcheck tests/tally.star::test_totals -v
  accept: starcheck tests/tally.star::test_totals --update

SUMMARY pass=0 fail=1
`)
}

func TestEveryKindOfEvidenceHasItsPlace(t *testing.T) {
	expect(t, FormatFailure(event.Failure{
		Message: "it differs\nin two ways",
		Pos:     event.Position{File: "a.star", Line: 1200, Col: 2},
		Source:  "\tcheck(x)",
		Width:   5,
		Trace:   []event.Frame{{Label: "inside check", Pos: event.Position{File: "_lib.star", Line: 3, Col: 9}}},
		Diff: event.Diff{
			{Op: event.Elided, Count: 98},
			{Op: event.Same, Line: 99},
			{Op: event.Want, Text: `\xff`},
			{Op: event.Want, Text: "end"},
			{Op: event.Elided, Count: 5, Differing: 1},
			{Op: event.Got, Line: 100, Text: "\xff"},
			{Op: event.Got, Line: 101, Text: "end ", NoNewline: true},
		},
		Command: &event.Command{Text: "sh -c 'a\nb'", Stdout: "one\n\ntwo", Status: 139, Signal: "SIGSEGV"},
		Notes:   []event.Note{{Label: "hint", Text: "first\nsecond"}, {Label: "PATH"}},
	}, TextOptions{}), `
a.star:1200:2: it differs
  in two ways
  1200 |     check(x)
       |     ^^^^^
  inside check _lib.star:3:9
            [... 98 lines not shown]
       99
  want    - \\xff
  want    - end
            [... 5 lines not shown, with 1 difference]
  got 100 + \xff
  got 101 + end·
          \ no newline at the end
          \ above, \\ is a backslash and a single \ starts an escape
  $ sh -c 'a
    b'   (killed by SIGSEGV)
  stdout: one

          two
  hint: first
        second
  PATH:
`)
}

func TestColourPicksOutThePartThatDiffers(t *testing.T) {
	got := FormatFailure(event.Failure{Message: "m", Diff: event.Diff{
		{Op: event.Want, Text: "a 1 b"}, {Op: event.Got, Line: 1, Text: "a 2 b"},
	}}, TextOptions{Color: true})
	for _, want := range []string{"\x1b[31ma \x1b[0m\x1b[31;7m1\x1b[", "\x1b[32ma \x1b[0m\x1b[32;7m2\x1b["} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestSeveralFailuresShareTheirCommandAndNeedAllToBeAcceptable(t *testing.T) {
	c := whole("a.star")
	command := &event.Command{Text: "slow", Stderr: "step 1\n", Stopped: "timed out after 1s"}
	again := *command
	end := failed(c,
		event.Failure{Message: "first", Command: command, Acceptable: true},
		event.Failure{Message: "second", Command: &again},
		event.Failure{Message: "third"})
	end.Kept = "/tmp/k"
	expect(t, runCase(t, TextOptions{Quiet: true}, c, event.Step{ID: c.ID, Command: command}, end), `
FAIL a.star (0.02s)
first
  $ slow   (timed out after 1s)
  stderr: step 1
second
third
  kept:   /tmp/k
  rerun:  starcheck a.star -v

SUMMARY pass=0 fail=1
`)
}

func TestAFailureWithoutACommandShowsTheLastOneAndWhatWasPrinted(t *testing.T) {
	c := whole("a.star")
	end := failed(c, event.Failure{Message: "no golden file yet", Acceptable: true})
	end.Verdict = event.Unclassified
	expect(t, runCase(t, TextOptions{Quiet: true}, c,
		event.Step{ID: c.ID, Command: &event.Command{Text: "early"}},
		event.Step{ID: c.ID, Print: "one\ntwo\n"},
		event.Step{ID: c.ID, Command: &event.Command{Text: "late", Status: 3, Stdout: "out\n", Stderr: "disk full\n"}},
		event.Step{ID: c.ID, Print: "three\n"},
		end), `
UNCLASSIFIED a.star (0.02s)
no golden file yet
  last command: $ late   (exit 3)
  stderr: disk full
  printed: one
           two
           three
  rerun:  starcheck a.star -v
  accept: starcheck a.star --update

SUMMARY pass=0 fail=0 unclassified=1
`)
}

func TestFilesAndCommandsWorkFromTheUsersDirectory(t *testing.T) {
	for dir, file := range map[string]string{
		"":               "tests/a.star",
		"/src/app":       "tests/a.star",
		"/src/app/tests": "a.star",
		"/src/app/cmd/x": "../../tests/a.star",
		"/src":           "app/tests/a.star",
		"/src/app2":      "/src/app/tests/a.star",
	} {
		c := row(named("tests/a.star", "test_x"), "../b c")
		expect(t, runCase(t, TextOptions{Dir: dir}, c, failed(c, event.Failure{
			Message: "no",
			Pos:     event.Position{File: c.File, Line: 2},
			Trace:   []event.Frame{{Label: "inside f", Pos: event.Position{File: "@stdlib//json.star", Line: 1}}},
		})), strings.ReplaceAll(`
FILE:
 x X: ../b c (0.02s)

FAIL FILE::test_x/../b c (0.02s)
FILE:2: no
  inside f @stdlib//json.star:1
  rerun:  starcheck 'FILE::test_x/../b c' -v

SUMMARY pass=0 fail=1
`, "FILE", file))
	}
}

func TestAwkwardIdsGetARerunCommandThatWorks(t *testing.T) {
	table := named("a.star", "test_x")
	for c, want := range map[event.Case]string{
		whole("-a.star"):                      "./-a.star",
		whole("list"):                         "./list",
		row(table, "x\ny"):                    `$'a.star::test_x/x\ny'`,
		row(table, strings.Repeat("r", 9999)): "a.star::test_x",
	} {
		got := runCase(t, TextOptions{}, c, failed(c, event.Failure{Message: "no"}))
		if !strings.Contains(got, "  rerun:  starcheck "+want+" -v\n") {
			t.Errorf("want a rerun of %s in\n%s", want, got)
		}
	}
}

func TestTheRerunCommandsCanBeReplaced(t *testing.T) {
	c := whole("a.star")
	o := TextOptions{Quiet: true, Rerun: func(_ event.Case, target string) (string,
		string) {
		return "go test " + target, ""
	}}
	expect(t, runCase(t, o, c, failed(c, event.Failure{Message: "no", Acceptable: true})), `
FAIL a.star (0.02s)
no
  rerun:  go test a.star

SUMMARY pass=0 fail=1
`)
}

func TestLongEvidenceIsCutSayingHowMuch(t *testing.T) {
	c := whole("a.star")
	var events []event.Event
	for i := range 1000 {
		events = append(events, event.Step{ID: c.ID, Print: fmt.Sprintln("print", i)})
	}
	failures := make([]event.Failure, 30)
	failures[0] = event.Failure{
		Trace:   make([]event.Frame, 1000),
		Command: &event.Command{Text: "yes", Stdout: strings.Repeat("y\n", 1e6), Stderr: strings.Repeat("e", 1e6)},
	}
	got := runCase(t, TextOptions{}, c, append(events, failed(c, failures...))...)
	for _, want := range []string{
		"[... 984 frames not shown]", "[... 999960 lines not shown]", "[... 999600 bytes]",
		"[... 10 failures not shown]", "[... 960 prints not shown]", "print 0\n", "print 999\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

func TestNoTextReachesTheTerminalRaw(t *testing.T) {
	const bad = "a\x1b[2J\r\a\x00\t\x9b\u009b\u202e\nb"
	c := row(named(bad, bad), bad)
	skipped := named(bad, "test_skip")
	pos := event.Position{File: bad + "2", Line: 1, Col: 2}
	command := event.Command{Text: bad, Stdout: bad, Stderr: bad, Signal: bad}
	f := event.Failure{
		Message: bad, Pos: pos, Source: bad, Command: &command,
		Trace: []event.Frame{{Label: bad, Pos: pos}},
		Notes: []event.Note{{Label: bad, Text: bad}},
		Diff:  event.Diff{{Op: event.Same, Text: bad}, {Op: event.Want, Text: bad}, {Op: event.Got, Text: bad + bad}},
	}
	end := failed(c, f, event.Failure{Kind: bad})
	end.Kept = bad
	got := play(t, TextOptions{Verbose: true}, start(1, c, skipped),
		event.BuildStart{Script: bad}, event.BuildEnd{Command: command}, event.BuildEnd{Failure: &f},
		event.CaseStart{Case: c},
		event.Step{ID: c.ID, Pos: pos, Command: &event.Command{Text: bad, Stopped: bad, Stderr: bad}},
		event.Step{ID: c.ID, Check: bad}, event.Step{ID: c.ID, Print: bad}, end,
		event.CaseEnd{Case: skipped, Verdict: event.Skip, Reason: bad, Kept: bad},
		event.Notice{Text: bad}, event.RunEnd{Stopped: bad, Updated: []string{bad}})
	raw := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf) }
	if !utf8.ValidString(got) || strings.ContainsFunc(got, raw) || strings.Contains(got, "\nb") {
		t.Errorf("raw text in %q", got)
	}
}
