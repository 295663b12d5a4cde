// Package testscript runs files in the format of go-internal's testscript: a txtar archive
// whose comment is a script of commands, and whose files are the script's input and expectations.
package testscript

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// maxFile is the size limit of an archive, and of a file that a script reads.
const maxFile = 64 << 20

// Definition is this format's entry in the list of formats.
var Definition = format.Definition{
	Name: "testscript", Claims: "a .txtar file, or a .txt file with an exec, stdout, stderr or cmp line", Listed: true,
	Params: "commands={}, conditions={}",
	Doc: `- testscript: globs, from the root, of files in testscript's format.
- commands: more commands for them, as functions that take a line's arguments. One may return a result or a text, ` +
		`for stdout and stderr to check.
- conditions: more conditions for them, as functions that return True or False. [name:text] passes text.`,
	New: func(p *format.Project, args *eval.Call) format.Format {
		return suite{project: p, custom: readCustom(args), toolchain: new(toolchain)}
	},
}

// A suite is the format as configured for one project.
type suite struct {
	custom
	project    *format.Project
	toolchain  *toolchain
	subcommand bool
}

// ForCommand takes any named file, and the .txtar and .txt files of a named directory.
func (s suite) ForCommand() (format.Format, string) {
	s.subcommand = true
	return s, "a .txtar or .txt file directly in it"
}

func (s suite) Claim(path format.Path) string {
	suffix := filepath.Ext(path.Abs)
	switch {
	case path.IsDir:
	case s.subcommand && (path.Named || path.InNamed && (suffix == ".txtar" || suffix == ".txt")),
		path.Named && (suffix == ".txtar" || suffix == ".txt" && looksLikeScript(path.Abs)):
		return path.Abs
	}
	return ""
}

// looksLikeScript tells a script from other text, so that a .txt file can be rerun by its name alone.
func looksLikeScript(path string) bool {
	text, _ := fsutil.ReadHead(path, 1<<20) // what cannot be read is no script
	for line := range strings.Lines(parseArchive(text).script) {
		word, _, _ := strings.Cut(strings.TrimPrefix(line, "! "), " ")
		if slices.Contains([]string{"exec", "stdout", "stderr", "cmp"}, word) {
			return true
		}
	}
	return false
}

// Cases returns the file as one case.
func (s suite) Cases(file format.File) ([]format.Case, error) {
	text, err := fsutil.ReadFile(file.Abs, maxFile)
	if err == nil {
		err = checkEncoding(text)
	}
	if err != nil {
		return nil, format.FileError(file.Name, err.Error())
	}
	a := parseArchive(text)
	in := func(w *world.World) *state { return &state{suite: s, archive: a, file: file, w: w} }
	return []format.Case{{
		Prepare: func(w *world.World) error { return in(w).prepare() },
		Run:     func(w *world.World, _ string) error { return in(w).run() },
	}}, nil
}
