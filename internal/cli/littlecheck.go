package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/internal/format/littlecheck"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

func (a *app) littlecheckCommand() *cobra.Command {
	o := runOptions{cfg: a.base}
	o.cfg.Jobs = 1 // the files share a directory
	var pairs []string
	var progress, forceColor bool
	cmd := &cobra.Command{
		Use:   "littlecheck FILE...",
		Short: "Run littlecheck files",
		Long: `littlecheck runs the RUN lines of each file, in the current directory and
environment, and compares their output with its CHECK and CHECKERR lines. Each
file is a case.` + exitStatusHelp,
		Example: "  starcheck littlecheck -p -s fish=build/fish checks/*.fish",
		RunE: func(cmd *cobra.Command, paths []string) error {
			options, err := littlecheckOptions(paths, pairs)
			if err = cmp.Or(err, o.validate(paths)); err != nil {
				return err
			}
			if forceColor {
				a.color = "always"
			}
			o.cfg.Env = o.cfg.Environ()
			o.text.Quiet = o.text.Quiet || !progress && !o.text.Verbose
			words := []string{"littlecheck"}
			for _, pair := range pairs {
				words = append(words, "-s", pair)
			}
			o.text.Rerun = report.RerunWith(words...)
			return a.run(cmd.Context(), o.cfg, o.text, project.Selection{Paths: paths, Only: options})
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&pairs, "substitute", "s", nil,
		"given `KEY=VALUE`, replace %KEY in commands; can be repeated")
	flags.BoolVarP(&progress, "progress", "p", false, "list each file, not only those that fail")
	flags.BoolVar(&forceColor, "force-color", false, "the same as --color always")
	a.runFlags(flags, &o)
	describeDefault(flags, "timeout", "60s")
	return cmd
}

// littlecheckOptions gives the verdicts of littlecheck itself. The pairs are the values of -s.
func littlecheckOptions(paths, pairs []string) (o littlecheck.Options, err error) {
	if len(paths) == 0 {
		return o, errors.New("littlecheck needs at least one file")
	}
	o = littlecheck.Options{Substitutions: map[string]string{}, CallerDir: currentDir()}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if key == "" || value == "" {
			return o, fmt.Errorf("-s %s: want KEY=VALUE, with neither empty", cmdline.Quote(pair))
		}
		o.Substitutions[key] = value
	}
	return o, nil
}
