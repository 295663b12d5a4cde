package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format/testscript"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

func (a *app) testscriptCommand() *cobra.Command {
	cfg := a.base
	var text report.TextOptions
	var short bool
	var settle func(paths []string) error
	cmd := &cobra.Command{
		Use:                   "testscript [FLAGS] PATH...",
		DisableFlagsInUseLine: true,
		Short:                 "Run testscript files",
		Long: `testscript runs each file, and the .txtar and .txt files of each directory, in
parallel. The project's build, set-up, commands and conditions apply.

It exits with 0 if all is well, 1 if a script failed, 2 if the run could not happen
as asked, and 125 if every script was skipped.`,
		Example: `  starcheck testscript testdata/script
  starcheck testscript -e TOKEN -u testdata/script/login.txtar`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("testscript needs a file or a directory; it reads no script from standard input")
			} else if err := settle(paths); err != nil {
				return err
			}
			text.Rerun = func(_ event.Case, target string) (rerun, accept string) {
				words := []string{"starcheck", "testscript", target}
				if short {
					words = append(words, "--short")
				}
				return cmdline.Join(words) + " -v", cmdline.Join(words) + " --update"
			}
			sel := project.Selection{Paths: paths, As: testscript.Definition.Name, Short: short}
			return a.run(cmd.Context(), cfg, text, sel)
		},
	}
	flags := cmd.Flags()
	flags.FuncP("env", "e", "give every case `NAME[=VALUE]`; without a value, yours", func(entry string) error {
		if !strings.Contains(entry, "=") {
			entry += "=" + os.Getenv(entry)
		}
		if strings.HasPrefix(entry, "WORK=") {
			return errors.New("WORK is each script's own directory, and cannot be set")
		}
		cfg.CaseEnv = append(cfg.CaseEnv, entry)
		return nil
	})
	flags.BoolVarP(&cfg.Update, "update", "u", cfg.Update, "rewrite the archive's files that a cmp finds different")
	flags.BoolVar(&short, "short", false, "make the condition [short] true")
	settle = a.runFlags(flags, &cfg, &text)
	return cmd
}
