package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/suggest"
	"github.com/starcheck/starcheck/suite"
)

func (a *app) runCommand() *cobra.Command {
	o := runOptions{cfg: a.base}
	var watching bool
	cmd := &cobra.Command{
		Use:   "starcheck [PATH|ID...]",
		Short: "Test command-line programs with Starlark scripts",
		Long: `starcheck runs the cases under each path: by default the project's configured
tests, else tests/, else the current directory. A case with a new golden value is
unclassified, and counts as failed until --update or review accepts the value.` + exitStatusHelp,
		Example: `  starcheck tests/
  starcheck tests/notes.star::test_add -v
  starcheck --update`,
		Args:    cobra.ArbitraryArgs,
		Version: version(),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := cmp.Or(misspeltCommand(cmd, paths), o.validate(paths)); err != nil {
				return err
			}
			if watching {
				return a.watch(cmd.Context(), o.cfg, o.text, paths)
			}
			return a.run(cmd.Context(), o.cfg, o.text, project.Selection{Paths: paths})
		},
	}
	cmd.SetVersionTemplate("starcheck {{.Version}}\n")
	cmd.SetUsageFunc(printUsage)
	flags := cmd.Flags()
	a.runFlags(flags, &o)
	flags.BoolVar(&o.cfg.Update, "update", o.cfg.Update, updateHelp)
	unclassifiedFlag(flags, &o.cfg)
	flags.BoolVar(&watching, "watch", false, "run again whenever the project's files change, failed cases first")
	flags.Bool("version", false, "print the version")
	return cmd
}

const updateHelp = "accept what came: write golden files, and rewrite the expected output"

// runOptions holds the values of the flags that every command which runs cases of some format takes.
type runOptions struct {
	cfg       project.Config
	text      report.TextOptions
	noHistory bool
}

// runFlags adds the flags of a run to own, except those that it already has under the same name.
func (a *app) runFlags(own *pflag.FlagSet, o *runOptions) {
	flags, cfg := pflag.NewFlagSet("", pflag.ContinueOnError), &o.cfg
	selectionFlags(flags, cfg)
	worldFlags(flags, cfg)
	a.formatFlags(flags)
	verbosityFlags(flags, &o.text)
	flags.VarP((*countFlag)(&cfg.Jobs), "jobs", "j", "run N cases at once")
	if cfg.Jobs == 0 {
		describeDefault(flags, "jobs", "the CPUs, and more while they are idle")
	}
	flags.Var((*durationFlag)(&cfg.Timeout), "timeout", "each case's time limit")
	if cfg.Timeout == 0 {
		describeDefault(flags, "timeout", "the project's, else 60s")
	}
	flags.IntVar(&cfg.Retries, "retries", cfg.Retries, "try a failed case up to `N` more times; a later pass is flaky")
	shuffleFlag(flags, cfg)
	flags.BoolVar(&cfg.FailOnSkip, "fail-on-skip", cfg.FailOnSkip, "count a skipped case as failed")
	flags.BoolVar(&cfg.FailFast, "fail-fast", cfg.FailFast, "stop at the first failed case")
	flags.BoolVar(&cfg.Keep, "keep", cfg.Keep, "leave the directories of failed cases, and say where")
	flags.BoolVar(&o.noHistory, "no-history", false, "do not record this run")
	own.AddFlagSet(flags)
}

func verbosityFlags(flags *pflag.FlagSet, text *report.TextOptions) {
	flags.BoolVarP(&text.Verbose, "verbose", "v", false, "show every command, its output and every check")
	flags.BoolVarP(&text.Quiet, "quiet", "q", false, "show only failures and the summary")
}

// validate checks the parsed flags against each other and the paths, and completes cfg.
func (o *runOptions) validate(paths []string) error {
	o.cfg.History = !o.noHistory
	switch {
	case o.text.Verbose && o.text.Quiet:
		return errors.New("-v and -q ask for opposite things; give one")
	case o.cfg.Retries < 0:
		return errors.New("--retries cannot be negative")
	}
	return checkSeedIsJoined(o.cfg, paths)
}

