package cli

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

func version() string {
	info, _ := debug.ReadBuildInfo()
	return versionOf(info)
}

// versionOf gives what the go command recorded. In a clone that is a tag, or a
// pseudo-version that ends with the commit, and then +dirty if files had changed.
func versionOf(info *debug.BuildInfo) string {
	if info == nil || info.Main.Version == "" || info.Main.Version == "(devel)" {
		return "(devel), built with no record of its commit"
	}
	for _, setting := range info.Settings {
		commit := setting.Value[:min(12, len(setting.Value))]
		if setting.Key == "vcs.revision" && !strings.Contains(info.Main.Version, commit) {
			return info.Main.Version + ", commit " + commit
		}
	}
	return info.Main.Version
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Long:  "version prints starcheck's version, and the commit that it was built from.",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return say("starcheck " + version()) },
	}
}
