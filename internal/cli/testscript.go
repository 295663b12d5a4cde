package cli

import "github.com/spf13/cobra"

func (a *app) testscriptCommand() *cobra.Command { return &cobra.Command{Use: "testscript"} }
