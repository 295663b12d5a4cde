package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/cmdline"
	"github.com/starcheck/starcheck/internal/littlecheck"
	"github.com/starcheck/starcheck/report"
	"github.com/starcheck/starcheck/suite"
	"github.com/starcheck/starcheck/world"
)

func (a *app) littlecheckCommand() *cobra.Command {
	cfg := suite.Config{Jobs: 1} // the files share a directory
	var text report.TextOptions
	var pairs []string
	var progress, forceColor, noHistory bool
	cmd := &cobra.Command{
		Use:   "littlecheck [FLAGS] FILE...",
		Short: "Run littlecheck files",
		Long: `littlecheck runs the RUN lines of each file, in the current directory and
environment, and compares their output with its CHECK and CHECKERR lines.

It exits with 0 if all is well, 1 if a file failed, 2 if the run could not happen
as asked, and 125 if every file was skipped.`,
		Example: "  starcheck littlecheck -p -s fish=build/fish checks/*.fish",
		RunE: func(cmd *cobra.Command, paths []string) error {
			funcs, err := littlecheckFiles(paths, pairs)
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
			return a.report(cmd.Context(), cfg, text, func(ctx context.Context, cfg suite.Config) (suite.Result, error) {
				return suite.RunFuncs(ctx, cfg, funcs)
			})
		},
	}
	flags := cmd.Flags()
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

// littlecheckFiles makes a case of each path. The pairs are the values of -s.
func littlecheckFiles(paths, pairs []string) (funcs suite.Funcs, err error) {
	if len(paths) == 0 {
		return funcs, errors.New("littlecheck needs at least one file")
	}
	substitutions := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if key == "" || value == "" {
			return funcs, fmt.Errorf("-s %s: want KEY=VALUE, with neither empty", cmdline.Quote(pair))
		}
		substitutions[key] = value
	}
	dir := currentDir() // without one, no run starts
	for _, path := range paths {
		options := littlecheck.Options{Path: path, Substitutions: substitutions, CallerDir: dir, AllowNearMisses: true}
		funcs.Cases = append(funcs.Cases, suite.Func{Path: path, Run: func(w *world.World) error { return littlecheck.Run(w, options) }})
	}
	return funcs, nil
}
