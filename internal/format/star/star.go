// Package star is the format of Starlark scripts.
package star

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"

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

// keptCompiled is how many files stay compiled. The rest wait as their source, which takes far less memory.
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
			path.Warn(fmt.Sprintf("%s/%s is not read in this run; `starcheck %[1]s` runs those cases with it", inner, name))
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
		return format.Whole(script.RunLater()), nil
	}
	return Cases(script), nil
}

// Cases returns the tests of a script, or the script itself if it has none.
func Cases(script *eval.Script) []format.Case {
	if len(script.Tests()) == 0 {
		return format.Whole(script.Run)
	}
	var cases []format.Case
	for _, test := range script.Tests() {
		c := format.Case{
			Name:   test.Name,
			Run:    func(w *world.World, row string) error { return script.RunTest(w, test, row) },
			Locate: func(f *event.Failure) { script.LocateTest(f, test) },
		}
		if !test.IsFunction() {
			c.Rows = func(w *world.World) ([]string, error) { return script.Rows(w, test) }
		}
		cases = append(cases, c)
	}
	return cases
}
