package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/text/visible"
)

func classifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "classify success|failed [PATH|ID...]",
		Short: "Accept or reject recorded values, without running again",
		Long: `classify success makes the values from the cases' last runs golden. classify failed
remembers them as wrong, so that the same value fails from then on, even under
--update. With no path or id, both take every unclassified case.`,
		Example: `  starcheck classify success
  starcheck classify failed tests/notes.star::test_add`,
		ValidArgs: []string{"success", "failed"},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] != "success" && args[0] != "failed" {
				return errors.New("classify needs success or failed, and then any ids")
			}
			return classify(args[0] == "success", args[1:])
		},
	}
}

func classify(accept bool, paths []string) error {
	store, desk, entries, err := openDesk(paths)
	if err != nil {
		return err
	}
	var values []history.Waiting
	var problems []error
	others := 0
	for _, e := range entries {
		waiting := desk.Waiting(e)
		switch {
		case len(paths) == 0 && !desk.Unclassified(e):
			if slices.ContainsFunc(waiting, undecided) {
				others++
			}
		case len(waiting) > 0:
			values = append(values, waiting...)
		case e.NeedsUpdate() && accept:
			problems = append(problems, fmt.Errorf("%s has a check_lines that fails, which only --update can accept", e.ID))
		}
	}
	var lines []string
	switch {
	case len(values) > 0 && accept:
		lines, err = acceptValues(store, desk, values)
	case len(values) > 0:
		lines, err = rejectValues(desk, values)
	case len(paths) == 0:
		lines = []string{"no unclassified cases"}
	case len(problems) == 0:
		err = errors.New("no value of those cases is waiting: they have none that differs from its golden file")
	}
	if others > 0 {
		lines = append(lines, fmt.Sprintf("failed cases with values that wait: %d; give their ids, or use `starcheck review`", others))
	}
	return cmp.Or(say(lines...), errors.Join(append(problems, err)...))
}

func undecided(w history.Waiting) bool { return !w.Rejected && w.Obstacle == nil }

func acceptValues(store *history.Store, desk *history.Desk, values []history.Waiting) (lines []string, err error) {
	written, refused, err := desk.Accept(values)
	for _, file := range written {
		lines = append(lines, "updated: "+fromHere(store.Root(), file))
	}
	problems := []error{err}
	for _, r := range refused {
		problems = append(problems, errors.New(visible.Escape(r.Case+": "+fromHere(store.Root(), r.Path)+" was not updated: "+r.Reason)))
	}
	return lines, errors.Join(problems...)
}

func rejectValues(desk *history.Desk, values []history.Waiting) (lines []string, err error) {
	var rejected []history.Waiting
	var problems []error
	for _, w := range values {
		if w.CanReject() {
			rejected, lines = append(rejected, w), append(lines, "rejected: "+w.ID)
		} else {
			problems = append(problems, fmt.Errorf("%s was not rejected: %w", w.ID, w.Obstacle))
		}
	}
	if err := desk.Reject(rejected); err != nil {
		return nil, fmt.Errorf("cannot save the rejection: %w", err)
	}
	return slices.Compact(lines), errors.Join(problems...)
}

// fromHere names a file of the project from the current directory.
func fromHere(root, file string) string {
	if rel, err := filepath.Rel(currentDir(), filepath.Join(root, file)); err == nil {
		return rel
	}
	return file
}
