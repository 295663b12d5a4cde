package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/format/clitest"
	"github.com/starcheck/starcheck/internal/format/gofunc"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/visible"
)

const (
	clitestTimeoutVar = "CLITEST_CASE_TIMEOUT"
	clitestTimeout    = 3 * time.Minute
)

type clitestFlags struct {
	runOptions
	config, dir, shell string
	session, version   bool
}

func (a *app) clitestCommand() *cobra.Command {
	f := clitestFlags{runOptions: runOptions{cfg: a.base}}
	f.cfg.Jobs = runtime.NumCPU()
	cmd := &cobra.Command{
		Use:   "clitest",
		Short: "Run clitest directories",
		Long: `clitest runs the cases that clitest.yml names, or those in -dir. Each directory with
act.sh and assert.txt is a case. Flags take one dash or two.` + exitStatusHelp,
		Example: `  starcheck clitest
  starcheck clitest -dir tests/help -v
  starcheck clitest -session -dir tests/help`,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			operands, err := parseGoFlags(cmd, args)
			switch {
			case errors.Is(err, flag.ErrHelp):
				return cmd.Help()
			case err != nil:
				return flagError(cmd, err)
			case f.version && len(operands) == 0:
				return say("starcheck " + version())
			}
			if err := f.validate(operands); err != nil {
				return err
			}
			if len(operands) > 0 {
				return flagError(cmd, fmt.Errorf("unexpected argument %q; give a directory with -dir", operands[0]))
			}
			return a.clitest(cmd.Context(), f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.config, "config", clitest.ConfigFile, "the configuration `FILE`, which -dir can do without")
	flags.StringVar(&f.dir, "dir", "", "run the cases in `DIR`, in place of test_dirs")
	flags.IntVar(&f.cfg.Jobs, "parallel", f.cfg.Jobs, "the same as --jobs `N`")
	flags.BoolVar(&f.session, "session", false, "open a shell where the act.sh of -dir would run")
	flags.StringVar(&f.shell, "shell", "", "the `PROGRAM` for -session (default: $SHELL, else /bin/sh)")
	flags.BoolVar(&f.version, "version", false, "print the version")
	a.runFlags(flags, &f.runOptions)
	describeDefault(flags, "parallel", "")
	describeDefault(flags, "jobs", "the CPUs")
	describeDefault(flags, "timeout", "$"+clitestTimeoutVar+", else 3m")
	return cmd
}

// parseGoFlags reads cmd's flags in the way of Go's flag package: with one dash or two.
func parseGoFlags(cmd *cobra.Command, args []string) (operands []string, err error) {
	set := flag.NewFlagSet(cmd.Name(), flag.ContinueOnError)
	set.SetOutput(io.Discard)
	cmd.Flags().AddFlagSet(cmd.InheritedFlags())
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		for _, name := range []string{f.Name, f.Shorthand} {
			switch {
			case name == "" || f.Name == "help":
			case f.NoOptDefVal != "": // its value is optional, and the flag package passes "true" for none
				set.BoolFunc(name, f.Usage, func(value string) error {
					if value == "true" {
						value = f.NoOptDefVal
					}
					return f.Value.Set(value)
				})
			default:
				set.Var(f.Value, name, f.Usage)
			}
		}
	})
	if err := set.Parse(args); err != nil {
		if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
			return nil, errors.New("unknown flag: --" + name)
		}
		return nil, err
	}
	return set.Args(), nil
}

