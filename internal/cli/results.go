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
	a.htmlFlag(cmd.Flags())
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
	text = a.onStdout(text)
	text.Progress = false
	var current event.CaseEnd
	text.Rerun = func(c event.Case, target string) (rerun, accept string) {
		rerun, accept = rerunWith()(c, target)
		notGolden := func(f event.Failure) bool { return f.Golden == "" }
		if run.Number == newest.Number && !slices.ContainsFunc(current.Failures, notGolden) {
			accept = "starcheck classify success " + cmdline.Quote(target)
		}
		return rerun, accept
	}
	newPage := func(w io.Writer, o report.TextOptions) event.Reporter {
		return report.NewHTML(w, o, func(cases []event.Case) ([]history.Trend, error) {
			return trendsBefore(store, run.Number, cases)
		})
	}
	reporters, err := a.formats.reserve(text, htmlFile(a.formats.html, newPage))
	if err != nil {
		return err
	}
	if _, err := os.Stdout.WriteString(report.NewHistory(store.Root(), text).Heading(run)); err != nil {
		return err
	}
	reporters = slices.Insert(reporters, 0, event.Reporter(report.NewText(quoting(os.Stdout), text)))
	counts, err := store.Results(run, event.ReporterFunc(func(e event.Event) error {
		current, _ = e.(event.CaseEnd)
		for _, reporter := range reporters {
			if err := reporter.Report(e); err != nil {
				return err
			}
		}
		return nil
	}))
	return cmp.Or(err, statusOf(counts, plan.Shard{}))
}
