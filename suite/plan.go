package suite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/clitest"
	"github.com/starcheck/starcheck/internal/fsutil"
	"github.com/starcheck/starcheck/internal/suggest"
	"github.com/starcheck/starcheck/interp"
	"github.com/starcheck/starcheck/world"
)

// A unit is a case or a table, as far as can be known without running anything.
type unit struct {
	event.Case
	run     func(*world.World) error // for a case that is a whole file or directory
	script  *interp.Script
	test    interp.Test
	problem error    // why the script did not compile
	whole   bool     // every row is wanted
	rows    []string // the rows that were asked for by id

	rowName func(string) string // masks secrets; set once the unit is in a session

	recalled bool // rows come from the history, so some may be gone
	emptied  bool // all of them were
}

// A plan is what a run is to do.
type plan struct {
	*project
	past
	interp *interp.Interpreter
	units  []*unit
	byFile map[string][]*unit
}

// newPlan returns a plan with no cases yet.
func newPlan(ctx context.Context, cfg Config, root string) (p *plan, err error) {
	p = &plan{byFile: map[string][]*unit{}}
	if p.project, err = loadProject(ctx, root, cfg); err != nil {
		return nil, err
	}
	p.clitest = sync.OnceValues(func() (clitest.Options, error) { return p.clitestOptions(cfg.Env) })
	p.openHistory(cfg)
	p.interp, err = p.interpreter(cfg.Builtins...)
	return p, err
}

func makePlan(ctx context.Context, cfg Config, paths []string) (*plan, error) {
	cwd, err := realDir(cfg.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot use the current directory: %w", err)
	}
	// An id is from the project root, wherever in the project one stands.
	root := findRoot(cwd, cwd)
	targets, err := locateAll(paths, cwd, root)
	if err != nil {
		return nil, err
	}
	if len(targets) > 0 {
		root = findRoot(targets[0].dir(), cwd)
	}
	p, err := newPlan(ctx, cfg, root)
	if err != nil {
		return nil, err
	}
	if cfg.Failed || cfg.Unclassified {
		if err := p.rerun(ctx, cfg, targets, cwd); err != nil {
			return nil, err
		}
		return p, p.shard(cfg.Shard)
	}
	if len(targets) == 0 {
		err = p.addDefaults(ctx, cwd)
	} else {
		err = p.addAll(ctx, targets)
	}
	if err != nil {
		return nil, err
	}
	if err := p.filter(cfg); err != nil {
		return nil, err
	}
	return p, p.shard(cfg.Shard)
}

func locateAll(paths []string, bases ...string) ([]target, error) {
	targets := make([]target, len(paths))
	for i, path := range paths {
		var err error
		if targets[i], err = locate(path, bases...); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

func (p *project) defaultTargets(cwd string) ([]target, error) {
	if len(p.tests) > 0 {
		return locateAll(p.tests, p.root)
	}
	for _, base := range []string{cwd, p.root} {
		if fsutil.IsDir(filepath.Join(base, "tests")) {
			return locateAll([]string{"tests"}, base)
		}
	}
	return locateAll([]string{"."}, cwd)
}

func (p *plan) addDefaults(ctx context.Context, cwd string) error {
	targets, err := p.defaultTargets(cwd)
	if err != nil {
		return err
	}
	return p.addAll(ctx, p.withLittlecheck(targets))
}

func (p *plan) addAll(ctx context.Context, targets []target) error {
	for _, t := range targets {
		if err := p.add(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) add(ctx context.Context, t target) error {
	if !fsutil.Within(p.root, t.path) {
		return fmt.Errorf("%s is outside the project at %s; run it on its own", t.given, p.root)
	}
	files, err := p.casesIn(t)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return fmt.Errorf("%s holds no case: a case is a %s file whose name does not start with _, or a directory with act.sh and assert.txt", t.given, scriptSuffix)
	}
	for i, file := range files {
		if files[i], err = filepath.Rel(p.root, file); err != nil {
			return err
		}
	}
	if err := p.compile(ctx, files); err != nil {
		return err
	}
	for _, name := range files {
		units, err := pickTest(p.byFile[name], t)
		if err != nil {
			return err
		}
		for _, u := range units {
			if !u.whole && u.rows == nil {
				p.units = append(p.units, u)
			}
			if t.row == "" {
				u.whole = true
			} else {
				u.rows = append(u.rows, t.row)
			}
		}
	}
	return nil
}

// compile fills byFile for files, using every processor.
func (p *plan) compile(ctx context.Context, files []string) error {
	const perWorker = 16      // fewer are not worth a goroutine
	const keptCompiled = 2000 // files; the rest wait as their source
	units := make([][]*unit, len(files))
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(files) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			if units[i] = p.byFile[files[i]]; units[i] == nil {
				units[i] = p.read(files[i])
				if u := units[i][0]; i >= keptCompiled && u.script != nil && u.Name == "" {
					u.script, u.run = nil, u.script.RunLater()
				}
			}
		}
	}
	var others sync.WaitGroup
	for range min(len(files)/perWorker, runtime.NumCPU()-1) {
		others.Go(work)
	}
	work()
	others.Wait()
	for i, file := range files {
		p.byFile[file] = units[i]
	}
	return context.Cause(ctx)
}

// read returns a file's cases. One that does not compile is one case, which fails.
func (p *plan) read(file string) []*unit {
	if run, problem := p.foreignCase(file); run != nil {
		return []*unit{{Case: event.Case{ID: file, File: file}, run: run, problem: problem}}
	}
	script, err := p.interp.Open(file)
	var units []*unit
	if err == nil {
		for _, test := range script.Tests() {
			units = append(units, &unit{Case: event.Case{ID: file + "::" + test.Name, File: file, Name: test.Name}, script: script, test: test})
		}
	}
	if units == nil {
		units = []*unit{{Case: event.Case{ID: file, File: file}, script: script, run: script.Run, problem: err}}
	}
	return units
}

func pickTest(units []*unit, t target) ([]*unit, error) {
	if t.test == "" || units[0].problem != nil {
		return units, nil
	}
	var names []string
	for _, u := range units {
		if u.Name == t.test {
			return []*unit{u}, nil
		}
		names = append(names, u.Name)
	}
	return nil, fmt.Errorf("%s has no case %s%s", units[0].File, t.test, suggest.Hint(t.test, names))
}

var errNoneSelected = errors.New("no case selected")

func (p *plan) filter(cfg Config) error {
	found := len(p.units)
	for _, f := range []struct {
		flag, expr string
		keep       bool
	}{{"--run", cfg.Run, true}, {"--skip", cfg.Skip, false}} {
		if f.expr == "" {
			continue
		}
		re, err := regexp.Compile(f.expr)
		if err != nil {
			return fmt.Errorf("%s: %w", f.flag, err)
		}
		// A file that does not compile may hold the very cases that --run asks for.
		p.units = slices.DeleteFunc(p.units, func(u *unit) bool {
			return re.MatchString(u.ID) != f.keep && (u.problem == nil || !f.keep)
		})
		if len(p.units) == 0 {
			return fmt.Errorf("%w: %s %s leaves none of the %d found; `starcheck list` shows their ids, and a row is chosen by giving its id as a path", errNoneSelected, f.flag, f.expr, found)
		}
	}
	return nil
}
