// Package cram runs the files of cram and prysk: shell commands, each followed by what it prints.
package cram

import (
	"path/filepath"
	"sync"

	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// Suffix ends the name of a cram file.
const Suffix = ".t"

// Definition is this format's entry in the list of formats.
var Definition = format.Definition{
	Name: "cram", Claims: "a .t file", Listed: true,
	Doc: "- cram: globs, from the root, of cram or prysk files.",
	New: func(p *format.Project, args *eval.Call) format.Format {
		var env map[string]string
		if args != nil {
			env = args.TextMap("env")
		}
		return projectFiles{sync.OnceValues(func() (Options, error) {
			o, err := LoadOptions(p.Root, func(string) string { return "" })
			o.suiteEnv = env
			return o, err
		})}
	},
}

// projectFiles is the format in a plain run, whose options are those of the root's .cramrc.
type projectFiles struct{ options func() (Options, error) }

func (projectFiles) Claim(path format.Path) string {
	if path.Named && !path.IsDir && filepath.Ext(path.Abs) == Suffix {
		return path.Abs
	}
	return ""
}

func (f projectFiles) Cases(file format.File) ([]format.Case, error) {
	o, err := f.options()
	if err != nil {
		return nil, err
	}
	return o.Cases(file)
}

// Claim takes any file, whatever its suffix.
func (Options) Claim(path format.Path) string {
	if path.IsDir {
		return ""
	}
	return path.Abs
}

// Cases returns the file as one case.
func (o Options) Cases(file format.File) ([]format.Case, error) {
	return format.Whole(func(w *world.World) error { return run(w, o, file) }), nil
}
