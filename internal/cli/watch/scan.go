package watch

import (
	"cmp"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// Contents are compared up to these sizes. Other files go by their size and time.
const (
	maxRead     = 1 << 20
	maxScanRead = 64 << 20 // of new files in one scan, so that a huge tree does not hold up the first run
)

// A file is what a scan remembers of one. The zero value is a missing file.
type file struct {
	info   fs.FileInfo
	read   bool // sum and binary are known
	sum    uint32
	binary bool
}

// A change is a file that differs between two scans, if only in its time.
type change struct {
	byBuild  bool
	path     string
	was, now file
	appended bool
}

func (c change) sameContent() bool {
	return c.was.read && c.now.read && c.was.sum == c.now.sum && c.was.info.Mode() == c.now.info.Mode()
}

// A pathSet holds paths from the root, each standing for all that is below it.
type pathSet map[string]bool

// wholeTree returns the set of everything.
func wholeTree() pathSet { return pathSet{".": true} }

// holdsAbove reports whether the set has a directory above path.
func (s pathSet) holdsAbove(path string) bool {
	return path != "." && (s[filepath.Dir(path)] || s.holdsAbove(filepath.Dir(path)))
}

// scan returns the changes to the given paths since they were last scanned. It adds every link to paths, since
// no event names a link when its target changes.
func (w *Watcher) scan(paths pathSet) (changes []change, err error) {
	maps.Copy(paths, w.links)
	w.links = pathSet{} // walk finds those that remain
	seen := map[string]bool{}
	w.readBudget = maxScanRead
	for top := range paths {
		if !paths.holdsAbove(top) && !w.isBelowIgnored(top) {
			err = cmp.Or(err, w.walk(top, func(c change) {
				if seen[c.path] = true; c.now != c.was {
					changes = append(changes, c)
				}
			}))
		}
	}
	for path, was := range w.files {
		if !seen[path] && (paths[path] || paths.holdsAbove(path)) {
			changes = append(changes, change{path: path, was: was})
			delete(w.files, path)
		}
	}
	for _, c := range changes {
		if c.now.info != nil {
			w.files[c.path] = c.now
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.path, b.path) })
	return changes, err
}

// walk visits the files at or below top, and watches each directory before reading it.
func (w *Watcher) walk(top string, visit func(change)) error {
	return filepath.WalkDir(filepath.Join(w.root, top), func(abs string, entry fs.DirEntry, err error) error {
		path, _ := filepath.Rel(w.root, abs)
		switch {
		case err != nil && path == ".":
			return explain(abs, err)
		case err != nil: // it is gone, or the cases cannot read it either
		case entry.IsDir() && w.isIgnoredDir(path):
			return filepath.SkipDir
		case entry.IsDir():
			w.dirs[abs] = true
			if err := w.add(abs); err != nil && !sys.IsMissing(err) && !errors.Is(err, fs.ErrPermission) {
				return explain(abs, err)
			}
		default:
			if entry.Type() == fs.ModeSymlink {
				w.links[path] = true
			}
			if c, ok := w.examine(path); ok {
				visit(c)
			}
		}
		return nil
	})
}

func (w *Watcher) isIgnoredDir(path string) bool {
	abs := filepath.Join(w.root, path)
	return path != "." && (slices.Contains(w.own.Paths, abs) || isToolDir(abs, path))
}

func (w *Watcher) isBelowIgnored(path string) bool {
	return path != "." && (w.isIgnoredDir(filepath.Dir(path)) || w.isBelowIgnored(filepath.Dir(path)))
}

// examine compares a file with the last scan. It reports false for one that is not followed.
func (w *Watcher) examine(path string) (change, bool) {
	abs := filepath.Join(w.root, path)
	if isTempFile(path) || slices.Contains(w.own.Paths, abs) {
		return change{}, false
	}
	info, err := os.Stat(abs)
	if err != nil || !info.Mode().IsRegular() ||
		slices.ContainsFunc(w.own.Files, func(own fs.FileInfo) bool { return os.SameFile(own, info) }) {
		return change{}, false
	}
	c := change{path: path, was: w.files[path], now: file{info: info}}
	old := c.was.info
	if old != nil && os.SameFile(old, info) && old.Size() == info.Size() && old.Mode() == info.Mode() &&
		old.ModTime().Equal(info.ModTime()) {
		c.now = c.was
		return c, true
	}
	c.appended = old != nil && os.SameFile(old, info) && old.Size() < info.Size()
	if info.Size() > maxRead || info.Size() > w.readBudget && old == nil && filepath.Ext(path) != ".star" {
		return c, true
	}
	w.readBudget -= info.Size()
	if text, err := fsutil.ReadFile(abs, maxRead); err == nil {
		data := []byte(text)
		c.now.read, c.now.sum, c.now.binary = true, crc32.ChecksumIEEE(data), slices.Contains(data, 0)
		c.appended = c.appended && old.Size() < int64(len(data)) && crc32.ChecksumIEEE(data[:old.Size()]) == c.was.sum
	}
	return c, true
}
