package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/cmdline"
	"github.com/starcheck/starcheck/internal/history"
	"github.com/starcheck/starcheck/internal/suggest"
	"github.com/starcheck/starcheck/internal/visible"
	"github.com/starcheck/starcheck/report"
	"github.com/starcheck/starcheck/suite"
)

func (a *app) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "history [PATH|ID...]",
		Short: "Show the recorded runs, and how cases have fared in them",
		Long: `history lists the runs on file, then the failing, the flakiest and the slowest
cases. Given paths or ids, it shows those cases: a strip of verdicts, the flake
rate, the timing, and the run in which a failure began.`,
		RunE: func(_ *cobra.Command, paths []string) error {
			store, _, entries, err := openDesk(paths)
			if err != nil {
				return err
			}
			runs, trends, err := store.Trends(entries)
			if err != nil {
				return err
			}
			layout := report.NewHistory(store.Root(), a.onStdout(report.TextOptions{}))
			show := layout.Overview
			if len(paths) > 0 {
				show = layout.Cases
			}
			_, err = os.Stdout.WriteString(show(runs, trends))
			return err
		},
	}
}

func (a *app) resultsCommand() *cobra.Command {
	var text report.TextOptions
	cmd := &cobra.Command{
		Use:   "results [RUN]",
		Short: "Show a recorded run, judged against today's golden files",
		Long: `results shows the latest run again, or the one with the number that history gives
it. It runs nothing, and exits with the status that those verdicts call for.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.results(strings.Join(args, ""), text)
		},
	}
	cmd.Flags().BoolVarP(&text.Verbose, "verbose", "v", false, "show every command, its output and every check")
	cmd.Flags().BoolVarP(&text.Quiet, "quiet", "q", false, "show only failures and the summary")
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
	text.Rerun = func(_ event.Case, target string) (rerun, accept string) {
		target = cmdline.Quote(target)
		accept = "starcheck classify success " + target
		if run.Number != newest.Number || slices.ContainsFunc(current.Failures, func(f event.Failure) bool { return f.Golden == "" }) {
			accept = "starcheck " + target + " --update"
		}
		return "starcheck " + target + " -v", accept
	}
	if _, err := os.Stdout.WriteString(report.NewHistory(store.Root(), text).Heading(run)); err != nil {
		return err
	}
	out := report.NewText(os.Stdout, text)
	counts, err := store.Results(run, event.ReporterFunc(func(e event.Event) error {
		current, _ = e.(event.CaseEnd)
		return out.Report(e)
	}))
	return cmp.Or(err, statusOf(suite.Result{Counts: counts}))
}

// openHistory returns the history of the project that paths are in, and the paths as ids.
func openHistory(paths []string) (*history.Store, []string, error) {
	root, ids, err := suite.Locate(suite.Config{}, paths...)
	if err != nil {
		return nil, nil, err
	}
	store, err := history.Open(root, os.Getenv("STARCHECK_DIR"))
	return store, ids, err
}

// openDesk also returns the latest entries under paths, each of which must have one, or all for none.
func openDesk(paths []string) (*history.Store, *history.Desk, []*history.Entry, error) {
	store, ids, err := openHistory(paths)
	if err != nil {
		return nil, nil, nil, err
	}
	desk, err := store.Desk()
	switch {
	case err != nil:
		return nil, nil, nil, fmt.Errorf("cannot read the history: %w", err)
	case desk.Empty():
		return nil, nil, nil, history.ErrEmpty
	case len(ids) == 0:
		return store, desk, desk.Entries, nil
	}
	for i, id := range ids {
		if !slices.ContainsFunc(desk.Entries, func(e *history.Entry) bool { return names(id, e.Case) }) {
			var known []string
			for _, e := range desk.Entries {
				known = append(known, e.ID)
			}
			return nil, nil, nil, errors.New("no run of " + paths[i] + " is recorded" + suggest.Hint(id, known))
		}
	}
	return store, desk, slices.DeleteFunc(slices.Clone(desk.Entries), func(e *history.Entry) bool {
		return !slices.ContainsFunc(ids, func(id string) bool { return names(id, e.Case) })
	}), nil
}

// names reports whether id is that of c, or of a table, file or directory that holds it.
func names(id string, c event.Case) bool {
	return id == "." || id == c.ID || id == c.File || id == c.File+"::"+c.Name || strings.HasPrefix(c.File, id+"/")
}

// say prints lines of plain text.
func say(lines ...string) error {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(visible.Escape(line) + "\n")
	}
	_, err := os.Stdout.WriteString(text.String())
	return err
}
