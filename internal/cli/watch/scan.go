package watch

import (
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// maxRead bounds the files whose content is compared; larger ones go by size and time.
const maxRead = 1 << 20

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

// scan watches every directory, before reading it, and returns the changes since the last scan.
func (w *Watcher) scan() ([]change, error) {
	var changes []change
	files := make(map[string]file, len(w.files))
	err := filepath.WalkDir(w.root, func(abs string, entry fs.DirEntry, err error) error {
		path, _ := filepath.Rel(w.root, abs)
		switch {
		case err != nil && path == ".":
			return explain(abs, err)
		case err != nil: // it is gone, or closed to the cases too
		case entry.IsDir() && path != "." && (slices.Contains(w.own.Paths, abs) || isToolDir(abs, path)):
			return filepath.SkipDir
		case entry.IsDir():
			if err := w.add(abs); err != nil && !sys.IsMissing(err) && !errors.Is(err, fs.ErrPermission) {
				return explain(abs, err)
			}
		default:
			if c, ok := w.examine(path); ok {
				if files[path] = c.now; c.now != c.was {
					changes = append(changes, c)
				}
			}
		}
		return nil
	})
	for path, was := range w.files {
		if _, ok := files[path]; !ok {
			changes = append(changes, change{path: path, was: was})
		}
	}
	w.files = files
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.path, b.path) })
	return changes, err
}

// examine compares a file with the last scan. It reports false for one that is not followed.
func (w *Watcher) examine(path string) (change, bool) {
	abs := filepath.Join(w.root, path)
	if isScratch(path) || slices.Contains(w.own.Paths, abs) {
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
	if info.Size() > maxRead {
		return c, true
	}
	if text, err := fsutil.ReadFile(abs, maxRead); err == nil {
		data := []byte(text)
		c.now.read, c.now.sum, c.now.binary = true, crc32.ChecksumIEEE(data), slices.Contains(data, 0)
		c.appended = c.appended && old.Size() < int64(len(data)) && crc32.ChecksumIEEE(data[:old.Size()]) == c.was.sum
	}
	return c, true
}
