package cli

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/internal/format/testscript"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
)

func (a *app) testscriptCommand() *cobra.Command {
	o := runOptions{cfg: a.base}
	var short bool
	cmd := &cobra.Command{
		Use:   "testscript PATH...",
		Short: "Run testscript files",
		Long: `testscript runs each file, and the .txtar and .txt files of each directory, in
parallel. The project's build, set-up, commands and conditions apply. Each file is
a case.` + exitStatusHelp,
		Example: `  starcheck testscript testdata/script
  starcheck testscript -e TOKEN -u testdata/script/login.txtar`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("testscript needs a file or a directory; it reads no script from standard input")
			} else if err := o.validate(paths); err != nil {
				return err
			}
			if o.text.Rerun = report.RerunWith("testscript"); short {
				o.text.Rerun = report.RerunWith("testscript", "--short")
			}
			sel := project.Selection{Paths: paths, As: testscript.Definition.Name, Short: short}
			return a.run(cmd.Context(), o.cfg, o.text, sel)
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
		o.cfg.CaseEnv = append(o.cfg.CaseEnv, entry)
		return nil
	})
	flags.BoolVarP(&o.cfg.Update, "update", "u", o.cfg.Update, "accept what came: rewrite what a cmp finds different")
	flags.BoolVar(&short, "short", false, "make the condition [short] true")
	a.runFlags(flags, &o)
	cmd.SetFlagErrorFunc(testscriptFlagError)
	return cmd
}

// testscriptFlagError refuses by name the flags that only the original command has, with one dash or two.
func testscriptFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name, _, _ := strings.Cut(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), "=")
		switch name {
		case "continue":
			return errors.New("-continue is not supported: a script stops at its first failure")
		case "work":
			return errors.New("-work is not supported: use --keep, or `starcheck shell`")
		}
	}
	return flagError(cmd, err)
}
