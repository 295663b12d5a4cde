package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/project"
	"github.com/starcheck/starcheck/internal/text/visible"
)

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print the script for completion in a shell",
		Long: `completion prints a script that lets your shell complete starcheck's commands, flags
and case ids. Add one of the lines below to the shell's start-up file.`,
		Example: `  source <(starcheck completion bash)   # in ~/.bashrc; needs the bash-completion package
  source <(starcheck completion zsh)    # in ~/.zshrc, after compinit
  starcheck completion fish | source    # in ~/.config/fish/config.fish`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch shell := strings.Join(args, " "); shell {
			case "bash":
				return cmd.Root().GenBashCompletionV2(os.Stdout, true)
			case "zsh":
				return cmd.Root().GenZshCompletion(os.Stdout)
			case "fish":
				return cmd.Root().GenFishCompletion(os.Stdout, true)
			default:
				return fmt.Errorf("completion takes bash, zsh or fish, not %q", shell)
			}
		},
	}
}

// addCompletions registers the completions of arguments and flags, if args is a shell's completion request.
func (a *app) addCompletions(root *cobra.Command, args []string) {
	if len(args) == 0 || !strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return
	}
	arguments := map[string]cobra.CompletionFunc{
		"starcheck": a.completeIDs, "list": a.completeIDs, "history": a.completeIDs, "review": a.completeIDs,
		"audit":      a.completeIDs,
		"shell":      firstThen(a.completeIDs, cobra.NoFileCompletions),
		"repeat":     firstThen(a.completeIDs, oneOf()),
		"classify":   firstThen(oneOf("success", "failed"), a.completeIDs),
		"doc":        firstThen(a.completeNames, cobra.NoFileCompletions),
		"completion": firstThen(oneOf("bash", "zsh", "fish"), cobra.NoFileCompletions),
		"init":       cobra.NoFileCompletions, "version": cobra.NoFileCompletions,
		"prune": cobra.NoFileCompletions, "results": cobra.NoFileCompletions,
	}
	values := map[string]cobra.CompletionFunc{
		"color": oneOf("auto", "always", "never"), "format": oneOf("text", "json", "tap"), "tag": a.completeTags,
	}
	for _, name := range strings.Fields("run skip env timeout-scale jobs timeout retries shard shuffle " +
		"rounds duration max killout bench parallel substitute") {
		values[name] = cobra.NoFileCompletions
	}
	for _, cmd := range append(slices.Clone(root.Commands()), root) {
		cmd.ValidArgsFunction = arguments[cmd.Name()]
		for name, complete := range values {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // it may have no such flag
		}
	}
}

func firstThen(first, rest cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) == 0 {
			return first(cmd, args, typed)
		}
		return rest(cmd, args, typed)
	}
}

// oneOf offers the words that fit what is typed. With no words, the shell offers files.
func oneOf(words ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (fit []string, _ cobra.ShellCompDirective) {
		if len(words) == 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		for _, word := range words {
			if strings.HasPrefix(word, typed) && visible.Escape(word) == word { // tabs and newlines are separators
				fit = append(fit, word)
			}
		}
		return fit, cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) completeNames(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	book, _ := a.loadBook() // completion cannot show an error
	return oneOf(book.Names()...)(cmd, args, typed)
}

// completeIDs offers files of cases, and their cases once the file is known. Otherwise the shell offers any file.
func (a *app) completeIDs(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var paths, files, ids []string
	file, _, _ := strings.Cut(typed, ":")
	if info, err := os.Stat(file); err == nil && !info.IsDir() {
		paths = []string{file}
	}
	var cases []event.Case
	if planned, err := project.List(cmd.Context(), a.base, paths...); err == nil {
		for _, e := range planned.Entries {
			if paths != nil && strings.Contains(typed, e.Name+"/") {
				cases = append(cases, planned.Cases(cmd.Context(), e)...)
			} else {
				cases = append(cases, e.Case)
			}
		}
	}
	for _, c := range cases {
		if paths != nil { // spell it as it was typed
			c.ID, c.File = file+strings.TrimPrefix(c.ID, c.File), file
		}
		if strings.HasPrefix(c.ID, typed) {
			files, ids = append(files, c.File), append(ids, c.ID)
		}
	}
	if files = slices.Compact(files); len(files) == 1 {
		files = slices.Compact(append(files, ids...)) // a file that is one case is its id
	}
	return oneOf(files...)(cmd, args, typed)
}

func (a *app) completeTags(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var fit []string
	if planned, err := project.List(cmd.Context(), a.base); err == nil {
		for _, tag := range planned.Tags() {
			if strings.HasPrefix(typed, "!") {
				tag = "!" + tag
			}
			if strings.HasPrefix(tag, typed) {
				fit = append(fit, visible.Escape(tag))
			}
		}
	}
	return fit, cobra.ShellCompDirectiveNoFileComp
}