// misspeltCommand explains a first path that does not exist and is near a command's name.
func misspeltCommand(root *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	near := suggest.Nearest(paths[0], names)
	if near == "" || fsutil.Exists(paths[0]) {
		return nil
	}
	return fmt.Errorf("%s: no such file, directory or command; did you mean %s?", paths[0], near)
}

// worldFlags adds the flags that set each case's environment, confinement and time limits.
func worldFlags(flags *pflag.FlagSet, cfg *project.Config) {
	confineFlags(flags, cfg)
	flags.Func("env", "give every case `NAME[=VALUE]`; without a value, yours", func(entry string) error {
		if !strings.Contains(entry, "=") {
			value, set := os.LookupEnv(entry)
			if !set {
				return fmt.Errorf("$%s is not set; give it a value with %[1]s=VALUE", entry)
			}
			entry += "=" + value
		}
		cfg.CaseEnv = append(cfg.CaseEnv, entry)
		return nil
	})
	const scaleHelp = "multiply every time limit by `N`, as for a slow machine"
	flags.Func("timeout-scale", scaleHelp, func(text string) (err error) {
		cfg.TimeoutScale, err = strconv.ParseFloat(text, 64)
		if scale := cfg.TimeoutScale; err != nil || !(scale > 0) || math.IsInf(scale, 0) {
			return errors.New("want a number above zero")
		}
		return nil
	})
}

func selectionFlags(flags *pflag.FlagSet, cfg *project.Config) {
	filterFlags(flags, cfg)
	shardFlag(flags, &cfg.Shard)
	flags.BoolVar(&cfg.Failed, "failed", cfg.Failed,
		"only the cases that last failed, were cut off or were not reached")
}

func unclassifiedFlag(flags *pflag.FlagSet, cfg *project.Config) {
	flags.BoolVar(&cfg.Unclassified, "unclassified", cfg.Unclassified, "only the cases that are unclassified")
}

func filterFlags(flags *pflag.FlagSet, cfg *project.Config) {
	flags.StringArrayVar(&cfg.Tags, "tag", cfg.Tags,
		"only the cases with the tag `NAME`, or for !NAME without it; can be repeated")
	flags.StringVar(&cfg.Run, "run", cfg.Run, "only the cases whose id matches `REGEX`")
	flags.StringVar(&cfg.Skip, "skip", cfg.Skip, "none of the cases whose id matches `REGEX`")
}

// statusOf is nil, or the exit status that a run's verdicts call for.
func statusOf(counts event.Counts, shard plan.Shard) error {
	result := suite.Result{Counts: counts}
	switch {
	case result.OK(), result.Total() == 0: // only an empty shard, or a rerun of rows that are gone, has no case
		return nil
	case result.Skip == result.Total() && shard.Count > 1: // only the split made it so
		return nil
	case result.Skip == result.Total():
		return exitStatus(exitAllSkipped)
	}
	return exitStatus(exitFailed)
}

// onStdout completes the options of a report that goes to standard output.
func (a *app) onStdout(o report.TextOptions) report.TextOptions {
	o.Color, o.Progress, o.Width, o.Dir = a.color.on(os.Stdout), isScreen(os.Stdout), screenWidth, currentDir()
	return o
}

// currentDir is the real path of the current directory, or "" if it has none.
func currentDir() string {
	dir, _ := fsutil.Real("")
	return dir
}

// makeRoomForJobs raises GOMAXPROCS. A goroutine that forks holds its processor until the child has
// started, which would delay the other jobs.
func makeRoomForJobs(jobs int) {
	if os.Getenv("GOMAXPROCS") == "" {
		// The change stops the world, so it is delayed until a very short run has ended.
		time.AfterFunc(10*time.Millisecond, func() {
			runtime.GOMAXPROCS(3 * max(min(jobs, 4*runtime.NumCPU()), runtime.NumCPU()))
		})
	}
}
