package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/caseid"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A Target is a path or an id that the user gave, and that exists.
type Target struct {
	given     string
	path      string // absolute; its directories are real
	isDir     bool
	name, row string
}

// Dir is the target's directory, or the one that holds it.
func (t Target) Dir() string {
	if t.isDir {
		return t.path
	}
	return filepath.Dir(t.path)
}

// ID is the target as an id from root.
func (t Target) ID(root string) string {
	file, _ := filepath.Rel(root, t.path) // both are absolute
	return caseid.ID{File: file, Name: t.name, Row: t.row}.String()
}

// Locate reads paths or ids, looking for each in each of bases in turn.
func Locate(paths []string, bases ...string) ([]Target, error) {
	targets := make([]Target, len(paths))
	for i, path := range paths {
		var err error
		if targets[i], err = locate(path, bases...); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

func locate(given string, bases ...string) (Target, error) {
	if given == "" {
		return Target{}, errors.New("a path is empty")
	}
	readings := caseid.Readings(given)
	for _, base := range bases {
		for _, id := range readings {
			t := Target{given: given, path: fsutil.From(base, id.File), name: id.Name, row: id.Row}
			switch info, err := os.Stat(t.path); {
			case errors.Is(err, fs.ErrPermission):
				return Target{}, err
			case err != nil || id.File != given && info.IsDir():
			case id.String() != given:
				return Target{}, fmt.Errorf("%s: an id is FILE::test_name or FILE::test_name/row", given)
			default:
				t.isDir = info.IsDir()
				return t.resolved()
			}
		}
	}
	return Target{}, missing(readings[min(1, len(readings)-1)].File, bases[0])
}

// resolved follows the links among the target's directories. A file that is itself a link is known by its own name.
func (t Target) resolved() (Target, error) {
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
	names := fsutil.Names(filepath.Join(base, dir))
	near := suggest.Nearest(name, names)
	if i := slices.IndexFunc(names, func(n string) bool { return n == name+filepath.Ext(n) }); i >= 0 {
		near = names[i]
	}
	if near == "" {
		return fmt.Errorf("%s: no such file or directory", path)
	}
	return fmt.Errorf("%s: no such file or directory; did you mean %s?", path, dir+near)
}
