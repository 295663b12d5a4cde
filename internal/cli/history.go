package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/script/literal"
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
			_, err = io.WriteString(quoting(os.Stdout), show(runs, trends))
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

// openDesk also returns the latest entries under paths, each of which must have one, or all for none.
func openDesk(paths []string) (*history.Store, *history.Desk, []*history.Entry, error) {
	store, ids, err := openHistory(paths)
	if err != nil {
		return nil, nil, nil, err
	}
	desk, err := store.Desk()
	desk.Sharers = literal.SharersIn(store.Root())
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
	return caseid.Of(c).IsUnder(id)
}
