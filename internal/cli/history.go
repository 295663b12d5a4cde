package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/text/caseid"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

func (a *app) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "history [PATH|ID...]",
		Short: "Show the recorded runs, and how cases have fared in them",
		Long: `history lists the runs on file, then the failing, the flakiest and the slowest
cases. Given paths or ids, it shows those cases: a strip of verdicts, the flake
rate, the timing, and the run in which a failure began.`,
		RunE: func(_ *cobra.Command, paths []string) error {
			snapshot, entries, err := openSnapshot(paths)
			if err != nil {
				return err
			}
			runs, trends, err := snapshot.Store.Trends(entries)
			if err != nil {
				return err
			}
			layout := report.NewHistory(snapshot.Store.Root(), a.onStdout(report.TextOptions{}))
			show := layout.Overview
			if len(paths) > 0 {
				show = layout.Cases
			}
			_, err = io.WriteString(report.Quoting(os.Stdout), show(runs, trends))
			return err
		},
	}
}

// openHistory returns the history of the project that paths are in, and the paths as ids.
func openHistory(paths []string) (*history.Store, []string, error) {
	root, ids, err := project.Locate(project.Config{}, paths...)
	if err != nil {
		return nil, nil, err
	}
	store, err := history.Open(root, os.Getenv("STARCHECK_DIR"))
	return store, ids, err
}

// openSnapshot reads the latest entries, and returns those under paths, or all if paths is empty.
// A path without an entry is an error.
func openSnapshot(paths []string) (*history.Snapshot, []*history.Entry, error) {
	store, ids, err := openHistory(paths)
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := store.Snapshot()
	snapshot.GoldenRefs = eval.GoldenRefsIn(store.Root())
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("cannot read the history: %w", err)
	case snapshot.Empty():
		return nil, nil, history.ErrEmpty
	case len(ids) == 0:
		return snapshot, snapshot.Entries, nil
	}
	for i, id := range ids {
		isUnder := func(e *history.Entry) bool { return caseid.Of(e.Case).IsUnder(id) }
		if !slices.ContainsFunc(snapshot.Entries, isUnder) {
			var known []string
			for _, e := range snapshot.Entries {
				known = append(known, e.ID)
			}
			return nil, nil, errors.New("no run of " + paths[i] + " is recorded" + suggest.Hint(id, known))
		}
	}
	return snapshot, slices.DeleteFunc(slices.Clone(snapshot.Entries), func(e *history.Entry) bool {
		return !slices.ContainsFunc(ids, func(id string) bool { return caseid.Of(e.Case).IsUnder(id) })
	}), nil
}
