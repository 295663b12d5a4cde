package cli

import "github.com/spf13/cobra"

func (a *app) recordCommand() *cobra.Command { return &cobra.Command{Use: "record", Hidden: true} }
