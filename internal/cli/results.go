package cli

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

func (a *app) resultsCommand() *cobra.Command {
	var text report.TextOptions
	cmd := &cobra.Command{
		Use:   "results [RUN]",
		Short: "Show a recorded run, judged against today's golden files",
		Long: `results shows the latest run again, or the one whose number in history is RUN. It runs
nothing, and exits as a run with those verdicts would.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.results(strings.Join(args, ""), text)
		},
	}
	verbosityFlags(cmd.Flags(), &text)
	a.formatFlags(cmd.Flags())
	return cmd
}

func (a *app) results(name string, text report.TextOptions) error {
	store, _, err := openHistory(nil)
	if err != nil {
		return err
	}
	run, err := store.Find(name)
	if err != nil {
		return err
	}
	newest, _ := store.Find("") // if that fails, the advice is to run again
	text = withFlags(a.onStdout(text), store.Flags(run))
	text.Progress = false
	advise := text.Rerun
	onlyGolden := map[string]bool{} // by id: classify can accept all of the case's failures
	text.Rerun = func(c event.Case, target string) (rerun, accept string) {
		rerun, accept = advise(c, target)
		if run.Number == newest.Number && onlyGolden[c.ID] {
			accept = "starcheck classify success " + cmdline.Quote(target)
		}
		return rerun, accept
	}
	newPage := func(w io.Writer, o report.TextOptions) event.Reporter {
		return report.NewHTML(w, o, func(cases []event.Case) ([]history.Trend, error) {
			return trendsBefore(store, run.Number, cases)
		})
	}
	reporters, err := a.formats.reserve(text, junitFile(a.formats.junit), htmlFile(a.formats.html, newPage))
	if err != nil {
		return err
	}
	stdout := a.formats.forPrograms(text)
	if stdout == nil {
		if _, err := os.Stdout.WriteString(report.NewHistory(store.Root(), text).Heading(run)); err != nil {
			return err
		}
		stdout = report.NewText(report.Quoting(os.Stdout), text)
	}
	reporters = slices.Insert(reporters, 0, stdout)
	counts, err := store.Results(run, event.ReporterFunc(func(e event.Event) error {
		if end, ok := e.(event.CaseEnd); ok {
			notGolden := func(f event.Failure) bool { return f.Golden == "" }
			onlyGolden[end.ID] = !slices.ContainsFunc(end.Failures, notGolden)
		}
		for _, reporter := range reporters {
			if err := reporter.Report(e); err != nil {
				return err
			}
		}
		return nil
	}))
	return cmp.Or(err, statusOf(counts, plan.Shard{}))
}
