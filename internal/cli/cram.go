package cli

import "github.com/spf13/cobra"

func (a *app) cramCommand() *cobra.Command { return &cobra.Command{Use: "cram"} }
