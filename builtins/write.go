package builtins

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"golang.org/x/tools/txtar"

	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

const (
	plainMode      = 0o644
	executableMode = 0o755
)

func fileWriters() []eval.Builtin {
	return []eval.Builtin{{
		Name: "write", Params: "path, text, executable=False",
		Doc: "Writes a text or bytes to a file as it is, making the directories above it.",
		Fn: func(c *eval.Call) (starlark.Value, error) {
			path, text, executable := c.Text("path"), c.Text("text"), c.Bool("executable")
			return act(c, func(w *world.World) error { return writeFile(w, path, text, executable) })
		},
	}, {
		Name: "files", Params: "files", Fn: writeFiles,
		Doc: `Writes several files, from a dict of path to text ` +
			`or from a text in which a line "-- path --" starts each file.

Texts are dedented.`,
	}, {
		Name: "mkdir", Params: "path",
		Doc: "Makes a directory and those above it.",
		Fn: onPath((*world.World).Writable, func(_ *eval.Call, path string) error {
			return fsutil.MkdirAll(path, executableMode)
		}),
	}, {
		Name: "remove", Params: "path",
		Doc: "Removes a file, a link, or a directory with all that is in it. The path must exist.",
		Fn: onPath((*world.World).WritableEntry, func(_ *eval.Call, path string) error {
			if _, err := os.Lstat(path); err != nil {
				return err
			}
			return fsutil.Remove(path)
		}),
	}, {
		Name: "chmod", Params: "path, mode",
		Doc: `Sets a file's mode, given as a number such as 0o755 or an octal text such as "755".`,
		Fn:  onPath((*world.World).Writable, chmod),
	}, {
		Name: "symlink", Params: "target, path",
		Doc: "Makes path a symbolic link to target, which need not exist.",
		Fn: onPath((*world.World).WritableEntry, func(c *eval.Call, path string) error {
			target := c.Text("target")
			if err := errors.Join(c.Err(), fsutil.MkdirAll(filepath.Dir(path), executableMode)); err != nil {
				return err
			}
			return fsutil.Symlink(c.World().ExpandPath(target), path)
		}),
	}, {
		Name: "copy", Params: `src, dst="."`, Fn: copyFiles,
		Doc: `Copies a file, or what is in a directory, keeping modes and links and leaving the copy writable.

A link of the project's that would lead back into the project is replaced by what it leads to.`,
	}}
}

// onPath makes the function of a built-in that acts on its path argument. allowed resolves the path and
// checks it against the sandbox.
func onPath(allowed func(*world.World, string) (string, error), work func(*eval.Call, string) error) builtinFunc {
	return func(c *eval.Call) (starlark.Value, error) {
		path := c.Text("path")
		return act(c, func(w *world.World) error {
			resolved, err := allowed(w, path)
			if err != nil {
				return err
			}
			return work(c, resolved)
		})
	}
}

func writeFile(w *world.World, path, text string, executable bool) error {
	resolved, err := w.Writable(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(plainMode)
	if executable {
		mode = executableMode
	}
	return fsutil.WriteFileAll(resolved, text, mode)
}

func writeFiles(c *eval.Call) (starlark.Value, error) {
	var files []txtar.File
	if _, isDict := c.Value("files").(*starlark.Dict); isDict {
		for _, entry := range c.Entries("files") {
			files = append(files,
				txtar.File{Name: entry.Key, Data: []byte(match.Dedent(c.TextOf("files", entry.Value)))})
		}
	} else {
		archive := match.Dedent(strings.TrimPrefix(c.Text("files"), "\uFEFF"))
		if files = txtar.Parse([]byte(archive)).Files; len(files) == 0 {
			_ = c.Invalid("files", `has no line such as "-- name.txt --" at its left margin`)
		}
	}
	seen := map[string]bool{}
	for _, file := range files {
		name := filepath.Clean(c.World().Abs(file.Name))
		if seen[name] {
			_ = c.Invalid("files", "names %s twice", filepath.Clean(file.Name))
		}
		seen[name] = true
	}
	return act(c, func(w *world.World) error {
		for _, file := range files {
			if err := writeFile(w, file.Name, string(file.Data), false); err != nil {
				return err
			}
		}
		return nil
	})
}

func chmod(c *eval.Call, path string) error {
	given := c.Value("mode")
	digits, base := given.String(), 10
	if text, ok := given.(starlark.String); ok {
		digits, base = string(text), 8
	}
	mode, err := strconv.ParseUint(digits, base, 12)
	// Decimal 644 or 755 is above 0o777, so its value shows the mistake.
	// Decimal 400 or 444 is not, so only the source text can show it.
	looksDecimal := mode > 0o777 && mode <= 777 || mode > 7 && !strings.ContainsAny(digits, "89") && c.InDecimal("mode")
	if err != nil || base == 10 && looksDecimal {
		return c.Invalid("mode", `must be octal, as in 0o755 or "755", not %v`, given)
	}
	return fsutil.Chmod(path, uint32(mode))
}

func copyFiles(c *eval.Call) (starlark.Value, error) {
	src, dst := c.Text("src"), c.Text("dst")
	return act(c, func(w *world.World) error {
		from, err := w.Readable(src)
		if err != nil {
			return err
		}
		to, err := w.Writable(dst)
		if err != nil {
			return err
		}
		if (fsutil.IsDir(to) || strings.HasSuffix(dst, "/")) && !fsutil.IsDir(from) {
			// The name is as given, which a link's target may not have.
			to = filepath.Join(to, filepath.Base(w.ExpandPath(src)))
		}
		allow := func(path string) error {
			_, err := w.WritableEntry(path)
			return err
		}
		if !w.InProject(from) {
			return fsutil.Copy(c.Context(), from, to, allow)
		}
		return fsutil.CopyFollowing(c.Context(), from, to, allow, func(link, to string) string {
			return copySource(w, w.Original(link), to)
		})
	})
}

// copySource returns the path to copy for an entry of the project. That is the entry itself, unless it is
// a link whose copy at to would still point into the project and so let the case change it.
func copySource(w *world.World, entry, to string) string {
	target, err := os.Readlink(entry)
	if err != nil {
		return entry
	}
	if resolved, ok := fsutil.ResolveExisting(fsutil.From(filepath.Dir(to), target)); ok && w.InProject(resolved) {
		return resolved
	}
	return entry
}
