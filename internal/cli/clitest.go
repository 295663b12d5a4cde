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
	"github.com/starcheck/starcheck/internal/bazel"
	"github.com/starcheck/starcheck/internal/clitest"
	"github.com/starcheck/starcheck/internal/cmdline"
	"github.com/starcheck/starcheck/internal/visible"
	"github.com/starcheck/starcheck/report"
	"github.com/starcheck/starcheck/suite"
	"github.com/starcheck/starcheck/world"
)

const (
	clitestConfig     = "clitest.yml"
	clitestTimeoutVar = "CLITEST_CASE_TIMEOUT"
	clitestTimeout    = 3 * time.Minute
)

type clitestFlags struct {
	cfg                         suite.Config
	text                        report.TextOptions
	config, dir, shell          string
	session, version, noHistory bool
}

func (a *app) clitestCommand() *cobra.Command {
	var f clitestFlags
	cmd := &cobra.Command{
		Use:   "clitest",
		Short: "Run a clitest suite: clitest.yml, and directories with act.sh and assert.txt",
		Long: `clitest stands in for the command of that name. Flags take one dash or two.
It exits with 1 if a case failed, and with 2 for a bad configuration, a failed build or no case.`,
		Example: `  starcheck clitest
  starcheck clitest -dir tests/help -v
  starcheck clitest -session -dir tests/help`,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch err := parseGoFlags(cmd, args); {
			case errors.Is(err, flag.ErrHelp):
				return cmd.Help()
			case err != nil:
				return flagError(cmd, err)
			case f.version:
				return say("starcheck " + version())
			}
			return a.clitest(cmd.Context(), f)
		},
	}
	flags := cmd.Flags()
	confineFlags(flags, &f.cfg)
	a.formatFlags(flags)
	flags.StringVar(&f.config, "config", clitestConfig, "the configuration `FILE`, which -dir can do without")
	flags.StringVar(&f.dir, "dir", "", "run the cases in `DIR`, in place of test_dirs")
	flags.IntVar(&f.cfg.Jobs, "parallel", runtime.NumCPU(), "run `N` cases at once")
	flags.BoolVarP(&f.text.Verbose, "verbose", "v", false, "show the output of every act.sh")
	flags.BoolVar(&f.session, "session", false, "open a shell where the act.sh of -dir would run")
	flags.StringVar(&f.shell, "shell", "", "the `PROGRAM` for -session (default: $SHELL, else /bin/sh)")
	flags.BoolVar(&f.version, "version", false, "print the version")
	flags.Var((*durationFlag)(&f.cfg.Timeout), "timeout", "each case's time limit (default: $"+clitestTimeoutVar+", else 3m)")
	flags.BoolVar(&f.cfg.Keep, "keep", false, "leave the directories of failed cases, and say where")
	flags.BoolVar(&f.noHistory, "no-history", false, "do not record this run")
	return cmd
}

// parseGoFlags reads cmd's flags in the way of Go's flag package: with one dash or two.
func parseGoFlags(cmd *cobra.Command, args []string) error {
	set := flag.NewFlagSet(cmd.Name(), flag.ContinueOnError)
	set.SetOutput(io.Discard)
	cmd.Flags().AddFlagSet(cmd.InheritedFlags())
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		for _, name := range []string{f.Name, f.Shorthand} {
			if name != "" && f.Name != "help" {
				set.Var(f.Value, name, f.Usage)
			}
		}
	})
	if err := set.Parse(args); err != nil {
		if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
			return errors.New("unknown flag: --" + name)
		}
		return err
	}
	if set.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; give a directory with -dir", set.Arg(0))
	}
	return nil
}

func (a *app) clitest(ctx context.Context, f clitestFlags) error {
	if f.session && f.dir == "" {
		return errors.New("-session needs -dir, the case to set up")
	}
	config, err := f.load()
	if err != nil {
		return err
	}
	config.Case.Caller = os.LookupEnv
	if f.cfg.Timeout == 0 {
		if f.cfg.Timeout, err = clitestTimeLimit(); err != nil {
			return err
		}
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
	f.cfg.Jobs, f.cfg.History, f.text.Rerun = max(f.cfg.Jobs, 1), !f.noHistory, f.rerun
	return a.report(ctx, f.cfg, f.text, func(ctx context.Context, cfg suite.Config) (suite.Result, error) {
		return runClitest(ctx, cfg, config, found.Cases, clitest.Run)
	})
}

func (f clitestFlags) load() (clitest.Config, error) {
	if _, err := os.Lstat(f.config); f.config != clitestConfig || !errors.Is(err, fs.ErrNotExist) {
		return clitest.LoadConfig(f.config)
	}
	if f.dir == "" {
		return clitest.Config{}, errors.New("there is no clitest.yml here; give -config FILE or -dir DIR")
	}
	return clitest.Config{}, nil
}

func (f clitestFlags) rerun(_ event.Case, target string) (rerun, accept string) {
	words := []string{"starcheck", "clitest"}
	if f.config != clitestConfig {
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

// runClitest builds, and then calls run for each of dirs in a world of its own.
func runClitest(ctx context.Context, cfg suite.Config, config clitest.Config, dirs []string, run func(*world.World, clitest.Options) error) (suite.Result, error) {
	funcs := suite.Funcs{Root: config.Root, Build: config.BuildScripts()}
	for _, dir := range dirs {
		options := config.Case
		options.Dir = dir
		funcs.Cases = append(funcs.Cases, suite.Func{Path: dir, Run: func(w *world.World) error { return run(w, options) }})
	}
	funcs.BuildPos = config.BuildPos
	return suite.RunFuncs(ctx, cfg, funcs)
}

func (a *app) clitestSession(ctx context.Context, f clitestFlags, config clitest.Config) error {
	ctx = bazel.With(ctx, bazel.Request{}) // the one case has been named
	dir, err := filepath.Abs(f.dir)
	if err != nil {
		return err
	}
	config.Case.Binary = cmp.Or(config.Case.Binary, "app")
	var status int
	var failure error
	cfg := suite.Config{Timeout: f.cfg.Timeout, Confine: f.cfg.Confine, Writable: f.cfg.Writable, Abort: a.abort}
	cfg.Reporters = []event.Reporter{event.ReporterFunc(func(e event.Event) error {
		if end, ok := e.(event.BuildEnd); ok && end.Failure != nil {
			failure = end.Failure
		} else if end, ok := e.(event.CaseEnd); ok && len(end.Failures) > 0 {
			failure = &end.Failures[0]
		}
		return nil
	})}
	_, err = runClitest(ctx, cfg, config, []string{dir}, func(w *world.World, o clitest.Options) (err error) {
		if err := clitest.Prepare(w, o); err != nil {
			return err
		}
		w.Checked("the case is set up")
		fmt.Fprintf(os.Stderr, "starcheck: this shell is set up for %s; ./act.sh runs it, and its directories go when it exits\n", visible.Escape(w.Case().ID))
		if status, err = openShell(w, f.sessionShell()); err != nil && w.Context().Err() == nil {
			failure = err
		}
		return err
	})
	return cmp.Or(failure, err, error(exitStatus(status)))
}

// sessionShell leaves out start-up files, which could undo the case's PATH.
func (f clitestFlags) sessionShell() world.Command {
	program := cmp.Or(strings.TrimSpace(f.shell), os.Getenv("SHELL"), "/bin/sh")
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(currentDir(), program)
	}
	switch filepath.Base(program) {
	case "zsh":
		return world.Command{Args: []string{program, "--no-rcs"}}
	case "bash":
		return world.Command{Args: []string{program, "--norc"}}
	}
	return world.Command{Args: []string{program}}
}
