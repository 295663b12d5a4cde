package project

import (
	"fmt"

	"github.com/starcheck/starcheck/internal/format/star"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// currentProject returns the real current directory, and the root of the project that holds it.
func currentProject(cfg Config) (dir, root string, err error) {
	if dir, err = fsutil.Real(cfg.Dir); err != nil {
		return "", "", fmt.Errorf("cannot use the current directory: %w", err)
	}
	return dir, findRoot(dir, dir), nil
}

// Locate returns the root of the project that Run would use for paths, and each
// path as an id from that root. One that does not exist is taken to be such an id.
func Locate(cfg Config, paths ...string) (root string, ids []string, err error) {
	dir, here, err := currentProject(cfg)
	if err != nil {
		return "", nil, err
	}
	root = here
	for i, id := range paths {
		if found, err := plan.Locate(paths[i:i+1], dir, here); err == nil {
			if i == 0 {
				root = findRoot(found[0].Dir(), dir)
			}
			id = found[0].ID(root)
		}
		ids = append(ids, id)
	}
	return root, ids, nil
}

// findRoot returns the project root for the real directory start, seen from cwd.
func findRoot(start, cwd string) string {
	for _, markers := range [][]string{{star.ConfigFile}, {".git", "go.mod"}} {
		if dir := fsutil.FindUp(start, markers...); dir != "" {
			return dir
		}
	}
	if fsutil.Within(cwd, start) {
		return cwd
	}
	return start
}
