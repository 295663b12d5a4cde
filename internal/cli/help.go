package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// exitStatusHelp ends the help of each command that runs cases and follows statusOf.
const exitStatusHelp = `

It exits with 0 if all is well, 1 if a case failed, 2 if the run could not happen
as asked, 125 if every case was skipped, and 128+N after signal N.`

// runFlagGroups are the headings under which the help lists the flags of a run, in this order.
var runFlagGroups = []struct{ title, names string }{
	{"Flags that choose cases:", "run skip tag shard failed unclassified"},
	{"Flags for running them:", "jobs timeout timeout-scale retries shuffle fail-fast fail-on-skip " +
		"env confine writable keep"},
	{"Flags for reports:", "verbose quiet format junit html no-history color"},
}

// printUsage prints what follows a command's description in its help. Cobra's own version words
// defaults and optional values in ways that cannot be changed, and cannot group flags.
func printUsage(cmd *cobra.Command) error {
	out := tabwriter.NewWriter(cmd.OutOrStderr(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "Usage:\n  %s\n", synopsis(cmd))
	if cmd.HasSubCommands() {
		fmt.Fprintf(out, "  %s COMMAND ...\n", cmd.CommandPath())
	}
	if cmd.HasExample() {
		fmt.Fprintf(out, "\nExamples:\n%s\n", cmd.Example)
	}
	for _, group := range cmd.Groups() {
		fmt.Fprintf(out, "\n%s\n", group.Title)
		for _, sub := range cmd.Commands() {
			if sub.GroupID == group.ID {
				fmt.Fprintf(out, "  %-11s  %s\n", sub.Name(), sub.Short)
			}
		}
	}
	fmt.Fprint(out, flagHelp(cmd))
	if cmd.HasSubCommands() {
		fmt.Fprintf(out, "\n`%s COMMAND --help` explains a command.\n", cmd.CommandPath())
	}
	return out.Flush()
}

// synopsis is the command's path and operands, with [FLAGS] between them if it has flags of its own.
func synopsis(cmd *cobra.Command) string {
	line := cmd.CommandPath()
	hasOwn := false
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { hasOwn = hasOwn || f.Name != "help" })
	if hasOwn {
		line += " [FLAGS]"
	}
	return line + strings.TrimPrefix(cmd.Use, cmd.Name())
}

// flagHelp lists the command's flags, with a tab before each description.
func flagHelp(cmd *cobra.Command) string {
	flags := cmd.Flags()
	flags.AddFlagSet(cmd.InheritedFlags())
	var own, groups string
	grouped := map[string]bool{}
	if flags.Lookup("retries") != nil { // it has the flags of a run
		for _, group := range runFlagGroups {
			groups += "\n" + group.title + "\n"
			for name := range strings.FieldsSeq(group.names) {
				groups += flagLine(flags.Lookup(name))
				grouped[name] = true
			}
		}
	}
	flags.VisitAll(func(f *pflag.Flag) {
		if !grouped[f.Name] {
			own += flagLine(f)
		}
	})
	return "\nFlags:\n" + own + groups
}

// flagLine describes f, or is empty if f is nil or hidden.
func flagLine(f *pflag.Flag) string {
	if f == nil || f.Hidden {
		return ""
	}
	name := "      --" + f.Name
	if f.Shorthand != "" {
		name = "  -" + f.Shorthand + ", --" + f.Name
	}
	value, usage := pflag.UnquoteUsage(f)
	if value != "" && f.NoOptDefVal != "" {
		name += "[=" + value + "]"
	} else if value != "" {
		name += " " + value
	}
	if f.Name == "help" { // cobra declares it
		usage = "print this help"
	}
	if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
		usage += " (default: " + f.DefValue + ")"
	}
	return name + "\t" + usage + "\n"
}

// describeDefault sets the words in which the help gives a flag's default.
func describeDefault(flags *pflag.FlagSet, name, words string) { flags.Lookup(name).DefValue = words }
