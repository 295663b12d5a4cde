package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/repeat"
	"github.com/starcheck/starcheck/internal/sys"
)

const defaultKillout = 2 * time.Second

type repeatFlags struct {
	repeat.Options
	text             report.TextOptions
	binary, bench    string
	dir              string
	force            bool
	allowCrash       bool
	filtered         bool // --run, --skip or --tag was given
	timeout, killout time.Duration
	cases            project.Config
}

// A repeatable is something ready to be run in rounds.
type repeatable interface {
	round(ctx context.Context, number int) repeat.Round
	Close() error
}

func (a *app) repeatCommand() *cobra.Command {
	f := repeatFlags{cases: a.base, killout: defaultKillout}
	cmd := &cobra.Command{
		Use:   "repeat TARGET [-- ARGS]",
		Short: "Run cases, Go tests or a program many times, to find what is flaky",
		Long: `repeat runs TARGET until it fails or is interrupted, or for -n rounds or a --duration.
TARGET is a .star file, an id or a directory of cases, or else a Go package. With
--binary there is no TARGET.

It exits with 0 only if some round passed and none failed.`,
		Example: `  starcheck repeat -n 500 --max 8 tests/sync.star::test_merge
  starcheck repeat --duration 1m --continue ./store -- -run TestEvict
  starcheck repeat --binary ./smoke.sh -n 100 --dir failures`,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.filtered = slices.ContainsFunc([]string{"run", "skip", "tag"}, cmd.Flags().Changed)
			return a.repeat(cmd.Context(), f, args)
		},
	}
	flags := cmd.Flags()
	filterFlags(flags, &f.cases)
	worldFlags(flags, &f.cases)
	flags.VarP((*countFlag)(&f.N), "rounds", "n", "stop after N rounds")
	flags.Var((*durationFlag)(&f.Duration), "duration", "stop after this long")
	flags.VarP((*countFlag)(&f.Parallel), "jobs", "j", "run N rounds at once (default: 1)")
	flags.Var((*countFlag)(&f.Parallel), "max", "the same as --jobs")
	flags.BoolVar(&f.KeepGoing, "continue", false, "go on after a failure")
	flags.StringVar(&f.binary, "binary", "", "repeat `PROGRAM`, in the current directory")
	flags.StringVar(&f.dir, "dir", "", "save each failed round's output under `DIR`, which must not exist")
	flags.BoolVarP(&f.force, "force", "f", false, "replace DIR if it is empty or an earlier repeat made it")
	flags.BoolVarP(&f.text.Quiet, "quiet", "q", false, "show no round's output")
	flags.BoolVarP(&f.text.Quiet, "silent", "s", false, "the same as --quiet")
	flags.BoolVarP(&f.text.Verbose, "verbose", "v", false, "show every round's output")
	flags.Var((*durationFlag)(&f.timeout), "timeout",
		"the time limit of a round, or of each case (default: the project's, else 60s)")
	flags.Var((*durationFlag)(&f.killout), "killout", "the time between QUIT and KILL when a program is stopped")
	flags.BoolVar(&f.allowCrash, "allow-crash", false, "pass a round that exits with 0 after a sanitizer's report")
	flags.StringVar(&f.bench, "bench", "", "also run the Go benchmarks that match `REGEX`, and show their output")
	return cmd
}

func (a *app) repeat(ctx context.Context, f repeatFlags, args []string) error {
	if f.dir != "" {
		if err := repeat.CheckDir(f.dir, f.force); err != nil {
			return err
		}
	}
	f.text.Verbose = f.text.Verbose || f.bench != ""
	ctx, memory := watchMemory(ctx)
	defer memory.stop()
	makeRoomForJobs(f.Parallel)
	target, err := a.openRepeatable(ctx, f, args)
	if err != nil {
		return err
	}
	err = a.runRounds(ctx, f, target)
	return cmp.Or(target.Close(), err)
}

func (a *app) openRepeatable(ctx context.Context, f repeatFlags, args []string) (repeatable, error) {
	switch isProgram := f.binary != "" || len(args) > 0 && !isCaseTarget(args[0]); {
	case f.filtered && isProgram:
		return nil, errors.New("--run, --skip and --tag are for cases; " +
			"the flags of a Go package or --binary follow --, as in: -- -run TestName")
	case f.cases.Confine && isProgram:
		return nil, errors.New("--confine is for cases; " +
			"a Go package or --binary has no directories of its own to be confined to")
	case f.binary != "":
		return openProgram(ctx, f, "", args)
	case len(args) == 0:
		return nil, errors.New("repeat needs a .star file, an id, a Go package or --binary PROGRAM")
	case !isCaseTarget(args[0]):
		return openProgram(ctx, f, args[0], testFlags(args[1:]))
	case len(args) > 1 || f.bench != "":
		return nil, errors.New("repeat takes one file or id of cases, with no arguments and no --bench")
	case f.allowCrash:
		return nil, errors.New("--allow-crash is for a Go package or --binary; a case says allow_crash=True")
	}
	return a.openCases(ctx, f, args[0])
}

func (a *app) runRounds(ctx context.Context, f repeatFlags, target repeatable) (err error) {
	var dir repeat.Dir
	if f.dir != "" {
		if dir, err = repeat.MakeDir(f.dir, f.force); err != nil {
			return err
		}
	}
	out := report.NewRounds(report.Quoting(os.Stdout), f.N, a.onStdout(f.text))
	f.Observe = func(round repeat.Round, group *repeat.Group) error {
		err := out.Round(round, group)
		if dir != "" && round.Verdict == event.Fail {
			err = errors.Join(err, dir.Save(round))
		}
		return err
	}
	summary, err := repeat.Run(ctx, f.Options, target.round)
	stopped, cause := "", context.Cause(ctx)
	if cause != nil {
		stopped = cause.Error()
	}
	if err = cmp.Or(out.End(summary, stopped), err); err != nil {
		return err
	}
	// Ctrl-C is how rounds without a bound are meant to end. It cuts others short.
	endless := f.N == 0 && f.Duration == 0 && errors.Is(cause, interrupt(sys.Interrupt))
	switch {
	case summary.Failed > 0 && (cause == nil || endless):
		return exitStatus(exitFailed)
	case cause != nil && (!endless || summary.Passed == 0):
		return cause
	case summary.Passed > 0:
		return exitStatus(exitOK)
	case summary.Skipped:
		return exitStatus(exitAllSkipped)
	}
	return exitStatus(exitFailed)
}
