package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/report"
	"github.com/starcheck/starcheck/suite"
)

func (a *app) formatFlags(*pflag.FlagSet) {}

// report calls run with the command's reporters, and turns what comes of it into an exit status.
func (a *app) report(ctx context.Context, cfg suite.Config, text report.TextOptions, run func(context.Context, suite.Config) (suite.Result, error)) error {
	ctx, memory := watchMemory(ctx)
	defer memory.stop()
	cfg.Abort, text.Rerun = a.abort, rerunConfined(cfg, text.Rerun)
	cfg.Reporters = []event.Reporter{report.NewText(os.Stdout, a.onStdout(text)), memory}
	makeRoomForJobs(cfg.Jobs)
	result, err := run(ctx, cfg)
	switch {
	case errors.Is(err, context.Cause(ctx)) && memory.tripped() && result.Total() > 0:
		return exitStatus(exitFailed)
	case errors.Is(err, suite.ErrNothingToRerun):
		return say(strings.Split(err.Error(), "\n")...)
	case err != nil:
		return err
	}
	return statusOf(result)
}
