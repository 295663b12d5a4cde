package project

import (
	"context"
	"path/filepath"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// A Draft is a project opened to run unsaved versions of one script, as starcheck record does.
type Draft struct {
	format.Project
	Session *runner.Session // it updates, and has no cases of its own
	File    string          // the script's path from the root
}

// OpenDraft opens the project of the script at path, which need not exist. The caller must close the session.
func OpenDraft(ctx context.Context, cfg Config, path string) (*Draft, error) {
	dir, _, err := currentProject(cfg)
	if err != nil {
		return nil, err
	}
	path = fsutil.From(dir, path)
	parent, name := filepath.Split(path)
	if parent, err = fsutil.Resolve(parent); err != nil {
		return nil, err
	}
	existing := parent
	for !fsutil.IsDir(existing) {
		existing = filepath.Dir(existing)
	}
	cfg.Update, cfg.History = true, false
	p, err := load(ctx, cfg, findRoot(existing, dir))
	if err != nil {
		return nil, err
	}
	d := &Draft{Project: p.Project}
	d.File, _ = filepath.Rel(p.Root, filepath.Join(parent, name)) // both are absolute
	d.Session, err = p.session(plan.Of(p.Root, d.File, nil))
	return d, err
}
