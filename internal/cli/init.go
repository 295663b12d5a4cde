package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/internal/cli/scaffold"
	"github.com/starcheck/starcheck/internal/text/phrase"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a starcheck.star and a first case for this project",
		Long: `init looks in the current directory for a Go, Rust, Node or Python program, and
writes a starcheck.star that builds it and a case that runs it. It also lists the
cram, testscript and Markdown files that it finds. It runs nothing and overwrites
nothing.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			made, err := scaffold.Write(".", os.Getenv)
			if err != nil {
				return err
			}
			found := "found the " + made.Kind + " program " + made.Program
			if made.Program == "" {
				found = "found no program, so the first case is an example; set build in starcheck.star to make yours"
			}
			lines := []string{found}
			for _, suite := range made.Suites {
				line := "found " + phrase.Count(len(suite.Files), suite.Format+" file")
				if suite.Off {
					line += " with console examples; to run them, uncomment " + suite.Format + " in starcheck.star"
				}
				lines = append(lines, line)
			}
			return say(append(lines, "wrote "+made.Files[0], "wrote "+made.Files[1], "", "Next:",
				"  starcheck           runs the cases",
				"  starcheck --watch   runs them whenever you save",
				"  starcheck doc       lists what a case can call")...)
		},
	}
}
