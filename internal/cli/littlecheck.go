package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format/littlecheck"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

func (a *app) littlecheckCommand() *cobra.Command {
	cfg := a.base
	cfg.Jobs = 1 // the files share a directory
	var text report.TextOptions
	var pairs []string
	var progress, forceColor, noHistory bool
	cmd := &cobra.Command{
		Use:                   "littlecheck [FLAGS] FILE...",
		DisableFlagsInUseLine: true,
		Short:                 "Run littlecheck files",
		Long: `littlecheck runs the RUN lines of each file, in the current directory and
environment, and compares their output with its CHECK and CHECKERR lines.

It exits with 0 if all is well, 1 if a file failed, 2 if the run could not happen
as asked, and 125 if every file was skipped.`,
		Example: "  starcheck littlecheck -p -s fish=build/fish checks/*.fish",
		RunE: func(cmd *cobra.Command, paths []string) error {
			options, err := littlecheckOptions(paths, pairs)
			if err != nil {
				return err
			}
			if forceColor {
				a.color = "always"
			}
			cfg.History, text.Quiet = !noHistory, !progress && !text.Verbose
			text.Rerun = func(_ event.Case, target string) (rerun, accept string) {
				words := []string{"starcheck", "littlecheck"}
				for _, pair := range pairs {
					words = append(words, "-s", pair)
				}
				return cmdline.Join(append(words, target, "-v")), ""
			}
			return a.run(cmd.Context(), cfg, text, project.Selection{Paths: paths, Only: options})
		},
	}
	flags := cmd.Flags()
	selectionFlags(flags, &cfg)
	confineFlags(flags, &cfg)
	a.formatFlags(flags)
	flags.StringArrayVarP(&pairs, "substitute", "s", nil, "given `KEY=VALUE`, replace %KEY in commands")
	flags.BoolVarP(&progress, "progress", "p", false, "list each file, not only those that fail")
	flags.BoolVar(&forceColor, "force-color", false, "the same as --color always")
	flags.BoolVarP(&text.Verbose, "verbose", "v", false, "show every command and its output")
	flags.VarP((*countFlag)(&cfg.Jobs), "jobs", "j", "run N files at once")
	flags.Var((*durationFlag)(&cfg.Timeout), "timeout", "each file's time limit (default: 60s)")
	flags.BoolVar(&noHistory, "no-history", false, "do not record this run")
	return cmd
}

// littlecheckOptions gives the verdicts of littlecheck itself. The pairs are the values of -s.
func littlecheckOptions(paths, pairs []string) (o littlecheck.Options, err error) {
	if len(paths) == 0 {
		return o, errors.New("littlecheck needs at least one file")
	}
	o = littlecheck.Options{Substitutions: map[string]string{}, CallerDir: currentDir(), AllowNearMisses: true}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if key == "" || value == "" {
			return o, fmt.Errorf("-s %s: want KEY=VALUE, with neither empty", cmdline.Quote(pair))
		}
		o.Substitutions[key] = value
	}
	return o, nil
}
