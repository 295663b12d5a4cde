package proc

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAFailedStartNamesItsCause(t *testing.T) {
	dir := t.TempDir()
	script := func(name, text string) Spec {
		writeFile(t, dir, name, text, 0o755)
		return Spec{Path: "./" + name, Dir: dir}
	}
	plain := writeFile(t, dir, "plain", "#!/bin/sh\n", 0o644)
	for want, s := range map[string]Spec{
		"no such directory":            {Path: "/bin/sh", Dir: filepath.Join(dir, "nowhere")},
		"is not a directory":           {Path: "/bin/sh", Dir: plain},
		"missing was not found":        {Path: filepath.Join(dir, "missing")},
		"not executable (its mode is":  {Path: plain},
		"is a directory":               {Path: dir},
		"/no/such/sh was not found":    script("lost", "#! /no/such/sh -e\n"),
		"ends in CRLF":                 script("crlf", "#!/bin/sh\r\necho\r\n"),
		"names no interpreter":         script("bare", "#!\n"),
		"byte order mark":              script("bom", "\ufeff#!/bin/sh\n"),
		"has no #! line":               script("text", "echo hello\n"),
		"is empty":                     script("empty", ""),
		"not a program for this":       script("binary", "MZ\x00\x01"),
		"argument 1 holds a NUL":       {Path: "/bin/sh", Args: []string{"sh", "a\x00"}},
		`variable "TOKEN" holds a NUL`: {Path: "/bin/sh", Env: []string{"TOKEN=\x00"}},
		"argument list is too long":    {Path: "/bin/sh", Args: []string{"sh", strings.Repeat("x", 8<<20)}},
	} {
		if s.Args == nil {
			s.Args = []string{s.Path}
		}
		_, err := newGroup(t).Run(t.Context(), s)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in: %v", want, err)
		}
		if errors.Is(err, ErrNotFound) != (want == "missing was not found") {
			t.Errorf("ErrNotFound is wrong for: %v", err)
		}
	}
}

func init() {
	hosts["few descriptors"] = func() {
		printRun("true")
		// Each limit makes a different step of the start fail.
		open := openDescriptors() - 1
		for spare := range 7 {
			limit := unix.Rlimit{Cur: uint64(open + spare), Max: 64}
			_ = unix.Setrlimit(unix.RLIMIT_NOFILE, &limit)
			printRun("true")
		}
		if openDescriptors()-1 != open {
			os.Exit(1)
		}
	}
}

func TestRunningOutOfDescriptorsIsNamedAndLeaksNone(t *testing.T) {
	const message = "cannot start /bin/sh: out of file descriptors; run fewer commands at once or raise ulimit -n\n"
	r := run(t, newGroup(t), host(t, "few descriptors", `exec "$1"`))
	expect(t, r, Result{Stdout: strings.Repeat(message, 7)})
}

func TestLookPathSearchesTheGivenPathFromTheGivenDirectory(t *testing.T) {
	dir := t.TempDir()
	tool := writeFile(t, dir, "my bin/tool", "", 0o755)
	here := writeFile(t, dir, "here", "", 0o755)
	writeFile(t, dir, "plain/tool", "", 0o644)
	writeFile(t, dir, "folders/tool/file", "", 0o644)
	check(t, os.Symlink("gone", filepath.Join(dir, "dangling")))
	for _, c := range []struct {
		name, pathList, want string
		err                  error
	}{
		{"tool", "/nowhere:" + filepath.Dir(tool), tool, nil},
		{"tool", "folders:plain:my bin", tool, nil},
		{"here", "/nowhere:", here, nil},
		{"./here", "", here, nil},
		{tool, "", tool, nil},
		{"here", "", "", ErrNotFound},
		{"sh", "my bin", "", ErrNotFound},
		{"", "my bin", "", ErrNotFound},
		{"tool", "folders", "", ErrNotFound},
		{"./tool", "my bin", "", ErrNotFound},
		{"./dangling", "", "", ErrNotFound},
		{"tool", "plain", "", ErrNotExecutable},
		{"plain/tool", "", "", ErrNotExecutable},
		{"./plain", "", "", ErrNotExecutable},
	} {
		if got, err := LookPath(c.name, c.pathList, dir); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%q on %q: got %q, %v", c.name, c.pathList, got, err)
		}
	}
}
