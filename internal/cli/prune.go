package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/internal/run/project"
)

func (a *app) pruneCommand() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "List, or delete, the golden files whose case no longer exists",
		Long: `prune lists the golden files whose script, test or row is gone, or whose case last
ran to its end without them. It passes over files that starcheck did not name, those
of a script that fails to load, and those of rows that may exist on another machine.
It may run the build and a script's set-up, to learn the rows of its tables.

It exits with 1 if it lists a file and does not delete it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg := a.base
			cfg.Abort = a.abort
			root, files, err := project.Orphans(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			return prune(root, files, remove)
		},
	}
	cmd.Flags().BoolVar(&remove, "delete", false, "delete the files instead of listing them")
	return cmd
}

func prune(root string, files []string, remove bool) error {
	for _, file := range files {
		path := filepath.Join(root, file)
		shown := fromHere(root, file)
		if remove {
			if err := os.Remove(path); err != nil {
				return err
			}
			// Only an empty directory can be removed.
			for dir := filepath.Dir(path); filepath.Base(filepath.Dir(dir)) != "testdata" && os.Remove(dir) == nil; {
				dir = filepath.Dir(dir)
			}
			shown = "deleted: " + shown
		}
		if err := say(shown); err != nil {
			return err
		}
	}
	switch {
	case len(files) == 0:
		fmt.Fprintln(os.Stderr, "every golden file has its case")
	case !remove:
		fmt.Fprintln(os.Stderr, "these have no case; `starcheck prune --delete` deletes them")
		return exitStatus(exitFailed)
	}
	return nil
}
