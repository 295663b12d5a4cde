package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/clitest"
	"github.com/starcheck/starcheck/internal/fsutil"
)

// A walker finds scripts and clitest directories.
type walker struct {
	root     string
	seen     map[string]bool // real directories
	files    []string
	warnings []string
}

// walk follows a link to a directory only within the project, and visits each directory once.
func (w *walker) walk(dir string) error {
	if w.seen[dir] || !fsutil.Within(w.root, dir) {
		return nil
	}
	w.seen[dir] = true
	entries, err := os.ReadDir(dir)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isClitestFile(e.Name()) }) {
		if clitest.IsCase(dir) {
			w.files = append(w.files, dir) // and all else in it is a fixture
			return err
		}
		w.warnings = append(w.warnings, strings.TrimPrefix(dir, w.root+"/")+": "+clitest.Incomplete(dir))
	}
	for _, entry := range entries {
		name, isDir := entry.Name(), entry.IsDir()
		path := filepath.Join(dir, name)
		if entry.Type() == fs.ModeSymlink {
			if linked, err := locate(path, dir); err == nil && linked.isDir {
				path, isDir = linked.path, true
			}
		}
		switch {
		case isDir && !passedOver(name, "testdata", "stdlib", "vendor", "node_modules"):
			err = errors.Join(err, w.walk(path))
		case name == configFile && dir != w.root:
			inner := strings.TrimPrefix(dir, w.root+"/")
			w.warnings = append(w.warnings, fmt.Sprintf("%s/%s is not read in this run; `starcheck %[1]s` runs those cases with it", inner, configFile))
		case !isDir && strings.HasSuffix(name, scriptSuffix) && !passedOver(name, configFile):
			w.files = append(w.files, path)
		}
	}
	return err
}

func passedOver(name string, others ...string) bool {
	return name[0] == '_' || name[0] == '.' || slices.Contains(others, name)
}

// casesIn returns the files and directories that are the target's cases, in order.
func (p *project) casesIn(t target) ([]string, error) {
	if !t.isDir {
		if isClitestFile(filepath.Base(t.path)) && clitest.IsCase(t.dir()) {
			return []string{t.dir()}, nil
		}
		return []string{t.path}, nil
	}
	w := walker{root: p.root, seen: map[string]bool{}}
	err := w.walk(t.path)
	p.warnings = append(p.warnings, w.warnings...)
	for _, file := range p.littlecheck {
		if fsutil.Within(t.path, file) {
			w.files = append(w.files, file)
		}
	}
	return w.files, err
}
