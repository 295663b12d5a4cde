package suite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/fsutil"
	"github.com/starcheck/starcheck/world"
)

// Funcs is a suite whose cases are Go functions, as for tests in another format.
type Funcs struct {
	Root     string         // the project root; "" finds it from the first case, as Run does
	Build    []string       // as in starcheck.star, which is not read
	BuildPos event.Position // where Build was written, with its file from Config.Dir
	Cases    []Func
}

// A Func is one case.
type Func struct {
	Path string // the file or directory that it stands for, from Config.Dir
	// Run returns nil, a world.Skip, or errors that fail the case, of which a
	// *event.Failure gives the best report. A panic fails it too.
	Run func(*world.World) error
}

// RunFuncs is Run for Funcs: they get the same worlds, limits, reports and history.
func RunFuncs(ctx context.Context, cfg Config, funcs Funcs) (Result, error) {
	s, err := open(ctx, cfg, func(cfg Config) (*plan, error) { return planFuncs(cfg, funcs) })
	if err != nil {
		return Result{}, err
	}
	return s.runner(cfg.Reporters).run(ctx, true)
}

func planFuncs(cfg Config, funcs Funcs) (*plan, error) {
	cwd, err := realDir(cfg.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot use the current directory: %w", err)
	}
	if len(funcs.Cases) == 0 {
		return nil, errors.New("there is no case to run")
	}
	p := &plan{project: &project{build: funcs.Build}, byFile: map[string][]*unit{}}
	if funcs.Root != "" {
		if p.root, err = realDir(funcs.Root); err != nil {
			return nil, err
		}
	}
	for _, f := range funcs.Cases {
		t, err := locate(f.Path, cwd)
		if err != nil {
			return nil, err
		}
		if p.root == "" {
			p.root = findRoot(t.dir(), cwd)
		}
		name := t.path
		if fsutil.Within(p.root, name) {
			name, _ = filepath.Rel(p.root, name) // both are absolute
		}
		if p.byFile[name] == nil {
			u := &unit{Case: event.Case{ID: name, File: name}, run: f.run, whole: true}
			p.units, p.byFile[name] = append(p.units, u), []*unit{u}
		}
	}
	if p.buildPos = funcs.BuildPos; p.buildPos.File != "" {
		if !filepath.IsAbs(p.buildPos.File) {
			p.buildPos.File = filepath.Join(cwd, p.buildPos.File)
		}
		p.buildPos.File, _ = filepath.Rel(p.root, p.buildPos.File) // both are absolute
	}
	p.settings.Root = p.root
	p.openHistory(cfg)
	if err := p.filter(cfg); err != nil {
		return nil, err
	}
	if cfg.Failed || cfg.Unclassified {
		desk, wanted, err := p.recall(cfg)
		if err != nil {
			return nil, err
		}
		if p.narrow(wanted); len(p.units) == 0 {
			return nil, p.nothingToRerun(cfg, true, desk.Empty())
		}
	}
	return p, p.shard(cfg.Shard)
}
