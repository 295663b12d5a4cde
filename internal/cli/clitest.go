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
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/text/visible"
)

const (
	clitestTimeoutVar = "CLITEST_CASE_TIMEOUT"
	clitestTimeout    = 3 * time.Minute
)

type clitestFlags struct {
	cfg                         project.Config
	text                        report.TextOptions
	config, dir, shell          string
	session, version, noHistory bool
}

func (a *app) clitestCommand() *cobra.Command {
	f := clitestFlags{cfg: a.base}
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
	selectionFlags(flags, &f.cfg)
	confineFlags(flags, &f.cfg)
	a.formatFlags(flags)
	flags.StringVar(&f.config, "config", clitest.ConfigFile, "the configuration `FILE`, which -dir can do without")
	flags.StringVar(&f.dir, "dir", "", "run the cases in `DIR`, in place of test_dirs")
	flags.IntVar(&f.cfg.Jobs, "parallel", runtime.NumCPU(), "run `N` cases at once")
	flags.BoolVarP(&f.text.Verbose, "verbose", "v", false, "show the output of every act.sh")
	flags.BoolVar(&f.session, "session", false, "open a shell where the act.sh of -dir would run")
	flags.StringVar(&f.shell, "shell", "", "the `PROGRAM` for -session (default: $SHELL, else /bin/sh)")
	flags.BoolVar(&f.version, "version", false, "print the version")
	flags.Var((*durationFlag)(&f.cfg.Timeout), "timeout",
		"each case's time limit (default: $"+clitestTimeoutVar+", else 3m)")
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
	dirs := clitest.Directories{Options: func() (clitest.Options, error) { return config.Case, nil }}
	return a.run(ctx, f.cfg, f.text, clitestSelection(config, dirs, found.Cases...))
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
	build := format.Build{Scripts: config.BuildScripts(), Pos: config.BuildPos}
	return project.Selection{Paths: dirs, Only: only, Root: config.Root, Build: build}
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
	cfg := f.cfg
	sel := clitestSelection(config, prepare, o.Dir)
	return a.inspect(ctx, cfg, sel, func(w *world.World, failures []event.Failure) (int, error) {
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
