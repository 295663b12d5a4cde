package suite

import (
	"os"
	"path/filepath"

	"github.com/starcheck/starcheck/internal/fsutil"
)

// findRoot returns the project root for the real directory start, seen from cwd.
func findRoot(start, cwd string) string {
	for _, markers := range [][]string{{configFile}, {".git", "go.mod"}} {
		if dir, ok := nearestWith(start, markers); ok {
			return dir
		}
	}
	if fsutil.Within(cwd, start) {
		return cwd
	}
	return start
}

func nearestWith(dir string, markers []string) (string, bool) {
	for {
		for _, marker := range markers {
			if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
				return dir, true
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// realDir returns dir, or the current directory for "", as an absolute path without links.
func realDir(dir string) (string, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}
