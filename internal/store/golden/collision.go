package golden

import (
	"path"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// Collisions finds files whose paths differ only in case, which macOS and Windows take
// for one file. It lists each directory once. Its zero value is ready for concurrent use.
type Collisions struct {
	mu   sync.Mutex
	dirs map[string]map[string][]string // by directory and name in lower case
}

// Of returns an existing file whose path differs from name only in case, or "". Both are slash paths from root.
func (c *Collisions) Of(root, name string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := []string{""}
	for part := range strings.SplitSeq(strings.ToLower(name), "/") {
		var deeper []string
		for _, dir := range found {
			for _, entry := range c.list(path.Join(root, dir))[part] {
				deeper = append(deeper, path.Join(dir, entry))
			}
		}
		found = deeper
	}
	for _, other := range found {
		if other != name {
			return other
		}
	}
	return ""
}

func (c *Collisions) list(dir string) map[string][]string {
	if c.dirs == nil {
		c.dirs = map[string]map[string][]string{}
	}
	if c.dirs[dir] == nil {
		names := map[string][]string{}
		for _, name := range fsutil.Names(dir) {
			lower := strings.ToLower(name)
			names[lower] = append(names[lower], name)
		}
		c.dirs[dir] = names
	}
	return c.dirs[dir]
}
