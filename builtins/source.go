package builtins

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// sources holds the paths that source() has returned, which no case may change. They are kept by case file, because one
// evaluation of a top level may serve all its cases. Those of loaded modules are under "".
type sources struct {
	given sync.Map // a set of sourcePaths
}

type sourcePath struct{ file, path string }

func (s *sources) builtins() []eval.Builtin {
	return []eval.Builtin{{
		Name: "source", Params: "path", Pure: true, Fn: s.source,
		Doc: `Returns the absolute path of a file beside the case file, or from the project root after "//".

A case that changes that file fails; work on a copy().`,
	}}
}

func (s *sources) source(c *eval.Call) (starlark.Value, error) {
	name := c.Text("path")
	if c.World() == nil && !strings.HasPrefix(name, "//") {
		return nil, c.Invalid("path", `must start with "//" here, where there is no case file`)
	}
	path := filepath.Clean(projectPath(c, name))
	if !fsutil.Within(c.Root(), path) {
		return nil, c.Invalid("path", "leads to %s, outside the project", path)
	}
	file := ""
	if w := c.World(); w != nil {
		file = w.Case().File
		w.Watch(path, false, c.Locator())
	}
	s.given.Store(sourcePath{file, path}, true)
	if wildcard := strings.IndexAny(path[len(c.Root()):], "*?[{"); wildcard >= 0 {
		dir := filepath.Dir(path[:len(c.Root())+wildcard]) // for what glob() will make of it
		s.given.Store(sourcePath{file, dir}, true)
	}
	return starlark.String(path), nil
}

// gave reports whether source() has given path, or a directory above it, to the case's file.
func (s *sources) gave(c *eval.Call, path string) bool {
	for ; fsutil.Within(c.Root(), path) && path != "/"; path = filepath.Dir(path) {
		_, own := s.given.Load(sourcePath{c.World().Case().File, path})
		if _, loaded := s.given.Load(sourcePath{"", path}); own || loaded {
			return true
		}
	}
	return false
}

// watch arranges for the end of the case to check that cmd changed no path from source(). It looks for such paths in
// texts, in the command's variables and in its directory.
func (s *sources) watch(c *eval.Call, cmd world.Command, texts []string) {
	root, w := c.Root(), c.World()
	texts = append(slices.AppendSeq(slices.Clip(texts), maps.Values(cmd.Env)), w.Abs(cmp.Or(cmd.Dir, ".")))
	for _, text := range texts {
		for _, rest, found := strings.Cut(text, root); found; _, rest, found = strings.Cut(rest, root) {
			// The path may hold spaces, or end at one.
			for _, ends := range []string{"\n'\"", "\n'\" \t;|&<>():,"} {
				end := strings.IndexAny(rest+"\n", ends)
				if path := filepath.Clean(root + rest[:end]); w.InProject(path) && s.gave(c, path) {
					w.Watch(path, true, c.Locator())
				}
			}
		}
	}
}
