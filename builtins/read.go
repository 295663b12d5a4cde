package builtins

import (
	"os"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/script/value"
	"github.com/starcheck/starcheck/internal/store/golden"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

func fileReaders() []eval.Builtin {
	return []eval.Builtin{{
		Name: "read", ReadsFiles: true, Params: "path",
		Doc: "Returns a file's content, byte for byte.",
		Fn: reading("path", func(_ *eval.Call, path string) (starlark.Value, error) {
			text, err := fsutil.ReadFile(path, maxText)
			return starlark.String(text), err
		}),
	}, {
		Name: "exists", ReadsFiles: true, Params: "path", Unused: "wrap it in assert_true()",
		Doc: "Returns whether there is a file or directory at path. Links are followed.",
		Fn:  exists,
	}, globBuiltin(), {
		Name: "tree", ReadsFiles: true, Params: `dir="."`, Unused: "pass it to golden()",
		Doc: "Returns a directory's names, executable bits, links and contents as they are now, " +
			"for golden() or assert_eq().",
		Fn: reading("dir", func(c *eval.Call, dir string) (starlark.Value, error) {
			listing, err := golden.Tree(c.Context(), dir, c.World().Original)
			return &tree{text: listing.Text, modes: listing.Modes}, err
		}),
	}, {
		Name: "cd", Params: "path",
		Doc: "Changes the case's current directory.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			path := c.Text("path")
			return act(c, func(w *world.World) error { return w.Chdir(path) })
		},
	}, {
		Name: "abspath", Params: `path="."`,
		Doc: "Returns the absolute path of path, from the case's current directory. A leading ~ or $HOME expands.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			return starlark.String(filepath.Clean(c.World().Abs(c.Text("path")))), nil
		},
	}}
}

func exists(c *eval.Call) (starlark.Value, error) {
	path := c.Text("path")
	resolved, err := readable(c, path)
	if err != nil && c.Err() == nil {
		// A link in the sandbox may lead out of it, as a virtual environment's python does.
		dir, name := filepath.Split(strings.TrimRight(c.World().ExpandPath(path), "/"))
		if parent, refusal := c.World().Readable(dir + "."); refusal == nil {
			if _, notLink := os.Readlink(parent + "/" + name); notLink == nil {
				resolved, err = parent+"/"+name, nil
			}
		}
	}
	if err != nil {
		return nil, err
	}
	if _, err = os.Stat(resolved); sys.IsMissing(err) {
		return starlark.False, nil
	}
	return starlark.True, err
}

// reading makes the function of a built-in that reads at one path.
func reading(param string, read func(*eval.Call, string) (starlark.Value, error)) builtinFunc {
	return func(c *eval.Call) (starlark.Value, error) {
		resolved, err := readable(c, c.Text(param))
		if err != nil {
			return nil, err
		}
		v, err := read(c, resolved)
		return v, limited(err)
	}
}

// readable resolves path if the sandbox allows reading it. A read inside the project marks the call as
// pure, since every case would get the same result.
func readable(c *eval.Call, path string) (string, error) {
	if err := c.Err(); err != nil {
		return "", err
	}
	w := c.World()
	resolved, err := w.Readable(path)
	if err == nil && w.InProject(path) && w.InProject(resolved) {
		c.Pure()
	}
	return resolved, err
}

// A tree is a directory as it was, in the form that golden files hold.
type tree struct {
	value.Opaque
	text  string
	modes []int
}

func (t *tree) Type() string   { return "tree" }
func (t *tree) String() string { return t.text }

// Attr gives snapshot() in files.star the modes, which the text leaves out.
func (t *tree) Attr(name string) (starlark.Value, error) {
	if name != "_modes" {
		return nil, nil
	}
	return tupleOf(t.modes, func(mode int) starlark.Value { return starlark.MakeInt(mode) }), nil
}

func (t *tree) AttrNames() []string { return nil }

// CompareSameType compares what the trees hold; otherwise != would always be true.
func (t *tree) CompareSameType(op syntax.Token, y starlark.Value, depth int) (bool, error) {
	return starlark.CompareDepth(op, starlark.String(t.text), starlark.String(y.String()), depth)
}
