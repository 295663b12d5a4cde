package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format/testscript"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

func (a *app) testscriptCommand() *cobra.Command {
	cfg := a.base
	var text report.TextOptions
	var short, noHistory bool
	cmd := &cobra.Command{
		Use:                   "testscript [FLAGS] PATH...",
		DisableFlagsInUseLine: true,
		Short:                 "Run testscript files",
		Long: `testscript runs each file, and the .txtar and .txt files of each directory, in
parallel. The project's build, set-up, commands and conditions apply.

It exits with 0 if all is well, 1 if a script failed, 2 if the run could not happen
as asked, and 125 if every script was skipped.`,
		Example: `  starcheck testscript testdata/script
  starcheck testscript -e TOKEN -u testdata/script/login.txtar`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch {
			case len(paths) == 0:
				return errors.New("testscript needs a file or a directory; it reads no script from standard input")
			case text.Verbose && text.Quiet:
				return errors.New("-v and -q ask for opposite things; give one")
			case cfg.Retries < 0:
				return errors.New("--retries cannot be negative")
			}
			if err := detachedSeed(cfg, paths); err != nil {
				return err
			}
			cfg.History = !noHistory
			text.Rerun = func(_ event.Case, target string) (rerun, accept string) {
				words := []string{"starcheck", "testscript", target}
				if short {
					words = append(words, "--short")
				}
				return cmdline.Join(words) + " -v", cmdline.Join(words) + " --update"
			}
			sel := project.Selection{Paths: paths, As: testscript.Definition.Name, Short: short}
			return a.run(cmd.Context(), cfg, text, sel)
		},
	}
	flags := cmd.Flags()
	flags.FuncP("env", "e", "give every script `NAME[=VALUE]`; without a value, yours", func(entry string) error {
		if !strings.Contains(entry, "=") {
			entry += "=" + os.Getenv(entry)
		}
		if strings.HasPrefix(entry, "WORK=") {
			return errors.New("WORK is each script's own directory, and cannot be set")
		}
		cfg.CaseEnv = append(cfg.CaseEnv, entry)
		return nil
	})
	flags.BoolVarP(&cfg.Update, "update", "u", cfg.Update, "rewrite the archive's files that a cmp finds different")
	flags.BoolVar(&short, "short", false, "make the condition [short] true")

	usual := pflag.NewFlagSet("", pflag.ContinueOnError)
	selectionFlags(usual, &cfg)
	worldFlags(usual, &cfg)
	flags.AddFlagSet(usual) // which passes over its --env
	a.formatFlags(flags)
	flags.BoolVarP(&text.Verbose, "verbose", "v", false, "show every command, its output and every check")
	flags.BoolVarP(&text.Quiet, "quiet", "q", false, "show only failures and the summary")
	flags.VarP((*countFlag)(&cfg.Jobs), "jobs", "j", "run N scripts at once (default: the CPUs, and more while they are idle)")
	flags.Var((*durationFlag)(&cfg.Timeout), "timeout", "each script's time limit (default: the project's, else 60s)")
	flags.IntVar(&cfg.Retries, "retries", cfg.Retries, "try a failed script up to `N` more times")
	flags.VarPF(seedFlag{&cfg.Shuffle}, "shuffle", "", "start scripts in a random order, or in that of a seed").
		NoOptDefVal = anySeed
	flags.BoolVar(&cfg.FailOnSkip, "fail-on-skip", cfg.FailOnSkip, "count a skipped script as failed")
	flags.BoolVar(&cfg.FailFast, "fail-fast", cfg.FailFast, "stop at the first failed script")
	flags.BoolVar(&cfg.Keep, "keep", cfg.Keep, "leave the directories of failed scripts, and say where")
	flags.BoolVar(&cfg.Failed, "failed", cfg.Failed,
		"only the scripts that last failed, were cut off or were not reached")
	flags.BoolVar(&noHistory, "no-history", false, "do not record this run")
	return cmd
}
