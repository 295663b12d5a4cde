package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/builtins"
	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format/star"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/sys/shell"
	"github.com/starcheck/starcheck/interp"
)

const configTimeout = 10 * time.Second

// load reads the project at root.
func load(ctx context.Context, cfg Config, root string) (p *project, err error) {
	p = newProject(cfg, root)
	p.Build.Pos = event.Position{File: star.ConfigFile}
	// Bazel lays a test's files out as links, under this directory.
	runfiles, _ := p.LookupEnv("TEST_SRCDIR")
	if dir, err := filepath.EvalSymlinks(runfiles); runfiles != "" && err == nil {
		p.Linked = fsutil.Within(dir, root)
	}
	if _, err := os.Lstat(filepath.Join(root, star.ConfigFile)); !errors.Is(err, fs.ErrNotExist) {
		err := p.evaluate(ctx)
		if err == nil && len(p.Patterns) > 0 { // again, so that the file's own functions know its patterns
			p.configured, p.source.Formats, p.Build.Places = false, nil, nil
			err = p.evaluate(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	if !p.configured {
		p.addFormats(nil)
	}
	p.Interpreter, err = p.interpreter()
	return p, err
}

func (p *project) evaluate(ctx context.Context) error {
	declaration := Declaration()
	declaration.Fn = p.configure
	in, err := p.interpreter(declaration)
	if err != nil {
		return err
	}
	ctx, cancel := proc.WithLimit(ctx, configTimeout, &event.Failure{
		Kind: event.KindTimeout, Message: fmt.Sprintf("%s timed out after %v", star.ConfigFile, configTimeout),
	})
	defer cancel()
	return in.Configure(ctx, star.ConfigFile)
}

// interpreter has the project's built-ins, and then own.
func (p *project) interpreter(own ...eval.Builtin) (*eval.Interpreter, error) {
	all, err := Builtins(p.cfg, p.Patterns)
	return eval.New(eval.Options{
		Root: p.Root, Builtins: append(all, own...), Libraries: p.cfg.Libraries, LinkedProject: p.Linked,
		OnlyOwnCode: len(p.cfg.Builtins) == 0 && p.cfg.AllowProgram == nil,
	}), err
}

// Builtins returns the standard built-ins, and then the host's.
func Builtins(cfg Config, patterns map[string]string) (all []eval.Builtin, err error) {
	public, err := builtins.Standard(patterns)
	for _, b := range cfg.Builtins {
		// The built-ins from builtins.Only lack the project's patterns, so only their Callers is copied.
		i := slices.IndexFunc(public, func(own interp.Builtin) bool { return own.Name == b.Name })
		if i >= 0 && b.Callers != "" {
			public[i].Callers = b.Callers
		} else {
			b.Group = cmp.Or(b.Group, "Added by this program")
			public = append(public, b)
		}
	}
	toPublic := func(c *eval.Call) *interp.Call { return (*interp.Call)(c) }
	for _, b := range public {
		all = append(all, eval.Adapt(eval.Spec[interp.Call](b), toPublic))
	}
	return all, cmp.Or(err, eval.CheckDeclared(all))
}

// Declaration describes the suite() of starcheck.star. It has no Fn.
func Declaration() eval.Builtin {
	b := eval.Builtin{
		Name: "suite", Group: "Configuration", Pure: true,
		Params: `*, tests=[], build=[], setup=None, shell="/bin/sh", path=[], env={}, pass_env=[], ` +
			`patterns={}, timeout="60s", confine=False, writable=[]`,
		Doc: `Configures the project. It is called once, in starcheck.star, which may also define and load functions.

- tests: the paths that run when none is given, from the root.
- build: shell text, or a list of them, strict as in sh(), ` +
			`run once per run in the root with the caller's environment. ` +
			`What it puts in $BIN is first on every case's PATH. $CACHE is a directory that lasts between runs.
- setup: a function that is called first in every case, whatever its format.
- shell: the shell of sh() and of the build, such as "bash".
- path: more directories for PATH, from the root. $WORK, $HOME, $TMPDIR, $BIN, $ROOT and $CALLER_HOME expand. ` +
			`One outside the case's directories must exist once the build has run.
- env: more variables for every case. The same names and $PATH expand in the values; $$NAME is the text $NAME.
- pass_env: variables that cases take from the caller, by name or by glob.
- patterns: more named patterns, as regular expressions.
- timeout: each case's time limit.
- confine: let the cases' programs write only in their case's directories, /dev and writable. It needs Linux 6.2.
- writable: more files and directories for confined programs, from the root. $ROOT and $CALLER_HOME expand. ` +
			`Each must exist once the build has run.`,
	}
	for _, f := range formats {
		if f.Listed {
			b.Params += ", " + f.Name + "=[]"
		}
		if f.Params != "" {
			b.Params += ", " + f.Params
		}
		if f.Doc != "" {
			b.Doc += "\n" + f.Doc
		}
	}
	return b
}

func (p *project) configure(c *eval.Call) (_ starlark.Value, err error) {
	if p.configured {
		return nil, errors.New("is called a second time; one call holds all the settings")
	}
	p.configured = true
	p.source.Tests, p.Build.Scripts, p.Patterns = oneOrMore(c, "tests"), oneOrMore(c, "build"), c.TextMap("patterns")
	s := &p.settings
	s.Path, s.PassEnv = oneOrMore(c, "path"), oneOrMore(c, "pass_env")
	s.Env, s.Timeout = c.TextMap("env"), c.Limit("timeout")
	s.Confine, s.Writable = c.Bool("confine"), oneOrMore(c, "writable")

	for name, value := range s.Env {
		checkArgument(c, "env", cmp.Or(world.CheckVariable(name, value), world.CheckExpansion(value, true)))
	}
	for _, entry := range s.Path {
		checkArgument(c, "path", world.CheckExpansion(entry, false))
	}
	for _, pattern := range s.PassEnv {
		if _, err := path.Match(pattern, ""); err != nil {
			checkArgument(c, "pass_env", fmt.Errorf("%s is no valid glob", pattern))
		}
	}
	_, err = plan.Locate(p.source.Tests, p.Root)
	checkArgument(c, "tests", err)
	_, err = match.NewLibrary(p.Patterns)
	checkArgument(c, "patterns", err)
	if s.Shell, err = cmdline.Split(c.Text("shell")); err != nil || len(s.Shell) == 0 {
		return nil, c.Invalid("shell", `must name a shell, such as "bash"`)
	}
	if c.Given("setup") {
		call := c.Detach(c.Func("setup", 0))
		p.setUp = func(w *world.World) error {
			_, err := call(w)
			return err
		}
	}
	p.locateBuild(c)
	p.addFormats(c)
	return nil, nil
}

// checkArgument records err, unless it is nil, as an error in the argument for param.
func checkArgument(c *eval.Call, param string, err error) {
	if err != nil {
		_ = c.Invalid(param, "is wrong: %v", err)
	}
}

func oneOrMore(c *eval.Call, param string) []string {
	if text, ok := c.Value(param).(starlark.String); ok {
		return []string{string(text)}
	}
	return c.Texts(param)
}

// addFormats makes every format. c is the call of suite(), or nil.
func (p *project) addFormats(c *eval.Call) {
	for _, definition := range formats {
		f := plan.Format{Format: definition.New(&p.Project, c), Definition: definition}
		if c != nil && definition.Listed {
			var err error
			f.Listed, err = globFiles(p.Root, oneOrMore(c, definition.Name))
			checkArgument(c, definition.Name, err)
		}
		p.source.Formats = append(p.source.Formats, f)
	}
}

// locateBuild finds, while the call of suite() lasts, where the build's commands are written.
func (p *project) locateBuild(c *eval.Call) {
	for i, text := range p.Build.Scripts {
		script, err := shell.Parse(text, p.settings.Shell[0])
		if bad, ok := errors.AsType[*shell.SyntaxError](err); ok {
			_ = c.Invalid("build", "is wrong at its line %d: %v", strings.Count(text[:bad.Offset], "\n")+1, bad)
			return
		}
		places := map[shell.Site]event.Failure{}
		for _, site := range script.Sites {
			// A span's offset may run on past its line, so only an item of a list needs a Line.
			var f event.Failure
			c.LocateText(&f, "build", eval.Span{Line: i, Offset: site.Start, Length: site.End - site.Start})
			places[site] = f
		}
		p.Build.Places = append(p.Build.Places, places)
	}
}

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
