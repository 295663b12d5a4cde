package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/starcheck/starcheck/internal/cli/reference"
	"github.com/starcheck/starcheck/internal/run/project"
)

func (a *app) docCommand() *cobra.Command {
	var markdown bool
	cmd := &cobra.Command{
		Use:   "doc [NAME]",
		Short: "Explain a built-in or a helper, or list them all",
		Long: `doc explains the built-ins, suite(), and the helpers under @stdlib, among them
those in the project's own stdlib directory.`,
		Example: "  starcheck doc check_lines\n  starcheck doc re\n  starcheck doc json.star",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, names []string) error {
			book, err := a.loadBook()
			var text string
			switch {
			case err != nil:
				return err
			case markdown && len(names) > 0:
				return errors.New("--markdown prints the whole reference, and takes no name")
			case markdown:
				text, err = book.Markdown(), book.Problems()
			case len(names) == 0:
				text, err = book.Index(), book.Problems()
			default:
				text, err = book.Describe(names[0])
			}
			if text == "" {
				return err
			}
			return cmp.Or(say(strings.Split(strings.TrimSuffix(text, "\n"), "\n")...), err)
		},
	}
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print the whole reference as Markdown")
	return cmd
}

func (a *app) loadBook() (reference.Book, error) {
	root, _, err := project.Locate(a.base)
	if err != nil {
		return nil, err
	}
	return reference.Load(a.base, os.DirFS(filepath.Join(root, "stdlib")))
}
