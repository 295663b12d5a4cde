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
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || args[0] != "success" && args[0] != "failed" {
				return errors.New("classify needs success or failed, and then any ids")
			}
			return classify(args[0] == "success", args[1:])
		},
	}
}

func classify(accept bool, paths []string) error {
	snapshot, entries, err := openSnapshot(paths)
	if err != nil {
		return err
	}
	var values []history.Value
	var problems []error
	others := 0
	for _, e := range entries {
		pending := snapshot.Pending(e)
		switch {
		case len(paths) == 0 && !snapshot.Unclassified(e):
			if slices.ContainsFunc(pending, undecided) {
				others++
			}
		case len(pending) > 0:
			values = append(values, pending...)
		case e.NeedsUpdate() && accept:
			problems = append(problems,
				fmt.Errorf("%s has a check_lines that fails, which only --update can accept", e.ID))
		}
	}
	var lines []string
	switch {
	case len(values) > 0 && accept:
		lines, err = acceptValues(snapshot, values)
	case len(values) > 0:
		lines, err = rejectValues(snapshot, values)
	case len(paths) == 0:
		lines = []string{"no unclassified cases"}
	case len(problems) == 0:
		err = errors.New("no value of those cases is waiting: they have none that differs from its golden file")
	}
	if others > 0 {
		const advice = "give their ids, or use `starcheck review`"
		lines = append(lines, fmt.Sprintf("failed cases with values that wait: %d; %s", others, advice))
	}
	return cmp.Or(say(lines...), errors.Join(append(problems, err)...))
}

func undecided(v history.Value) bool { return !v.Rejected && v.Obstacle == nil }

func acceptValues(snapshot *history.Snapshot, values []history.Value) (lines []string, err error) {
	written, refused, err := snapshot.Accept(values)
	for _, file := range written {
		lines = append(lines, "updated: "+fromHere(snapshot.Store.Root(), file))
	}
	problems := []error{err}
	for _, r := range refused {
		message := r.Case + ": " + fromHere(snapshot.Store.Root(), r.Path) + " was not updated: " + r.Reason
		problems = append(problems, errors.New(visible.Escape(message)))
	}
	return lines, errors.Join(problems...)
}

func rejectValues(snapshot *history.Snapshot, values []history.Value) (lines []string, err error) {
	var rejected []history.Value
	var problems []error
	for _, v := range values {
		if v.CanReject() {
			rejected, lines = append(rejected, v), append(lines, "rejected: "+v.Entry.ID)
		} else {
			problems = append(problems, fmt.Errorf("%s was not rejected: %w", v.Entry.ID, v.Obstacle))
		}
	}
	if err := snapshot.Reject(rejected); err != nil {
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
