// Package project joins a project's files to the planner and the runner: it finds the root,
// reads starcheck.star, and holds the list of formats.
package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/format/gofunc"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/secret"
	"github.com/starcheck/starcheck/interp"
	public "github.com/starcheck/starcheck/world"
)

// Config is suite.Config, which documents it. The two convert to each other.
type Config struct {
	Dir     string
	Env     []string
	CaseEnv []string

	Run   string
	Skip  string
	Tags  []string
	Shard plan.Shard

	First        []event.Case
	Shuffle      *uint64
	Retries      int
	Jobs         int
	Timeout      time.Duration
	TimeoutScale float64
	FailOnSkip   bool
	FailFast     bool
	Update       bool
	Keep         bool

	Confine  bool
	Writable []string

	History      bool
	Failed       bool
	Unclassified bool

	Builtins  []interp.Builtin
	Libraries map[string]fs.FS
	Reporters []event.Reporter

	Setup func(*public.World) error

	AllowProgram func(path string, args []string) error
	Abort        <-chan struct{}
}

// Environ is the caller's environment with CaseEnv.
func (cfg Config) Environ() []string {
	if cfg.Env == nil {
		return append(os.Environ(), cfg.CaseEnv...)
	}
	return slices.Concat(cfg.Env, cfg.CaseEnv)
}

// A Selection says where a run's cases are.
type Selection struct {
	Paths    []string // paths or ids; with none, the project's own tests
	Warnings []string // to report with the run
	Flags    []string // for the history: those that a rerun needs

	// Programs maps names in $BIN to the files that they stand for, whatever the build puts there.
	Programs map[string]string

	// Short is format.Project.Short.
	Short bool
	// As, if set, names the one format of all the paths, which must be a format.Commanded.
	// Unlike with Only, starcheck.star holds.
	As string

	// Only, if set, is the one format of all the paths, which may then lie anywhere. starcheck.star
	// is not read. Root and Build, whose Pos is from Config.Dir, take its place.
	Only  format.Format
	Root  string
	Build format.Build
}

// A project is a root and what its starcheck.star says.
type project struct {
	format.Project
	source     plan.Source
	settings   world.Settings
	cfg        Config
	setUp      func(*world.World) error // suite(setup=), or nil
	configured bool                     // suite() has been called
}

// Open finds the selected cases, and returns them ready to run.
func Open(ctx context.Context, cfg Config, sel Selection) (*runner.Session, error) {
	p, planned, err := makePlan(ctx, cfg, sel)
	if err != nil {
		return nil, err
	}
	p.Build.Programs = sel.Programs
	return p.session(planned)
}

// Run runs the selected cases.
func Run(ctx context.Context, cfg Config, sel Selection) (runner.Result, error) {
	s, err := Open(ctx, cfg, sel)
	if err != nil {
		return runner.Result{}, err
	}
	return s.Run(ctx, cfg.Reporters...)
}

// List returns the plan that Run would carry out, and runs nothing.
func List(ctx context.Context, cfg Config, paths ...string) (*plan.Plan, error) {
	_, planned, err := makePlan(ctx, cfg, Selection{Paths: paths})
	return planned, err
}

func makePlan(ctx context.Context, cfg Config, sel Selection) (p *project, planned *plan.Plan, err error) {
	dir, root, err := currentProject(cfg)
	if err != nil {
		return nil, nil, err
	}
	// An id is relative to the project root, whatever the current directory.
	targets, err := plan.Locate(sel.Paths, dir, root)
	if err != nil {
		return nil, nil, err
	}
	if len(targets) > 0 {
		root = findRoot(targets[0].Dir(), dir)
	}
	if sel.Only != nil {
		p, err = ofOneFormat(cfg, sel, cmp.Or(sel.Root, root), dir)
	} else {
		p, err = load(ctx, cfg, root)
	}
	if err != nil {
		return nil, nil, err
	}
	if p.Short = sel.Short; sel.As != "" {
		p.keepFormat(sel.As)
	}
	planned, err = plan.Make(ctx, p.source, plan.Request{
		Dir: dir, Targets: targets, Run: cfg.Run, Skip: cfg.Skip, Tags: cfg.Tags, Shard: cfg.Shard, First: cfg.First,
		Failed: cfg.Failed, Unclassified: cfg.Unclassified, Forget: cfg.History,
	})
	planned.Warnings = append(planned.Warnings, sel.Warnings...)
	planned.Flags = sel.Flags
	return p, planned, err
}

func newProject(cfg Config, root string) *project {
	p := &project{cfg: cfg, source: plan.Source{Root: root}}
	p.Root, p.LookupEnv = root, func(name string) (string, bool) { return world.LookupEnv(cfg.Env, name) }
	secrets := sync.OnceValue(func() secret.Set { return secret.FromEnv(cfg.Environ()).ExceptSpeltIn(root) })
	p.source.RowName = func(row string) string { return secrets().MaskRow(row) }
	dir, _ := p.LookupEnv("STARCHECK_DIR")
	if dir != "" && !filepath.IsAbs(dir) {
		dir = filepath.Join(cfg.Dir, dir)
	}
	p.source.History, p.source.HistoryErr = history.Open(root, dir)
	return p
}

func ofOneFormat(cfg Config, sel Selection, root, dir string) (*project, error) {
	root, err := fsutil.Real(root)
	if err != nil {
		return nil, err
	}
	p := newProject(cfg, root)
	p.source.Formats, p.source.Outside, p.Build = []plan.Format{{Format: sel.Only}}, true, sel.Build
	if file := &p.Build.Pos.File; *file != "" {
		*file, _ = filepath.Rel(root, fsutil.Abs(dir, *file)) // both are absolute
	}
	return p, nil
}

func (p *project) session(planned *plan.Plan) (*runner.Session, error) {
	cfg, s := p.cfg, p.settings
	s.CallerEnv, s.Keep, s.Update, s.Abort, s.AllowProgram = cfg.Env, cfg.Keep, cfg.Update, cfg.Abort, cfg.AllowProgram
	s.Confine, s.Writable = s.Confine || cfg.Confine, slices.Concat(s.Writable, cfg.Writable)
	s.TimeoutScale, s.CaseEnv, s.LinkedProject = cfg.TimeoutScale, cfg.CaseEnv, p.Linked
	if s.TimeoutScale < 0 {
		return nil, errors.New("the scale of time limits cannot be negative")
	}
	for _, entry := range s.CaseEnv {
		name, value, _ := strings.Cut(entry, "=")
		if err := world.CheckVariable(name, value); err != nil {
			return nil, err
		}
	}
	s.Timeout = cmp.Or(max(cfg.Timeout, 0), s.Timeout)
	if s.TempDir, _ = p.LookupEnv("TEST_TMPDIR"); s.TempDir != "" {
		if _, err := os.Stat(s.TempDir); err != nil {
			return nil, fmt.Errorf("cannot use TEST_TMPDIR: %w", err)
		}
	}
	setUp := prepareStep(planned)
	if cfg.Setup != nil {
		setUp = append(setUp, gofunc.Guarded(func(w *world.World) error { return cfg.Setup((*public.World)(w)) }))
	}
	if p.setUp != nil {
		setUp = append(setUp, p.setUp)
	}
	return runner.New(planned, runner.Options{
		World: s, Build: p.Build, SetUp: setUp, FailOnSkip: cfg.FailOnSkip,
		Jobs: cfg.Jobs, Retries: cfg.Retries, FailFast: cfg.FailFast,
		Shuffle: cfg.Shuffle, First: cfg.First, History: cfg.History,
	})
}
