package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/text/visible"
)

func (a *app) listCommand() *cobra.Command {
	cfg := a.base
	cmd := &cobra.Command{
		Use:   "list [PATH|ID...]",
		Short: "Print the ids of the cases, without running anything",
		Long: `list prints one id a line. It lists a table's rows too, unless only a run can tell
them. A script that cannot run is listed by its path and explained on standard error.

It exits with 1 if there is such a script.`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			planned, err := project.List(cmd.Context(), cfg, paths...)
			if errors.Is(err, plan.ErrNothingToRerun) {
				a.explain(err) // on standard error, so that the list stays empty
				return nil
			} else if err != nil {
				return err
			}
			out := bufio.NewWriter(os.Stdout)
			for _, e := range planned.Entries {
				for _, c := range planned.Cases(cmd.Context(), e) {
					fmt.Fprintln(out, visible.Escape(c.ID))
				}
				if e.Problem != nil {
					a.explain(e.Problem)
					err = exitStatus(exitFailed)
				}
			}
			return cmp.Or(out.Flush(), err)
		},
	}
	selectionFlags(cmd.Flags(), &cfg)
	unclassifiedFlag(cmd.Flags(), &cfg)
	return cmd
}
