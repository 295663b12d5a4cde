package plan

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// claimed is a file or directory, and the format that claimed it.
type claimed struct {
	format.File
	by format.Format
}

func (c claimed) read() []*Entry {
	cases, err := c.by.Cases(c.File)
	return entriesOf(c.Name, cases, err)
}

// A searcher finds what the formats claim under one target.
type searcher struct {
	Source
	target   Target
	seen     map[string]bool // real directories
	found    []claimed
	warnings []string
}

// search returns the claimed paths under a target, in order.
func (s Source) search(t Target) (found []claimed, warnings []string, err error) {
	w := &searcher{Source: s, target: t, seen: map[string]bool{}}
	if t.isDir {
		err = w.walk(t.path)
	}
	for _, f := range s.Formats {
		from, _ := slices.BinarySearch(f.Listed, t.path)
		for _, file := range f.Listed[from:] {
			if !strings.HasPrefix(file, t.path) {
				break
			} else if fsutil.Within(t.path, file) {
				w.add(file, f.Format)
			}
		}
	}
	if !t.isDir && len(w.found) == 0 {
		w.tryClaim(format.Path{Abs: t.path})
	}
	return w.found, w.warnings, err
}

func (w *searcher) add(abs string, by format.Format) {
	name := abs
	if fsutil.Within(w.Root, abs) {
		name, _ = filepath.Rel(w.Root, abs) // both are absolute
	}
	w.found = append(w.found, claimed{format.File{Name: name, Abs: abs, Given: w.target.given}, by})
}

// tryClaim gives path to the first format that claims it, and reports whether one did.
func (w *searcher) tryClaim(path format.Path) bool {
	path.Named, path.InNamed = path.Abs == w.target.path, filepath.Dir(path.Abs) == w.target.path
	path.Warn = func(text string) { w.warnings = append(w.warnings, text) }
	for _, f := range w.Formats {
		if abs := f.Claim(path); abs != "" {
			w.add(abs, f.Format)
			return true
		}
	}
	return false
}

// walk follows a link to a directory only within the project, and visits each directory once.
func (w *searcher) walk(dir string) error {
	if w.seen[dir] {
		return nil
	}
	w.seen[dir] = true
	entries, err := os.ReadDir(dir)
	if w.tryClaim(format.Path{Abs: dir, IsDir: true, Entries: entries}) {
		return err
	}
	for _, entry := range entries {
		name, isDir := entry.Name(), entry.IsDir()
		path := filepath.Join(dir, name)
		if entry.Type() == fs.ModeSymlink {
			if linked, err := locate(path, dir); err == nil && linked.isDir {
				path, isDir = linked.path, true
			}
		}
		if !isDir {
			w.tryClaim(format.Path{Abs: path})
		} else if !isIgnoredDir(name) && (entry.IsDir() || fsutil.Within(w.Root, path)) {
			err = errors.Join(err, w.walk(path))
		}
	}
	return err
}

func isIgnoredDir(dir string) bool {
	return dir[0] == '_' || dir[0] == '.' ||
		slices.Contains([]string{"testdata", "stdlib", "vendor", "node_modules"}, dir)
}
