package suite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/builtins"
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/clitest"
	"github.com/starcheck/starcheck/internal/cmdline"
	"github.com/starcheck/starcheck/internal/fsutil"
	"github.com/starcheck/starcheck/internal/proc"
	"github.com/starcheck/starcheck/internal/shell"
	"github.com/starcheck/starcheck/interp"
	"github.com/starcheck/starcheck/world"
)

const (
	configFile    = "starcheck.star"
	configTimeout = 10 * time.Second
)

// A project is a root and what its starcheck.star says.
type project struct {
	root       string
	tests      []string
	build      []string
	buildPos   event.Position
	buildSites []map[shell.Site]event.Failure // for each build script, the places of its sites
	patterns   map[string]string
	settings   world.Settings

	littlecheck   []string // absolute paths
	substitutions map[string]string
	clitest       func() (clitest.Options, error)

	libraries map[string]fs.FS
	called    bool
	warnings  []string // about what was found in it
}

func loadProject(ctx context.Context, root string, cfg Config) (*project, error) {
	p := &project{root: root, buildPos: event.Position{File: configFile}, settings: world.Settings{Root: root}, libraries: cfg.Libraries}
	// Bazel lays a test's files out as links, under this directory.
	runfiles, _ := lookupEnv(cfg.Env, "TEST_SRCDIR")
	if dir, err := filepath.EvalSymlinks(runfiles); runfiles != "" && err == nil {
		p.settings.LinkedProject = fsutil.Within(dir, root)
	}
	if _, err := os.Lstat(filepath.Join(root, configFile)); errors.Is(err, fs.ErrNotExist) {
		return p, nil
	}
	in, err := p.interpreter(p.suiteBuiltin())
	if err != nil {
		return nil, err
	}
	ctx, cancel := proc.WithLimit(ctx, configTimeout, &event.Failure{
		Kind: event.KindTimeout, Message: fmt.Sprintf("%s timed out after %v", configFile, configTimeout),
	})
	defer cancel()
	return p, in.Configure(ctx, configFile)
}

func (p *project) interpreter(extra ...interp.Builtin) (*interp.Interpreter, error) {
	standard, err := builtins.Standard(p.patterns)
	return interp.New(interp.Options{
		Root:          p.root,
		Builtins:      slices.Concat(standard, extra),
		Libraries:     p.libraries,
		LinkedProject: p.settings.LinkedProject,
	}), err
}

func (p *project) suiteBuiltin() interp.Builtin {
	return interp.Builtin{
		Name: "suite", Pure: true, Fn: p.configure,
		Params: `*, tests=[], build=[], path=[], env={}, pass_env=[], patterns={}, timeout="60s", littlecheck=[], substitutions={}, confine=False, writable=[], shell="/bin/sh"`,
		Doc: `Configures the project. It is called once, in starcheck.star, and nowhere else.

- tests: the paths that run when none is given, from the root.
- build: shell text, or a list of them, strict as in sh(), run once per run in the root with the caller's environment. What it puts in $BIN is first on every case's PATH.
- path: more directories for PATH, from the root. Each must exist once the build has run.
- env: more variables for every case. $ROOT, $WORK, $BIN and $CALLER_HOME expand in the values.
- pass_env: variables that cases take from the caller.
- patterns: more named patterns, as regular expressions.
- timeout: each case's time limit.
- littlecheck: globs, from the root, of files in littlecheck's format.
- substitutions: what %name stands for in their RUN lines.
- confine: let the cases' programs write only in their case's directories, /dev and writable. It needs Linux 6.2.
- writable: more files and directories for confined programs, from the root. $ROOT and $CALLER_HOME expand. Each must exist once the build has run.
- shell: the shell of sh() and of the build, such as "bash".`,
	}
}

func (p *project) configure(c *interp.Call) (starlark.Value, error) {
	if p.called {
		return nil, errors.New("is called a second time; one call holds all the settings")
	}
	p.called = true
	p.tests, p.build, p.patterns = oneOrMore(c, "tests"), oneOrMore(c, "build"), textMap(c, "patterns")
	s := &p.settings
	s.Path, s.PassEnv, s.Env, s.Timeout = oneOrMore(c, "path"), oneOrMore(c, "pass_env"), textMap(c, "env"), c.Limit("timeout")
	s.Confine, s.Writable = c.Bool("confine"), oneOrMore(c, "writable")
	for name, value := range s.Env {
		if err := world.CheckVariable(name, value); err != nil {
			_ = c.Invalid("env", "is wrong: %v", err)
		}
	}
	for _, test := range p.tests {
		if _, err := locate(test, p.root); err != nil {
			_ = c.Invalid("tests", "is wrong: %v", err)
		}
	}
	var err error
	if s.Shell, err = cmdline.Split(c.Text("shell")); err != nil || len(s.Shell) == 0 {
		return nil, c.Invalid("shell", `must name a shell, such as "bash"`)
	}
	p.locateBuildSites(c)
	p.substitutions = textMap(c, "substitutions")
	if p.littlecheck, err = globFiles(p.root, oneOrMore(c, "littlecheck")); err != nil {
		_ = c.Invalid("littlecheck", "is wrong: %v", err)
	}
	if _, err := builtins.Standard(p.patterns); err != nil {
		_ = c.Invalid("patterns", "is wrong: %v", err)
	}
	return nil, nil
}

func oneOrMore(c *interp.Call, param string) []string {
	if text, ok := c.Value(param).(starlark.String); ok {
		return []string{string(text)}
	}
	return c.Texts(param)
}

func textMap(c *interp.Call, param string) map[string]string {
	texts := map[string]string{}
	for _, entry := range c.Entries(param) {
		texts[entry.Key] = c.TextOf(param, entry.Value)
	}
	return texts
}

// Declaration describes the suite() of starcheck.star, for its docs. It has no Fn.
func Declaration() interp.Builtin {
	b := new(project).suiteBuiltin()
	b.Fn = nil
	return b
}
