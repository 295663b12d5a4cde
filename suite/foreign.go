package suite

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/starcheck/starcheck/internal/clitest"
	"github.com/starcheck/starcheck/internal/fsutil"
	"github.com/starcheck/starcheck/internal/littlecheck"
	"github.com/starcheck/starcheck/world"
)

// foreignCase returns how to run a file or directory in another tool's format, or nil for a script.
func (p *project) foreignCase(name string) (run func(*world.World) error, problem error) {
	abs := filepath.Join(p.root, name)
	if strings.HasSuffix(name, scriptSuffix) {
		return nil, nil
	}
	if fsutil.IsDir(abs) {
		options, err := p.clitest()
		options.Dir = abs
		return func(w *world.World) error { return clitest.Run(w, options) }, err
	}
	return func(w *world.World) error {
		return littlecheck.Run(w, littlecheck.Options{Path: abs, Substitutions: p.substitutions})
	}, nil
}

// clitestOptions are those of starcheck.star. Without that file, a clitest.yml for
// this root counts, and its build with it, so that every command gives one verdict.
func (p *project) clitestOptions(callerEnv []string) (clitest.Options, error) {
	own, file := clitest.Options{Patterns: p.patterns}, filepath.Join(p.root, "clitest.yml")
	if _, err := os.Stat(file); err != nil || p.called {
		return own, nil
	}
	config, err := clitest.LoadConfig(file)
	if root, _ := realDir(config.Root); err != nil || root != p.root {
		return own, err
	}
	p.build, p.buildPos = config.BuildScripts(), config.BuildPos
	config.Case.Caller = func(name string) (string, bool) { return lookupEnv(callerEnv, name) }
	return config.Case, nil
}

func isClitestFile(name string) bool { return name == "act.sh" || name == "assert.txt" }

// globFiles returns the absolute paths of the files that patterns from root match. Each must match some.
func globFiles(root string, patterns []string) (files []string, err error) {
	for _, pattern := range patterns {
		matches, err := doublestar.Glob(os.DirFS(root), path.Clean(pattern), doublestar.WithFilesOnly())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pattern, err)
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("%s matches no file", pattern)
		}
		for _, name := range matches {
			files = append(files, filepath.Join(root, name))
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

// withLittlecheck adds the configured littlecheck files to the default targets.
// Those that were only a guess, and hold no case, give way to them.
func (p *project) withLittlecheck(targets []target) []target {
	if len(p.littlecheck) > 0 && len(p.tests) == 0 {
		targets = slices.DeleteFunc(targets, func(t target) bool {
			files, err := p.casesIn(t)
			return len(files) == 0 && err == nil
		})
	}
	for _, file := range p.littlecheck {
		targets = append(targets, target{given: file, path: file})
	}
	return targets
}
