package builtins

import (
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/internal/fsutil"
	"github.com/starcheck/starcheck/interp"
)

func sourceBuiltin() interp.Builtin {
	return interp.Builtin{
		Name: "source", Params: "path", Pure: true, Fn: source,
		Doc: `Returns the absolute path of a file beside the case file, or from the project root after "//".`,
	}
}

func source(c *interp.Call) (starlark.Value, error) {
	name := c.Text("path")
	if c.World() == nil && !strings.HasPrefix(name, "//") {
		return nil, c.Invalid("path", `must start with "//" here, where there is no case file`)
	}
	path := filepath.Clean(projectPath(c, name))
	if !fsutil.Within(c.Root(), path) {
		return nil, c.Invalid("path", "leads to %s, outside the project", path)
	}
	return starlark.String(path), nil
}
