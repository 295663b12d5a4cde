package builtins

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/interp"
)

func globBuiltin() interp.Builtin {
	return interp.Builtin{
		Name: "glob", Params: "pattern", Fn: glob,
		Doc: `Returns the sorted paths that match a pattern with *, ?, [a-z], {a,b} and ** for any depth.

Names that start with a dot match too. The paths are absolute if the pattern is.`,
	}
}

func glob(c *interp.Call) (starlark.Value, error) {
	base, pattern := splitGlob(c, c.Text("pattern"))
	if !doublestar.ValidatePattern(pattern) || pattern == "" || slices.Contains(strings.Split(pattern, "/"), "..") {
		_ = c.Invalid("pattern", "is not a valid glob")
	}
	if _, err := readable(c, base); err != nil {
		return nil, err
	}
	files := &sandboxFS{call: c, dir: base}
	matches, err := doublestar.Glob(files, pattern, doublestar.WithNoFollow())
	if err = errors.Join(files.refusal, err); err != nil {
		return nil, err
	}
	for i, name := range matches {
		matches[i] = path.Join(base, name)
	}
	slices.Sort(matches)
	return textList(slices.Compact(matches)), nil
}

// splitGlob cuts off the directories before the first wildcard. The path of the
// project is never a pattern, whatever brackets it has.
func splitGlob(c *interp.Call, full string) (base, pattern string) {
	known := ""
	for _, dir := range []string{caseDir(c), c.Root(), c.World().Dirs()["WORK"]} {
		if strings.HasPrefix(full, dir+"/") && len(dir) > len(known) {
			known = dir + "/"
		}
	}
	base, pattern = doublestar.SplitPattern(full[len(known):])
	return known + base, pattern
}

// sandboxFS is the files below dir that the script may read.
type sandboxFS struct {
	call    *interp.Call
	dir     string
	refusal error // the first; doublestar passes over errors
}

func (s *sandboxFS) Open(name string) (fs.File, error) {
	resolved, err := s.resolve(name)
	if err != nil {
		return nil, err
	}
	return os.Open(resolved)
}

func (s *sandboxFS) Stat(name string) (fs.FileInfo, error) {
	resolved, err := s.call.World().Readable(s.dir + "/" + name)
	if err != nil {
		return nil, err
	}
	return os.Stat(resolved)
}

func (s *sandboxFS) ReadDir(name string) ([]fs.DirEntry, error) {
	resolved, err := s.resolve(name)
	if err != nil {
		return nil, err
	}
	return os.ReadDir(resolved)
}

func (s *sandboxFS) resolve(name string) (string, error) {
	resolved, err := s.call.World().Readable(s.dir + "/" + name)
	if err = errors.Join(err, s.call.Context().Err()); s.refusal == nil {
		s.refusal = err
	}
	return resolved, err
}

func textList(texts []string) *starlark.List {
	items := make([]starlark.Value, len(texts))
	for i, text := range texts {
		items[i] = starlark.String(text)
	}
	return starlark.NewList(items)
}
