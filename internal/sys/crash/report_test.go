package crash

import (
	"strings"
	"testing"
)

const goPanic = "panic: boom\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x1d\n"

const traceback = "Traceback (most recent call last):\n  File \"t.py\", line 3, in <module>\n" +
	"    main()\nKeyError: 'a'\n"

func TestReportsAreFoundWithTheirHeadline(t *testing.T) {
	for _, c := range []struct {
		status       int
		output, want string
	}{
		{2, goPanic, "a Go panic: panic: boom"},
		{2, "no newline" + goPanic, "a Go panic: panic: boom"},
		{2, strings.ReplaceAll(goPanic, "\n", "\r\n"), "a Go panic: panic: boom"},
		{1, goPanic + "exit status 2\n", "a Go panic: panic: boom"},
		{1, traceback, "a Python traceback: KeyError: 'a'"},
		{1, strings.Replace(traceback, "KeyError", "\x1b[1;35mKeyError\x1b[0m", 1),
			"a Python traceback: KeyError: 'a'"},
		{101, "thread 'main' (7) panicked at m.rs:1:2:\nboom\n", "a Rust panic: m.rs:1:2: boom"},
		{0, "a.cc:4:7: runtime error: shift\n", "undefined behaviour: a.cc:4:7: runtime error: shift"},
		{0, "==9==ERROR: LeakSanitizer: detected memory leaks\n",
			"a sanitizer's report: LeakSanitizer: detected memory leaks"},
		{0, "==================\nWARNING: DATA RACE\n", "a data race"},
	} {
		if report, found := Find(c.status, c.output); !found || report.String() != c.want {
			t.Errorf("Find(%d, %q) = %q, %v; want %q", c.status, c.output, report, found, c.want)
		}
	}
}

func TestHandledErrorsAreNoCrash(t *testing.T) {
	for _, c := range []struct {
		status int
		output string
	}{
		{0, goPanic},
		{1, goPanic},
		{0, traceback},
		{2, traceback},
		{1, strings.Replace(traceback, "<module>", "test_a", 1) + "FAILED (errors=1)\n"},
		{2, "panic: boom\n\ngoroutine 1 [running]:\nruntime/debug.Stack()\n"},
		{2, "SIGQUIT: quit\nPC=0x1 m=0\n\ngoroutine 1 [sleep]:\nmain.main()\n"},
		{2, "fatal error: no input files\n"},
		{1, "thread 'worker' panicked at m.rs:1:2:\nboom\n"},
		{70, "prog.lox:3:4: runtime error: undefined variable\n"},
		{0, "built with AddressSanitizer: yes\n"},
	} {
		if report, found := Find(c.status, c.output); found {
			t.Errorf("Find(%d, %q) = %q", c.status, c.output, report)
		}
	}
}
