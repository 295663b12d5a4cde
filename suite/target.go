package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// Locate returns the root of the project that Run would use for paths, and each
// path as an id from that root. One that does not exist is taken to be such an id.
func Locate(cfg Config, paths ...string) (root string, ids []string, err error) {
	cwd, err := realDir(cfg.Dir)
	if err != nil {
		return "", nil, fmt.Errorf("cannot use the current directory: %w", err)
	}
	here := findRoot(cwd, cwd)
	root = here
	for i, id := range paths {
		if t, err := locate(id, cwd, here); err == nil {
			if i == 0 {
				root = findRoot(t.dir(), cwd)
			}
			id, _ = filepath.Rel(root, t.path) // both are absolute
			if t.test != "" {
				id += "::" + t.test
			}
			if t.row != "" {
				id += "/" + t.row
			}
		}
		ids = append(ids, id)
	}
	return root, ids, nil
}
