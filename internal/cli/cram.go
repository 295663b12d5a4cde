package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/internal/format/cram"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/sys/cmdline"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

func (a *app) cramCommand() *cobra.Command {
	o := runOptions{cfg: a.base}
	cfg, text := &o.cfg, &o.text
	cfg.Jobs = 1 // cram's files may share anything outside their directories
	var given cram.Options
	cmd := &cobra.Command{
		Use:   "cram PATH...",
		Short: "Run cram and prysk files",
		Long: `cram runs the named files, and the .t files below the named directories, in your
environment as cram would change it. It reads .cramrc or .pryskrc, and takes more
arguments from $CRAM and $PRYSK. It reads no starcheck.star. Each file is a case.` + exitStatusHelp,
		Example: "  starcheck cram -j 4 tests\n  starcheck cram --shell bash --update tests/help.t",
		RunE: func(cmd *cobra.Command, paths []string) error {
			more, err := parseCramVariables(cmd.Flags())
			if err != nil {
				return err
			}
			if text.Verbose { // $CRAM may hold a -q
				text.Quiet = false
			}
			options, words, err := cramOptions(cmd.Flags(), given)
			if err = cmp.Or(err, o.validate(paths)); err != nil {
				return err
			}
			files, err := cramFiles(slices.Concat(paths, more))
			if err != nil {
				return err
			}
			options.AsCaller, options.Env = true, cfg.CaseEnv
			cfg.Keep = cfg.Keep || options.Keep
			text.Quiet = text.Quiet || options.Quiet && !text.Verbose
			text.Rerun = report.RerunWith(append([]string{"cram"}, words...)...)
			return a.run(cmd.Context(), o.cfg, o.text, project.Selection{Paths: files, Only: options})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&given.Shell, "shell", "", "run the commands in `PROGRAM` (default: /bin/sh)")
	flags.StringVar(&given.ShellOpts, "shell-opts", "", "give the shell these `WORDS`")
	flags.IntVar(&given.Indent, "indent", 0, "commands are indented by `N` spaces (default: 2)")
	flags.BoolVarP(&given.PreserveEnv, "preserve-env", "E", false, "keep your locale, time zone and COLUMNS")
	flags.BoolVar(&cfg.Update, "update", cfg.Update, "accept what came: rewrite the expected output")
	flags.BoolVar(&cfg.Keep, "keep-tmpdir", cfg.Keep, "the same as --keep")
	a.runFlags(flags, &o)
	describeDefault(flags, "timeout", "60s")
	shorthands := map[string]string{"interactive": "i", "yes": "y", "no": "n", "debug": "d"}
	for name := range cram.Alternatives() {
		flags.BoolFuncP(name, shorthands[name], "", func(string) error { return nil })
		flags.Lookup(name).Hidden = true // cramOptions refuses it
	}
	return cmd
}

// parseCramVariables parses the further arguments in $CRAM and $PRYSK, and returns the paths among them.
func parseCramVariables(flags *pflag.FlagSet) (paths []string, err error) {
	for _, name := range []string{"CRAM", "PRYSK"} {
		value := strings.TrimSpace(os.Getenv(name))
		if value == "" {
			continue
		}
		words, err := cmdline.Split(value)
		if err == nil {
			err = flags.Parse(words)
		}
		if err != nil {
			return nil, fmt.Errorf("$%s: %w", name, err)
		}
		paths = append(paths, flags.Args()...)
	}
	return paths, nil
}

// cramOptions reads the configuration file and applies the given flags over it. words repeats those flags for a rerun.
func cramOptions(flags *pflag.FlagSet, given cram.Options) (o cram.Options, words []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(cram.Alternatives())) {
		if flags.Changed(name) {
			return o, nil, cram.Unsupported(name)
		}
	}
	if o, err = cram.LoadOptions(currentDir(), os.Getenv); err != nil {
		return o, nil, err
	}
	flags.Visit(func(f *pflag.Flag) {
		switch f.Name {
		case "shell":
			o.Shell = given.Shell
		case "shell-opts":
			o.ShellOpts = given.ShellOpts
		case "indent":
			o.Indent = given.Indent
		case "preserve-env":
			o.PreserveEnv = given.PreserveEnv
		default:
			return
		}
		words = append(words, "--"+f.Name+"="+f.Value.String())
	})
	err = o.Resolve(currentDir())
	return o, words, err
}

// cramFiles replaces each directory by its .t files. Unlike the planner's search, it passes over only hidden names.
func cramFiles(paths []string) (files []string, err error) {
	if len(paths) == 0 {
		return nil, errors.New("cram needs at least one file or directory")
	}
	for _, root := range paths {
		if !fsutil.IsDir(root) {
			files = append(files, root)
			continue
		}
		before := len(files)
		err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == ".":
				return err
			case entry.Name()[0] == '.' && entry.IsDir():
				return fs.SkipDir
			case entry.Name()[0] != '.' && !entry.IsDir() && strings.HasSuffix(name, cram.Suffix):
				files = append(files, filepath.Join(root, name))
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, err)
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s holds no %s file", root, cram.Suffix)
		}
	}
	return files, nil
}
