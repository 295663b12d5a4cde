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
	"github.com/starcheck/starcheck/internal/suggest"
)

const scriptSuffix = ".star"

// A target is a path or an id that the user gave.
type target struct {
	given     string
	path      string // absolute; its directories are real
	isDir     bool
	test, row string
}

func (t target) dir() string {
	if t.isDir {
		return t.path
	}
	return filepath.Dir(t.path)
}

// locate reads a path or an id, looking for it in each of bases in turn.
func locate(given string, bases ...string) (target, error) {
	if given == "" {
		return target{}, errors.New("a path is empty")
	}
	readings := []target{{given: given, path: given}}
	if file, rest, ok := strings.Cut(given, scriptSuffix+"::"); ok {
		test, row, _ := strings.Cut(rest, "/")
		if test == "" || row == "" && strings.HasSuffix(rest, "/") {
			return target{}, fmt.Errorf("%s: an id is FILE::test_name or FILE::test_name/row", given)
		}
		readings = append(readings, target{given: given, path: file + scriptSuffix, test: test, row: row})
	}
	for _, base := range bases {
		for _, t := range readings {
			if !filepath.IsAbs(t.path) {
				t.path = base + "/" + t.path
			}
			if info, err := os.Stat(t.path); err == nil {
				t.isDir = info.IsDir()
				return t.resolved()
			} else if errors.Is(err, fs.ErrPermission) {
				return target{}, err
			}
		}
	}
	return target{}, missing(readings[len(readings)-1].path, bases[0])
}

// resolved follows the links among the target's directories. A script that is
// itself a link is known by its own name.
func (t target) resolved() (target, error) {
	dir, name := t.path, ""
	if !t.isDir {
		dir, name = filepath.Split(t.path)
	}
	dir, err := filepath.EvalSymlinks(dir)
	t.path = filepath.Join(dir, name)
	return t, err
}

func missing(path, base string) error {
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if filepath.IsAbs(dir) {
		base = ""
	}
	entries, _ := os.ReadDir(filepath.Join(base, dir)) // without them there is no suggestion
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	near := suggest.Nearest(name, names)
	if slices.Contains(names, name+scriptSuffix) {
		near = name + scriptSuffix
	}
	if near == "" {
		return fmt.Errorf("%s: no such file or directory", path)
	}
	return fmt.Errorf("%s: no such file or directory; did you mean %s?", path, dir+near)
}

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
		if isDir && !passedOver(name, "testdata", "stdlib", "vendor", "node_modules") {
			err = errors.Join(err, w.walk(path))
		} else if name == configFile && dir != w.root {
			inner := strings.TrimPrefix(dir, w.root+"/")
			w.warnings = append(w.warnings, fmt.Sprintf("%s/%s is not read in this run; `starcheck %[1]s` runs those cases with it", inner, configFile))
		} else if !isDir && strings.HasSuffix(name, scriptSuffix) && !passedOver(name, configFile) {
			w.files = append(w.files, path)
		}
	}
	return err
}

func passedOver(name string, others ...string) bool {
	return name[0] == '_' || name[0] == '.' || slices.Contains(others, name)
}
