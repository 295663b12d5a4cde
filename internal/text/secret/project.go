package secret

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// maxScript is the limit on a script's size.
const maxScript = 8 << 20

// ExceptSpeltIn returns the set without the values that occur in a script or a file's name under root. The project is
// searched lazily, when a text first holds the value.
func (set Set) ExceptSpeltIn(root string) Set {
	set = slices.Clone(set)
	for i, s := range set {
		set[i].public = sync.OnceValue(func() bool { return occursIn(root, cmp.Or(s.plain, s.text())) })
	}
	return set
}

// occursIn reports whether text is in a script or in a file's name under root.
func occursIn(root, text string) (found bool) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return nil //nolint:nilerr // an unreadable file makes no value public
		}
		name := entry.Name()
		switch hidden := name[0] == '.' || name == "node_modules" || name == "vendor"; {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden:
		case strings.Contains(name, text):
			found = true
		case strings.HasSuffix(name, ".star"):
			source, _ := fsutil.ReadFile(path, maxScript)
			found = strings.Contains(source, text)
		}
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
