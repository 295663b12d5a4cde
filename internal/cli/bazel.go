package cli

import (
	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/internal/bazel"
)

// followBazel applies Bazel's test protocol to each command that reports a run: those with --junit.
func followBazel(cmd *cobra.Command, _ []string) error {
	if cmd.Flags().Lookup("junit") == nil {
		return nil
	}
	ctx, err := bazel.Follow(cmd.Context())
	cmd.SetContext(ctx)
	return err
}
