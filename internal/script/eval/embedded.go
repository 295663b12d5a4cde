package eval

import (
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
)

const pauseGuard = "<pause>"

// An EmbeddedLine is a line of a file of another kind that holds Starlark here and there.
type EmbeddedLine struct {
	Text       string // all of it, without its line end
	Start, End int    // the bytes of Text that are Starlark, if any
}

// An Embedded is the Starlark of such a file, as one script. An update never rewrites its literals.
type Embedded struct{ script *Script }

// CompileEmbedded compiles the Starlark in lines. It will pause at the given line numbers, which ascend.
func (in *Interpreter) CompileEmbedded(name string, lines []EmbeddedLine, pauses []int) (*Embedded, error) {
	var source strings.Builder
	for _, line := range lines {
		source.WriteString(line.Text[line.Start:line.End] + "\n")
	}
	var split *event.Failure
	edit := func(s *Script, file *syntax.File) {
		s.identifyLiterals(file)
		s.predeclared = maps.Clone(s.predeclared)
		s.predeclared[pauseGuard] = starlark.NewBuiltin(pauseGuard, pause)
		split = s.insertPauses(file, pauses)
	}
	s := in.newScript(name, source.String())
	s.host = lines
	s, err := s.compile(edit, func(s *Script, file *syntax.File) error {
		if split != nil {
			return split
		}
		err := s.findTests(file)
		if err == nil && len(s.tests) > 0 {
			return s.refuseTest(s.tests[0], "would never run, since this whole file is one case",
				"move it to a .star file, or rename it and call it")
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Embedded{s}, nil
}

// insertPauses puts a call of pause among the top-level statements for each of the lines.
func (s *Script) insertPauses(file *syntax.File, lines []int) *event.Failure {
	rest, stmts := file.Stmts, []syntax.Stmt(nil)
	for i, line := range lines {
		for ; len(rest) > 0 && int(syntax.Start(rest[0]).Line) < line; rest = rest[1:] {
			if int(syntax.End(rest[0]).Line) > line {
				return s.refuseNode(rest[0], "this statement is not finished where its comment ends", "")
			}
			stmts = append(stmts, rest[0])
		}
		pos := syntax.MakePosition(&s.name, int32(line), 1)
		index := &syntax.Literal{Token: syntax.INT, TokenPos: pos, Value: int64(i)}
		stmts = append(stmts, &syntax.ExprStmt{X: guardCall(pauseGuard, pos, index)})
	}
	file.Stmts = slices.Concat(stmts, rest)
	return nil
}

func pause(st *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
	t := threadOf(st)
	t.inBuiltin.Add(1)
	defer t.inBuiltin.Add(-1)
	t.lastCall.Store(new(t.caseFilePosition()))
	i, _ := starlark.AsInt32(args[0]) // insertPauses wrote it
	return starlark.None, st.Local(pauseGuard).(func(int) error)(i)
}

// Tags lists the tags that the Starlark gives its file.
func (e *Embedded) Tags() []string { return e.script.tags }

// Run runs the Starlark in w, and calls during with the index of each pause that it reaches.
// An error of that ends the run. The error is for w.End.
func (e *Embedded) Run(w *world.World, during func(pause int) error) error {
	return (&run{script: e.script, world: w}).do(w.Context(), func(t *thread) error {
		t.SetLocal(pauseGuard, during)
		return e.script.runTopLevel(t)
	})
}
