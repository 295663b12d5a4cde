package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/audit"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/runner"
)

func (a *app) auditCommand() *cobra.Command {
	cfg := a.base
	var options audit.Options
	cmd := &cobra.Command{
		Use:   "audit [PATH|ID...]",
		Short: "Find passing cases that prove little",
		Long: `audit runs the cases, and reruns those that pass. It reports:

  - a check that no case reached;
  - a case that still passes when an output that it reads is garbled, and
    also when that is emptied (one or two reruns for each such output);
  - a case that still passes when the programs in $BIN do nothing and exit
    with 0 (one rerun for each case).

"# audit: ok" on a finding's line accepts it. No golden file or history is written.

It exits with 0 if it found nothing, 1 if it found something or a case fails, 2 if
it could not be done as asked, and 125 if every case was skipped or expected to fail.`,
		Example: `  starcheck audit
  starcheck audit tests/notes.star::test_add`,
		RunE: func(cmd *cobra.Command, paths []string) error { return a.audit(cmd.Context(), cfg, options, paths) },
	}
	flags := cmd.Flags()
	selectionFlags(flags, &cfg)
	worldFlags(flags, &cfg)
	flags.VarP((*countFlag)(&cfg.Jobs), "jobs", "j", "run N cases at once (default: the CPUs)")
	flags.Var((*durationFlag)(&cfg.Timeout), "timeout", "each case's time limit (default: the project's, else 60s)")
	flags.BoolVar(&cfg.FailOnSkip, "fail-on-skip", cfg.FailOnSkip, "count a skipped case as failed")
	flags.BoolVar(&options.Unconfined, "unconfined", false, "do not confine the cases while $BIN does nothing")
	return cmd
}

func (a *app) audit(ctx context.Context, cfg project.Config, options audit.Options, paths []string) error {
	cfg.History, cfg.Update, cfg.Keep, cfg.FailFast, cfg.Retries, cfg.Abort = false, false, false, false, 0, a.abort
	session, err := project.Open(ctx, cfg, project.Selection{Paths: paths})
	if err != nil {
		return err
	}
	makeRoomForJobs(cfg.Jobs)
	text := report.NewAudit(os.Stdout, a.onStdout(report.TextOptions{}))
	options.Progress = text.Progress
	result, err := audit.Run(ctx, session, options)
	switch {
	case errors.Is(err, audit.ErrUnconfinable):
		err = fmt.Errorf("%w\n--unconfined goes on without that, and lets a case act on a path that came out empty",
			err)
	case errors.Is(err, runner.ErrReported): // to a reporter that shows nothing
		err = errors.New(strings.TrimSuffix(err.Error(), ": "+runner.ErrReported.Error()))
	}
	err = errors.Join(err, session.Close())
	switch err = errors.Join(err, text.End(result, err == nil)); {
	case err != nil:
		return err
	case len(result.Findings) > 0 || result.Failed() > 0:
		return exitStatus(exitFailed)
	case result.Cases == 0 && cfg.Shard.Count <= 1:
		return exitStatus(exitAllSkipped)
	}
	return nil
}
