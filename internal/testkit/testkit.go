// Package testkit holds what the Go tests of several packages need.
package testkit

import (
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
