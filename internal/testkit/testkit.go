// Package testkit holds what the Go tests of several packages need.
package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// RealTempDir is t.TempDir without links in its path, as a project's root must be.
func RealTempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	return dir
}

// WriteTree makes a directory that holds files.
func WriteTree(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := RealTempDir(t)
	for name, text := range files {
		path := filepath.Join(dir, name)
		Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		Must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}
