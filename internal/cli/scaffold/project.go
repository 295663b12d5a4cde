package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// A project is what the two files are written from.
type project struct {
	kind    string
	program string // the one that the first case runs
	crash   string // a pattern for what the language prints at a crash
	build   []string
	path    []string
	env     [][2]string
	passEnv []string
}

// A detector looks at a project's files and its caller's environment.
type detector struct {
	fs.FS
	getenv func(string) string
	found  []Suite
}

// detect prefers a toolchain that has a program: many projects keep a second manifest for their tools.
func (s detector) detect() (*project, error) {
	found := &project{}
	for _, try := range []func() (*project, error){s.golang, s.rust, s.node, s.python} {
		switch p, err := try(); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case p.program != "":
			return p, nil
		case found.kind == "":
			found = p
		}
	}
	return found, nil
}

func (s detector) has(name string) bool {
	_, err := fs.Stat(s, name)
	return err == nil
}

func (s detector) glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(s, pattern) // a bad pattern matches nothing
		names = append(names, found...)
	}
	return names
}

func (s detector) text(name string) (string, error) {
	data, err := fs.ReadFile(s, name)
	return strings.TrimPrefix(string(data), "\ufeff"), err
}

// keepToolDir points variable at a tool's directory under the caller's $HOME, since each case has an empty
// one. If the caller has set the variable to another place, it is passed through.
func (s detector) keepToolDir(p *project, variable, usual string) {
	moved := s.getenv(variable)
	if moved != "" && moved != s.getenv("HOME")+"/"+usual {
		p.passEnv = append(p.passEnv, variable)
	} else {
		p.env = append(p.env, [2]string{variable, "$CALLER_HOME/" + usual})
	}
}

// addProgram adds a program and the commands that build it, if its name can be a command's.
func (p *project) addProgram(name string, build ...string) {
	unprintable := func(text string) bool { return visible.Escape(text) != text || strings.Contains(text, "$'\\") }
	if strings.Trim(name, ".") == "" || strings.Contains(name, "/") || name == "node" || name == "python3" ||
		unprintable(name) || slices.ContainsFunc(build, unprintable) {
		return
	}
	if p.build = append(p.build, build...); p.program == "" {
		p.program = name
	}
}

// inBin is shell text for a program's place in $BIN.
func inBin(name string) string { return `"$BIN"/` + cmdline.Quote(name) }

// launcher is shell text that makes a program in $BIN which runs command.
func launcher(name, command string) string {
	return fmt.Sprintf("printf '%%s\\n' '#!/bin/sh' %s > %s; chmod +x %[2]s",
		cmdline.Quote("exec "+command+` "$@"`), inBin(name))
}
