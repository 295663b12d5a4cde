package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/match/filecheck"
	"github.com/starcheck/starcheck/internal/text/secret"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

func (a *app) filecheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "filecheck [FLAGS] FILE",
		Short: "Check standard input against a file of FileCheck directives",
		Long: `filecheck does the job of LLVM's FileCheck.

It exits with 0 if the directives in FILE hold, 1 if one does not, and 2 if they or
the flags are wrong.

These flags take one dash or two, and are also read from $FILECHECK_OPTS:

  --input-file FILE               check this instead of standard input
  --check-prefix P                use P instead of CHECK; can be repeated
  --check-prefixes P,Q            the same, for several
  --comment-prefixes P,Q          use these instead of COM and RUN
  -DNAME=TEXT, -D#NAME=NUMBER     define a variable
  --implicit-check-not PATTERN    forbid PATTERN between the matches
  --match-full-lines              a match must cover its line
  --strict-whitespace             tell runs of spaces and tabs apart
  --ignore-case                   do not tell ASCII capitals from small letters
  --enable-var-scope              forget variables without $ at each LABEL
  --allow-empty                   accept an empty input
  --allow-unused-prefixes         accept a prefix that FILE does not use
  --allow-deprecated-dag-overlap  let the matches of DAGs overlap
  --dump-input never              do not show the input with a failure
  --color                         show failures in colour

FileCheck's other display flags are accepted, and change nothing: -v, -vv,
--dump-input fail|always, --dump-input-context N and --dump-input-filter KIND.`,
		Example:            `  cc -S -o - add.c | starcheck filecheck add.c --check-prefixes=CHECK,X86`,
		DisableFlagParsing: true, // they may have one dash
		RunE: func(cmd *cobra.Command, args []string) error {
			preset, err := shlex.Split(os.Getenv("FILECHECK_OPTS"))
			if err != nil {
				return fmt.Errorf("FILECHECK_OPTS: %w", err)
			}
			flags := filecheckFlags{input: "-", color: &a.color}
			switch err := flags.parse(append(preset, args...)); {
			case err != nil:
				return fmt.Errorf("%w\n`%s --help` lists the flags", err, cmd.CommandPath())
			case flags.help || slices.Contains(flags.dumps, "help"):
				return cmd.Help()
			case len(flags.files) != 1:
				return fmt.Errorf("filecheck takes one file of directives, not %d", len(flags.files))
			case flags.files[0] == "-" && flags.input == "-":
				return errors.New("the directives and the input cannot both come from standard input")
			}
			return flags.check(cmd.Context())
		},
	}
}

type filecheckFlags struct {
	filecheck.Options
	files            []string
	input            string
	dumps            []string // the values of --dump-input
	allowEmpty, help bool
	color            *colorFlag
}

func (f *filecheckFlags) parse(args []string) error {
	switches := map[string]*bool{
		"match-full-lines": &f.MatchFullLines, "strict-whitespace": &f.StrictWhitespace, "ignore-case": &f.IgnoreCase,
		"enable-var-scope": &f.VarScope, "allow-empty": &f.allowEmpty, "allow-unused-prefixes": &f.AllowUnusedPrefixes,
		"allow-deprecated-dag-overlap": &f.AllowDAGOverlap, "help": &f.help, "h": &f.help,
		"v": new(bool), "vv": new(bool),
	}
	appendList := func(list *[]string) func(string) {
		return func(v string) { *list = append(*list, strings.Split(v, ",")...) }
	}
	valued := map[string]func(string){
		"input-file":         func(v string) { f.input = v },
		"check-prefix":       func(v string) { f.CheckPrefixes = append(f.CheckPrefixes, v) },
		"check-prefixes":     appendList(&f.CheckPrefixes),
		"comment-prefixes":   appendList(&f.CommentPrefixes),
		"implicit-check-not": func(v string) { f.ImplicitNots = append(f.ImplicitNots, v) },
		"D":                  func(v string) { f.Defines = append(f.Defines, v) },
		"dump-input":         func(v string) { f.dumps = append(f.dumps, v) },
		"dump-input-context": func(string) {},
		"dump-input-filter":  func(string) {},
	}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		flag := strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-")
		name, value, joined := strings.Cut(flag, "=")
		if define, ok := strings.CutPrefix(flag, "D"); ok {
			name, value, joined = "D", define, define != ""
		}
		var err error
		switch {
		case arg == "--":
			f.files, args = append(f.files, args...), nil
		case arg == flag || arg == "-":
			f.files = append(f.files, arg)
		case switches[name] != nil:
			if *switches[name] = true; joined {
				*switches[name], err = strconv.ParseBool(value)
			}
		case name == "color":
			if !joined && len(args) > 0 && slices.Contains([]string{"auto", "always", "never"}, args[0]) {
				value, args = args[0], args[1:]
			} else if on, notBool := strconv.ParseBool(value); !joined || notBool == nil {
				value = map[bool]string{true: "always", false: "never"}[on || !joined]
			}
			err = f.color.Set(value)
		case valued[name] != nil:
			if !joined && len(args) == 0 {
				return fmt.Errorf("%s needs a value", arg)
			} else if !joined {
				value, args = args[0], args[1:]
			}
			if err := checkDumpFlag(name, value); err != nil {
				return err
			}
			valued[name](value)
		case name == "version":
			return fmt.Errorf("FileCheck's %s is not supported", strings.TrimSuffix(arg, "="+value))
		default:
			names := slices.AppendSeq(slices.Collect(maps.Keys(switches)), maps.Keys(valued))
			return fmt.Errorf("unknown flag: %s%s", strings.TrimSuffix(arg, "="+value), suggest.Hint(name, names))
		}
		if err != nil {
			return fmt.Errorf("invalid value %q for --%s", value, name)
		}
	}
	return nil
}

