package builtins

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/script/eval"
)

func globBuiltin() eval.Builtin {
	return eval.Builtin{
		Name: "glob", ReadsFiles: true, Params: "pattern, allow_empty=None", Fn: glob,
		Doc: `Returns the sorted paths that match a pattern with *, ?, [a-z], {a,b} and ** for any depth.

Names that start with a dot match too. The paths are absolute if the pattern is, or if it
starts with ~/, $HOME, $WORK or $TMPDIR.

A loop straight over a glob without matches is an error, unless allow_empty is True.
With False, no match is an error outside a loop too.`,
	}
}

func glob(c *eval.Call) (starlark.Value, error) {
	allowEmpty := c.Given("allow_empty") && c.Bool("allow_empty")
	base, pattern := splitGlob(c, c.World().ExpandPath(c.Text("pattern")))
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
	if len(matches) == 0 && !allowEmpty && (c.Given("allow_empty") || c.FeedsLoop()) {
		return nil, eval.Mistake(
			fmt.Sprintf("glob: nothing matches %q, so nothing would be checked", c.Text("pattern")),
			"the project's files are found with glob(source(...)); if there may be none, pass allow_empty = True")
	}
	for i, name := range matches {
		if matches[i] = path.Join(base, name); c.World().ExpandPath(matches[i]) != matches[i] {
			matches[i] = "./" + matches[i] // a file that is really named ~ or $HOME
		}
	}
	slices.Sort(matches)
	return starlark.NewList(tupleOf(slices.Compact(matches), textValue)), nil
}

// splitGlob cuts off the directories before the first wildcard. The path of the
// project or of one of the case's directories is never a pattern, whatever brackets it has.
func splitGlob(c *eval.Call, full string) (base, pattern string) {
	known := ""
	for _, dir := range slices.AppendSeq([]string{caseDir(c), c.Root()}, maps.Values(c.World().Dirs())) {
		if strings.HasPrefix(full, dir+"/") && len(dir) > len(known) {
			known = dir + "/"
		}
	}
	base, pattern = doublestar.SplitPattern(full[len(known):])
	return known + base, pattern
}

// sandboxFS is the files below dir that the script may read.
type sandboxFS struct {
	call    *eval.Call
	dir     string
	refusal error // the first sandbox error, kept because doublestar ignores errors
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
