package watch

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// isToolDir reports whether a directory belongs to a tool, such as .git, node_modules or a cache.
func isToolDir(abs, path string) bool {
	has := func(name string) bool { return fsutil.Exists(filepath.Join(abs, name)) }
	name := filepath.Base(path)
	switch name {
	case ".git", ".starcheck", "node_modules", "__pycache__":
		return true
	case "target":
		if path == name || has("../Cargo.toml") || has("../pom.xml") {
			return true
		}
	}
	return name[0] == '.' && !isFixture(path) || strings.HasSuffix(name, ".egg-info") || has("CACHEDIR.TAG") ||
		has("pyvenv.cfg")
}

// isTempFile reports whether a file is a log, or a temporary file of an editor or a file manager.
func isTempFile(path string) bool {
	name, ext := filepath.Base(path), filepath.Ext(path)
	return strings.HasSuffix(name, "~") || strings.HasPrefix(name, ".#") || name == ".DS_Store" ||
		strings.HasPrefix(name, "#") && strings.HasSuffix(name, "#") ||
		strings.HasPrefix(name, ".") && strings.HasPrefix(ext, ".sw") ||
		ext == ".log" && !isFixture(path)
}

func isFixture(path string) bool { return under(path, "testdata", "fixtures") }

// isBuildOutput reports whether a file is in a usual directory for build output.
func isBuildOutput(path string) bool {
	return !isFixture(path) && filepath.Ext(path) != ".star" && under(path, "build", "dist", "out", "obj", "coverage")
}

// isSource reports whether a file is of a kind that people write.
func isSource(path string) bool {
	const extensions = ".star .go .mod .rs .toml .py .js .mjs .cjs .jsx .ts .tsx .c .h .cc .cpp .hpp .java .kt .cs " +
		".swift .zig .hs .ml .rb .pl .php .lua .sh .bash .zsh .fish "
	ext := filepath.Ext(path)
	return isFixture(path) || ext != "" && strings.Contains(extensions, ext+" ") ||
		slices.Contains([]string{"Makefile", "package.json", "assert.txt"}, filepath.Base(path))
}

func under(path string, dirs ...string) bool {
	return slices.ContainsFunc(strings.Split(filepath.Dir(path), "/"),
		func(dir string) bool { return slices.Contains(dirs, dir) })
}
