// Package scaffold writes a project's starcheck.star and first case.
package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

const configFile = "starcheck.star"

// A Result says what Write found and wrote.
type Result struct {
	Kind    string // such as "Go"; "" if the project is of no known kind
	Program string // what the first case runs; "" if no program was found
	Suites  []Suite
	Files   []string // from the project's directory, the case last
}

// Write sets up the project in dir. It writes both files or neither, and replaces nothing.
func Write(dir string, getenv func(string) string) (Result, error) {
	if fsutil.Exists(filepath.Join(dir, configFile)) {
		return Result{}, fmt.Errorf("%s exists, so nothing was written; "+
			"`starcheck` runs the cases, and `starcheck doc suite` explains the settings", configFile)
	}
	s := detector{FS: os.DirFS(dir), getenv: getenv}
	s.found = s.suites()
	p, err := s.detect()
	if err != nil {
		return Result{}, err
	}
	if err := create(filepath.Join(dir, configFile), p.config(s.found)); err != nil {
		return Result{}, err
	}
	name, err := createCase(dir, p.firstCase())
	if err != nil {
		return Result{}, errors.Join(err, os.Remove(filepath.Join(dir, configFile)))
	}
	return Result{Kind: p.kind, Program: p.program, Suites: s.found, Files: []string{configFile, name}}, nil
}

// createCase saves a case under the first name that is free.
func createCase(dir, text string) (string, error) {
	if err := os.MkdirAll(filepath.Join(dir, "tests"), 0o777); err != nil {
		return "", fmt.Errorf("cannot make a directory for the cases: %w", err)
	}
	name := "tests/first.star"
	for n := 2; ; n++ {
		if err := create(filepath.Join(dir, name), text); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
		name = fmt.Sprintf("tests/first%d.star", n)
	}
}

func create(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
