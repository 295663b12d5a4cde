// Package markdown runs the console examples of a Markdown file, as one case in one shell.
package markdown

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/match"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// maxFile is far more than a page that people read, and bounds the time and memory of parsing.
const (
	maxFile  = 4 << 20
	tooLarge = "past the limit of 4 MiB"
)

// Definition is this format's entry in the list of formats.
var Definition = format.Definition{
	Name: "markdown", Claims: "a .md file", Listed: true,
	Doc: "- markdown: globs, from the root, of Markdown files whose console examples run.",
	New: func(p *format.Project, _ *eval.Call) format.Format {
		return pages{p, sync.OnceValues(func() (*match.Library, error) { return match.NewLibrary(p.Patterns) })}
	},
}

type pages struct {
	project  *format.Project
	patterns func() (*match.Library, error)
}

func (pages) Claim(path format.Path) string {
	if path.Named && !path.IsDir && strings.EqualFold(filepath.Ext(path.Abs), ".md") {
		return path.Abs
	}
	return ""
}

func (p pages) Cases(file format.File) ([]format.Case, error) {
	source, err := fsutil.ReadFile(file.Abs, maxFile)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if pos := (event.Position{File: file.Name}); errors.Is(err, fsutil.ErrTooLarge) {
		return nil, &event.Failure{Kind: event.KindLimit, Message: "the file is " + tooLarge, Pos: pos}
	} else if err != nil {
		return nil, format.FileError(file.Name, "cannot read the file: "+err.Error())
	}
	page, err := parse(file.Name, source)
	if err != nil {
		return nil, err
	}
	starts := make([]int, len(page.sections))
	for i, section := range page.sections {
		starts[i] = section[0].first
	}
	script, err := p.project.Interpreter.CompileEmbedded(file.Name, page.lines, starts)
	if err != nil {
		return nil, err
	}
	patterns, err := p.patterns()
	if err != nil {
		return nil, err
	}
	cases := format.Whole(func(w *world.World) error {
		scope := match.Scope{Library: patterns, Dirs: w.Dirs(), Vars: map[string]string{}}
		return (&run{page: page, path: file.Abs, world: w, scope: scope}).all(script)
	})
	cases[0].Tags = script.Tags()
	return cases, nil
}
