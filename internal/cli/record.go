package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/internal/cli/record"
)

func (a *app) recordCommand() *cobra.Command {
	cfg := a.base
	cmd := &cobra.Command{
		Use:   "record FILE.star [NAME]",
		Short: "Type commands at a prompt, and get them as a case",
		Long: `record builds the project, runs the file's set-up and gives a prompt in a fresh
directory. When you end with exit or Ctrl-D, it replays your commands and appends
them to the file as test_NAME, with their statuses and output, and with patterns
for what varies. undo drops the last line, and Ctrl-C stops a command.

Without a terminal it reads the commands from standard input, and fails at a
line that it cannot record.`,
		Example: "  starcheck record tests/notes.star adds_a_note\n  starcheck record tests/notes.star < commands.txt",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) > 2 {
				return errors.New("record takes a file and, if you like, a name: starcheck record tests/a.star my_case")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg.Abort = a.abort
			o := record.Options{Config: cfg, Path: args[0], Color: a.color.on(os.Stderr)}
			if len(args) == 2 {
				o.Name = args[1]
			}
			err := record.Run(cmd.Context(), o)
			if errors.Is(err, record.ErrNotWritten) && cmd.Context().Err() == nil {
				return exitStatus(exitFailed)
			}
			return err
		},
	}
	cmd.Flags().Var((*durationFlag)(&cfg.Timeout), "timeout",
		"the case's time limit; time at the prompt does not count")
	worldFlags(cmd.Flags(), &cfg)
	return cmd
}
