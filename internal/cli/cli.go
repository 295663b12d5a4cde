// Package cli is the starcheck command: its flags, signals and exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/report"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/proc"
	"github.com/starcheck/starcheck/internal/text/suggest"
	"github.com/starcheck/starcheck/internal/text/visible"
)

// The exit statuses. After signal N it is exitSignal+N.
const (
	exitOK         = 0
	exitFailed     = 1
	exitUsage      = 2
	exitAllSkipped = 125
	exitSignal     = 128
)

// An exitStatus ends the command, which has said all that there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// An app is one invocation of the command.
type app struct {
	base    project.Config // what flags start from
	color   colorFlag
	formats formats
	abort   <-chan struct{} // closed at a second signal
}

// Main runs the command and returns its exit status. It takes over the
// process's signals and may execute the program again, so only a main function
// may call it, with the process's own arguments.
func Main(args []string, base project.Config) int {
	return supervised(args, func() int { return execute(args, base) })
}

func execute(args []string, base project.Config) int {
	ctx, abort := watchSignals()
	proc.ShieldFromInheritedFiles()
	a := &app{base: base, color: "auto", abort: abort}
	root := a.runCommand()
	a.addCommands(root)
	root.PersistentFlags().Var(&a.color, "color", "use colour: auto, always or never")
	a.addCompletions(root, args)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(flagError)
	root.SetArgs(args)
	err := a.formats.recordRefusal(root.ExecuteContextC(ctx))
	if signal, ok := errors.AsType[interrupt](context.Cause(ctx)); ok && !errors.As(err, new(exitStatus)) {
		return exitSignal + int(signal)
	}
	return a.explain(err)
}

// addCommands lists the commands in the groups of --help, the daily ones first.
func (a *app) addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	const aboutItself = "About starcheck:"
	group("Writing cases:", initCommand(), a.recordCommand(), a.docCommand(), a.listCommand(), a.shellCommand())
	group("Keeping them sound:", a.auditCommand(), a.repeatCommand(), a.pruneCommand())
	group("Earlier runs:", a.resultsCommand(), a.reviewCommand(), classifyCommand(), a.historyCommand())
	group(aboutItself, completionCommand(), versionCommand())
	root.SetHelpCommandGroupID(aboutItself)
	group("In place of other tools:", a.cramCommand(), a.testscriptCommand(), a.littlecheckCommand(),
		a.clitestCommand(), a.filecheckCommand(), a.doxCommand())
}

// explain prints err, unless that has been done, and returns its exit status.
func (a *app) explain(err error) int {
	status, known := errors.AsType[exitStatus](err)
	failure, located := errors.AsType[*event.Failure](err)
	switch {
	case err == nil:
		return exitOK
	case known:
		return int(status)
	case errors.Is(err, runner.ErrReported):
	case errors.Is(err, sys.ErrBrokenPipe):
		return exitSignal + int(sys.BrokenPipe)
	case located:
		printFailure(*failure, &a.color)
	default:
		for line := range strings.Lines(err.Error()) {
			fmt.Fprintln(os.Stderr, "starcheck:", visible.Escape(strings.TrimSuffix(line, "\n")))
		}
	}
	return exitUsage
}

func printFailure(f event.Failure, color *colorFlag) {
	fmt.Fprint(report.Quoting(os.Stderr), report.FormatFailure(f, report.TextOptions{Color: color.on(os.Stderr)}))
}

func flagError(cmd *cobra.Command, err error) error {
	hint := ""
	if name, unknown := strings.CutPrefix(err.Error(), "unknown flag: "); unknown {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		hint = suggest.Hint(name, names)
	}
	return fmt.Errorf("%w%s\n`%s --help` lists the flags", err, hint, cmd.CommandPath())
}

// say prints lines of plain text.
func say(lines ...string) error {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(visible.Escape(line) + "\n")
	}
	_, err := os.Stdout.WriteString(text.String())
	return err
}
