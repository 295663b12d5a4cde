package world

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

// maxWatchedBelow bounds the entries of one directory that are watched, as each costs two system calls.
const maxWatchedBelow = 1000

// A watchedFile is a file of the project that the case must leave as it is.
type watchedFile struct {
	before fs.FileInfo // nil if there was none
	locate func(*event.Failure)
}

// Watch makes the case fail, where locate says, if the file at path has changed by its end.
// With below, a directory stands for the files under it, hidden ones aside, and a missing file must stay so.
func (w *World) Watch(path string, below bool, locate func(*event.Failure)) {
	if w.watched == nil {
		w.watched = map[string]watchedFile{}
	}
	if _, known := w.watched[path]; known {
		return
	}
	info, _ := os.Stat(path)
	if below || info != nil && !info.IsDir() {
		w.watched[path] = watchedFile{info, locate}
	}
	if info == nil || !info.IsDir() || !below {
		return
	}
	room := maxWatchedBelow
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error { // what can't be read is left out
		switch room--; {
		case room < 0:
			return fs.SkipAll
		case err != nil || name == path:
		case entry.IsDir() && entry.Name()[0] == '.':
			return fs.SkipDir
		case !entry.IsDir() && entry.Name()[0] != '.':
			w.Watch(name, false, locate)
		}
		return nil
	})
}

// change says in one word how the file has changed, or returns "".
func (f watchedFile) change(path string) string {
	now, _ := os.Stat(path)
	switch before := f.before; {
	case before == nil && now == nil:
	case before == nil:
		return "created"
	case now == nil:
		return "removed"
	case !now.Mode().IsRegular() && now.Mode() == before.Mode():
	case !os.SameFile(before, now), now.Size() != before.Size(), now.Mode() != before.Mode(),
		!now.ModTime().Equal(before.ModTime()):
		return "changed"
	}
	return ""
}

// judgeWatched returns the failure for the first watched file that has changed, or nil.
func (w *World) judgeWatched() error {
	for _, path := range slices.Sorted(maps.Keys(w.watched)) {
		if how := w.watched[path].change(path); how != "" {
			f := &event.Failure{
				Kind: event.KindError,
				Message: fmt.Sprintf("%s, which source() gave from the project itself, was %s while the case ran",
					strings.TrimPrefix(path, w.Root()+"/"), how),
				Notes: []event.Note{phrase.Hint(
					`work on a copy, made with copy(source(...)); ` +
						`a path that is meant to change starts from getenv("ROOT")`)},
			}
			w.watched[path].locate(f)
			return f
		}
	}
	return nil
}
