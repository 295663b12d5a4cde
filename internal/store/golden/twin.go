package golden

import (
	"os"
	"path"
	"strings"
	"sync"
)

// Twins finds files whose paths differ only in case, which macOS and Windows take
// for one file. It lists each directory once. Its zero value is ready for concurrent use.
type Twins struct {
	mu   sync.Mutex
	dirs map[string]map[string][]string // by directory and name in lower case
}

// Of returns an existing twin of name, or "". Both are slash paths from root.
func (t *Twins) Of(root, name string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	found := []string{""}
	for part := range strings.SplitSeq(strings.ToLower(name), "/") {
		var deeper []string
		for _, dir := range found {
			for _, entry := range t.list(path.Join(root, dir))[part] {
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

func (t *Twins) list(dir string) map[string][]string {
	if t.dirs == nil {
		t.dirs = map[string]map[string][]string{}
	}
	if t.dirs[dir] == nil {
		names := map[string][]string{}
		entries, _ := os.ReadDir(dir) // what cannot be listed has no twins
		for _, entry := range entries {
			lower := strings.ToLower(entry.Name())
			names[lower] = append(names[lower], entry.Name())
		}
		t.dirs[dir] = names
	}
	return t.dirs[dir]
}