func (a *app) clitest(ctx context.Context, f clitestFlags) error {
	if f.session && f.dir == "" {
		return errors.New("-session needs -dir, the case to set up")
	}
	config, err := f.load()
	if err != nil {
		return err
	}
	f.setEnv(&config.Case)
	if f.cfg.Timeout == 0 {
		if f.cfg.Timeout, err = clitestTimeLimit(); err != nil {
			return err
		}
		a.base.Timeout = f.cfg.Timeout // a rerun gets it without a flag
	}
	if f.session {
		return a.clitestSession(ctx, f, config)
	}
	found, err := config.Find(ctx, f.dir)
	for _, warning := range found.Warnings {
		fmt.Fprintln(os.Stderr, "starcheck: warning:", visible.Escape(warning))
	}
	if err != nil {
		return err
	}
	f.cfg.Jobs, f.text.Rerun = max(f.cfg.Jobs, 1), f.rerun
	dirs := clitest.Directories{Options: func() (clitest.Options, error) { return config.Case, nil }}
	return a.run(ctx, f.cfg, f.text, clitestSelection(config, dirs, found.Cases...))
}

// setEnv gives the cases clitest's environment. A variable of --env wins over one of clitest.yml.
func (f clitestFlags) setEnv(o *clitest.Options) {
	env := f.cfg.Environ()
	o.Caller = func(name string) (string, bool) { return world.LookupEnv(env, name) }
	if o.Env == nil {
		o.Env = map[string]string{}
	}
	for _, entry := range f.cfg.CaseEnv {
		name, value, _ := strings.Cut(entry, "=")
		o.Env[name] = value
	}
}

func (f clitestFlags) load() (clitest.Config, error) {
	if _, err := os.Lstat(f.config); f.config != clitest.ConfigFile || !errors.Is(err, fs.ErrNotExist) {
		return clitest.LoadConfig(f.config)
	}
	if f.dir == "" {
		return clitest.Config{}, errors.New("there is no clitest.yml here; give -config FILE or -dir DIR")
	}
	return clitest.Config{}, nil
}

func (f clitestFlags) rerun(_ event.Case, target string) (rerun, accept string) {
	words := []string{"starcheck", "clitest"}
	if f.config != clitest.ConfigFile {
		words = append(words, "-config", f.config)
	}
	return cmdline.Join(append(words, "-dir", target)), ""
}

func clitestTimeLimit() (time.Duration, error) {
	text := strings.TrimSpace(os.Getenv(clitestTimeoutVar))
	if text == "" {
		return clitestTimeout, nil
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit < 0 {
		return 0, fmt.Errorf("%s is %q; want a duration such as 90s, or 0 for no limit", clitestTimeoutVar, text)
	}
	return cmp.Or(limit, world.NoTimeout), nil
}

func clitestSelection(config clitest.Config, only format.Format, dirs ...string) project.Selection {
	return project.Selection{Paths: dirs, Only: only, Root: config.Root, Build: config.Build}
}

func (a *app) clitestSession(ctx context.Context, f clitestFlags, config clitest.Config) (err error) {
	o := config.Case
	if o.Dir, err = filepath.Abs(f.dir); err != nil {
		return err
	}
	o.Binary = cmp.Or(o.Binary, "app")
	prepare := gofunc.Funcs{o.Dir: func(w *world.World) error {
		w.Checked("the case is set up")
		return clitest.Prepare(w, o)
	}}
	sel := clitestSelection(config, prepare, o.Dir)
	return a.inspect(ctx, f.cfg, sel, func(w *world.World, failures []event.Failure) (int, error) {
		if len(failures) > 0 {
			return 0, &failures[0]
		}
		fmt.Fprintf(os.Stderr, "starcheck: this shell is set up for %s; ./act.sh runs it, "+
			"and its directories go when it exits\n", visible.Escape(w.Case().ID))
		return openShell(w, f.sessionShell())
	})
}

// sessionShell leaves out start-up files, which could undo the case's PATH.
func (f clitestFlags) sessionShell() world.Command {
	program := cmp.Or(strings.TrimSpace(f.shell), os.Getenv("SHELL"), "/bin/sh")
	if strings.Contains(program, "/") {
		program = fsutil.Abs(currentDir(), program)
	}
	switch filepath.Base(program) {
	case "zsh":
		return world.Command{Args: []string{program, "--no-rcs"}}
	case "bash":
		return world.Command{Args: []string{program, "--norc"}}
	}
	return world.Command{Args: []string{program}}
}
