package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/wide"
)

const byteOrderMark = "\uFEFF"

// A Script is a compiled file.
type Script struct {
	in      *Interpreter
	name    string
	raw     string // as on disk
	text    string // without a byte order mark, and with "\n" for every line end
	program *starlark.Program
	tests   []Test
	// queries holds, by the function's position, the call in each function that ends with "return query(...)".
	// If such a function is a test, that result is dropped.
	queries map[event.Position]*syntax.CallExpr
	// redefined holds the names of built-ins that the file gives to functions of its own.
	redefined map[string]bool
	// imported holds the names that the file takes from modules, as they are spelt there.
	imported map[string]bool
	// unreadGlobal is the failure for a global that holds an unread result. It is reported only after the top
	// level has run, which may find a better explanation, such as a misnamed table.
	unreadGlobal *event.Failure

	host []EmbeddedLine // the file as it is written, if the script is only a part of it

	// Only failures need these, so a script that passes does not keep them.
	lines func() []string
	index func() *sourceIndex

	dependencies func() *dependencies
	worldLines   sync.Map // of top-level statements that have got a value from a world; the keys are int32

	predeclared starlark.StringDict
	identities  identities
	loads       func() map[string]*Script
	counted     atomic.Pointer[tableLiterals]
	flows       sync.Map // from flowKey to func() *flow

	tags     []string
	tagCalls map[event.Position]bool // the calls whose tags were read

	shared         atomic.Pointer[setUp]
	usesWorld      atomic.Bool // its top level depends on the case, and so is not replayed
	statementCalls map[lineCol]bool
}

// Name is the script's slash-separated path from the root.
func (s *Script) Name() string { return s.name }

// Dialect returns the Starlark options under which scripts are parsed.
func Dialect() *syntax.FileOptions {
	return &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}
}

// Open compiles the file of cases at name, a slash-separated path from the root.
// Its error is a *event.Failure.
func (in *Interpreter) Open(name string) (*Script, error) {
	source, err := in.readSource(name)
	if err != nil {
		return nil, err
	}
	return in.Compile(name, source)
}

// Compile is Open for a file of cases that is in memory.
func (in *Interpreter) Compile(name, source string) (*Script, error) {
	return in.newScript(name, source).compile((*Script).identifyLiterals, (*Script).findTests)
}

func (in *Interpreter) readSource(name string) (string, error) {
	source, err := fsutil.ReadFile(filepath.Join(in.options.Root, name), maxSource)
	if errors.Is(err, fsutil.ErrTooLarge) {
		return "", sourceTooLarge(name)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return "", &event.Failure{
			Kind: event.KindError, Message: "cannot read the script: " + err.Error(), Pos: event.Position{File: name},
		}
	}
	return source, nil
}

func sourceTooLarge(name string) error {
	return &event.Failure{
		Kind: event.KindLimit, Message: "the script is past the limit of 8 MiB", Pos: event.Position{File: name},
	}
}

// newScript returns a script that has yet to be compiled.
func (in *Interpreter) newScript(name, source string) *Script {
	// Starlark reads a lone CR as a line end too.
	text := strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(source, byteOrderMark), "\r\n", "\n"), "\r", "\n")
	s := &Script{in: in, name: name, raw: source, text: text, predeclared: in.predeclared}
	s.loads = sync.OnceValue(s.findLoads)
	s.lines = sync.OnceValue(func() []string { return strings.Split(text, "\n") })
	s.index, s.dependencies = sync.OnceValue(s.buildIndex), sync.OnceValue(s.buildDependencies)
	return s
}

// compile checks and compiles s, and returns it. edit changes the parsed tree. inspect, if not nil, sees the
// resolved one.
func (s *Script) compile(edit func(*Script, *syntax.File), inspect func(*Script, *syntax.File) error) (*Script, error) {
	if len(s.raw) > maxSource {
		return nil, sourceTooLarge(s.name)
	}
	if err := s.checkBytes(); err != nil {
		return nil, err
	}
	file, err := parse(s.name, s.text)
	if syntaxErr, ok := errors.AsType[syntax.Error](err); ok {
		return nil, s.syntaxFailure(syntaxErr)
	} else if err != nil {
		return nil, s.refuse(syntax.Position{}, 0, err.Error(), "")
	}
	if pos, found := nestedTooDeep(file); found {
		f := s.refuse(pos, 1, "the expression is nested past the limit of 10,000", "")
		f.Kind = event.KindLimit
		return nil, f
	}
	if refusal := s.checkDialect(file); refusal != nil {
		return nil, refusal
	}
	edit(s, file)
	s.statementCalls = statementCalls(file)
	s.guardKeys(file)
	s.guardComparisons(file)
	limitGrowth(file)
	s.program, err = starlark.FileProgram(file, s.predeclared.Has)
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		return nil, s.resolveFailure(list[0])
	} else if err != nil {
		return nil, s.refuse(syntax.Position{}, 0, err.Error(), "")
	}
	if inspect != nil {
		if err := inspect(s, file); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// checkBytes refuses what Starlark would misread in silence: it ends the file
// at a NUL, and reads every invalid byte as U+FFFD.
func (s *Script) checkBytes() error {
	if utf8.ValidString(s.text) && !strings.Contains(s.text, "\x00") {
		return nil
	}
	if encoding := wide.Encoding(s.text); encoding != "" {
		return &event.Failure{Kind: event.KindError, Pos: event.Position{File: s.name, Line: 1},
			Message: "the script is in " + encoding + "; save it as UTF-8"}
	}
	for i, line := range s.lines() {
		for col := 1; line != ""; col++ {
			r, size := utf8.DecodeRuneInString(line)
			pos := syntax.MakePosition(&s.name, int32(i+1), int32(col))
			if r == 0 {
				return s.refuse(pos, 1, "the script holds a NUL byte",
					`save it as UTF-8, not UTF-16; in a string, write \x00`)
			}
			if r == utf8.RuneError && size == 1 {
				return s.refuse(pos, 1, fmt.Sprintf("the script is not UTF-8: it holds the byte 0x%02x", line[0]),
					fmt.Sprintf(`save it as UTF-8; for that very byte, write b"\x%02x"`, line[0]))
			}
			line = line[size:]
		}
	}
	return nil
}

// refuse makes the failure for a mistake at pos. hint may be empty.
func (s *Script) refuse(pos syntax.Position, width int, message, hint string) *event.Failure {
	f := Mistake(message, hint)
	s.point(f, int(pos.Line), int(pos.Col), width)
	return f
}

func (s *Script) refuseNode(n syntax.Node, message, hint string) *event.Failure {
	f := Mistake(message, hint)
	s.pointAt(f, n)
	return f
}
