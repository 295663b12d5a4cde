// Package star is the format of Starlark scripts.
package star

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
)

// Suffix ends the name of a script, and ConfigFile is the one that marks a project's root.
const (
	Suffix     = ".star"
	ConfigFile = "starcheck.star"
)

// Definition is this format's entry in the list of formats.
var Definition = format.Definition{
	Name: "starlark", Claims: "a .star file whose name does not start with _",
	New: func(p *format.Project, _ *eval.Call) format.Format { return &scripts{project: p} },
}

// keptCompiled is how many files stay compiled. The rest are kept as source, which takes far less memory.
const keptCompiled = 2000

type scripts struct {
	project  *format.Project
	compiled atomic.Int64
}

func (s *scripts) Claim(path format.Path) string {
	dir, name := filepath.Split(path.Abs)
	switch {
	case path.IsDir || !strings.HasSuffix(name, Suffix):
		return ""
	case path.Named:
	case name == ConfigFile:
		if inner, _ := filepath.Rel(s.project.Root, dir); inner != "." {
			path.Warn(fmt.Sprintf("%s/%s is not read in this run; `starcheck %[1]s` runs those cases with it",
				inner, name))
		}
		return ""
	case name[0] == '_' || name[0] == '.':
		return ""
	}
	return path.Abs
}

func (s *scripts) Cases(file format.File) ([]format.Case, error) {
	script, err := s.project.Interpreter.Open(file.Name)
	if err != nil {
		return nil, err
	}
	if s.compiled.Add(1) > keptCompiled && len(script.Tests()) == 0 {
		return tagged(format.Whole(script.RunLater()), script), nil
	}
	cases := Cases(script)
	var once sync.Once
	var rows map[string][]string
	for i, c := range cases {
		if c.Rows == nil {
			continue
		}
		cases[i].KnownRows = func(ctx context.Context) (names []string, known bool) {
			once.Do(func() { rows = s.preview(ctx, script) })
			names, known = rows[c.Name]
			return names, known
		}
	}
	return cases, nil
}

// previewTimeout bounds the search for rows that need no world. Past it they count as unknown.
const previewTimeout = 5 * time.Second

func (s *scripts) preview(ctx context.Context, script *eval.Script) map[string][]string {
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	settings := world.Settings{Root: s.project.Root, LinkedProject: s.project.Linked}
	return script.Preview(world.ProjectOnly(ctx, settings, script.Name()))
}

func tagged(whole []format.Case, script *eval.Script) []format.Case {
	whole[0].Tags = script.Tags()
	return whole
}

// Cases returns the tests of a script, or the script itself if it has none.
func Cases(script *eval.Script) []format.Case {
	if len(script.Tests()) == 0 {
		return tagged(format.Whole(script.Run), script)
	}
	var cases []format.Case
	for _, test := range script.Tests() {
		c := format.Case{
			Name:   test.Name,
			Tags:   test.Tags,
			Run:    func(w *world.World, row string) error { return script.RunTest(w, test, row) },
			Locate: func(f *event.Failure) { script.LocateTest(f, test) },
		}
		if !test.IsFunction {
			c.Rows = func(w *world.World) ([]string, error) { return script.Rows(w, test) }
		}
		cases = append(cases, c)
	}
	return cases
}