// checkDumpFlag validates the value of a --dump-input flag as FileCheck does.
func checkDumpFlag(name, value string) error {
	var choices []string
	switch name {
	case "dump-input":
		choices = []string{"help", "always", "fail", "never"}
	case "dump-input-filter":
		choices = []string{"all", "annotation-full", "annotation", "error"}
	case "dump-input-context":
		if _, err := strconv.ParseUint(value, 0, 32); err != nil {
			return fmt.Errorf("--%s must be a number of lines, not %q", name, value)
		}
	}
	if choices != nil && !slices.Contains(choices, value) {
		return fmt.Errorf("--%s must be one of %s, not %q", name, strings.Join(choices, ", "), value)
	}
	return nil
}

// hidesInput reports whether every --dump-input is "never". As in FileCheck, any other value overrides that one.
func (f *filecheckFlags) hidesInput() bool {
	return len(f.dumps) > 0 && !slices.ContainsFunc(f.dumps, func(v string) bool { return v != "never" })
}

func (f *filecheckFlags) check(ctx context.Context) error {
	source, err := readOperand(ctx, f.files[0])
	if err != nil {
		return err
	}
	file, err := filecheck.Parse(source, f.Options)
	if err != nil {
		return f.refuse(err)
	}
	for _, miss := range file.NearMisses {
		f.show("warning: ", miss)
	}
	input, err := readOperand(ctx, f.input)
	if err != nil {
		return err
	}
	if input == "" && !f.allowEmpty {
		return errors.New("the input is empty (--allow-empty allows that)")
	}
	outcome, err := file.Check(ctx, input)
	if err != nil || len(outcome.Failures) == 0 {
		return f.refuse(err)
	}
	for _, failure := range outcome.Failures {
		f.show("", failure)
	}
	return exitStatus(exitFailed)
}

// refuse shows err if it is about the directives, and otherwise returns it.
func (f *filecheckFlags) refuse(err error) error {
	if p, ok := errors.AsType[*filecheck.Problem](err); ok {
		f.show("", p)
		return exitStatus(exitUsage)
	}
	return err
}

func (f *filecheckFlags) show(lead string, p *filecheck.Problem) {
	failure := event.Failure{Kind: p.Kind, Message: lead + p.Message, Notes: p.Notes, Pos: event.Position{File: f.files[0]}}
	if p.Line > 0 {
		span := format.Span{File: f.files[0], Line: p.Line, Source: p.Source, From: p.Offset, To: p.Offset + p.Length}
		failure = *span.Locate(&failure)
	}
	if !f.hidesInput() {
		failure.Diff = p.Diff
	}
	printFailure(secret.FromEnv(os.Environ()).MaskFailure(failure), f.color)
}

// readOperand reads a file, or standard input for "-".
func readOperand(ctx context.Context, path string) (string, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return "", err
		}
		defer file.Close()
	}
	var text strings.Builder
	var from io.Reader = file
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		text.Grow(int(info.Size()))
	} else {
		from = untilDone(ctx, file)
	}
	_, err := io.Copy(&text, from)
	return text.String(), err
}
