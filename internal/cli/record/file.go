package record

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"github.com/starcheck/starcheck/internal/format/star"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

const (
	defaultName = "test_recorded"
	// maxScript is the limit on a script's size.
	maxScript = 8 << 20
)

// testName returns the name of the function for what the user called the case.
func testName(given string) (string, error) {
	name := strings.Join(strings.Fields(strings.ReplaceAll(strings.TrimPrefix(given, "test_"), "-", " ")), "_")
	if name == "" || strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && (r < '0' || r > '9')
	}) {
		return "", fmt.Errorf("%q cannot name a case; use letters, digits and _", given)
	}
	return "test_" + name, nil
}

// checkPath says why no case could be added at path, or why a run would not find it.
func checkPath(path string) error {
	switch name := filepath.Base(path); {
	case !strings.HasSuffix(path, star.Suffix):
		return fmt.Errorf("%s is no .star file; the file comes first, and then the case's name", path)
	case name == star.ConfigFile || name[0] == '_' || name[0] == '.':
		return fmt.Errorf("a run takes no cases from a file named %s; choose another, such as tests/a.star", name)
	}
	dir, _ := nearestDir(path)
	if _, err := os.Stat(path); !sys.CanWrite(dir) || err == nil && !sys.CanWrite(path) {
		return fmt.Errorf("cannot write %s: permission denied", path)
	}
	return nil
}

// nearestDir returns the closest directory above path that exists, and the missing ones below it, innermost first.
func nearestDir(path string) (dir string, missing []string) {
	for dir = filepath.Dir(path); !fsutil.IsDir(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		missing = append(missing, dir)
	}
	return dir, missing
}

// A file is the content of the script at one moment.
type file struct {
	text   string
	exists bool
}

func readFile(path string) (file, error) {
	text, err := fsutil.ReadFile(path, maxScript)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{}, nil
	case errors.Is(err, fsutil.ErrTooLarge):
		err = fmt.Errorf("%s is past the limit of 8 MiB", path)
	}
	return file{text, true}, err
}

// withLineEnds gives text, whose lines end in LF, the line ends of the file.
func (f file) withLineEnds(text string) string {
	if first, _, _ := strings.Cut(f.text, "\n"); strings.HasSuffix(first, "\r") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// withSeparator returns the file's text, followed by the line ends that leave a blank line before a new function.
func (f file) withSeparator() string {
	switch text := strings.ReplaceAll(strings.TrimPrefix(f.text, "\uFEFF"), "\r\n", "\n"); {
	case text == "" || strings.HasSuffix(text, "\n\n"):
		return f.text
	case strings.HasSuffix(text, "\n"):
		return f.text + f.withLineEnds("\n")
	}
	return f.text + f.withLineEnds("\n\n")
}

// parse returns the file's syntax, or nil if it has a mistake.
func (f file) parse() *syntax.File {
	tree, err := eval.Dialect().Parse("", strings.TrimPrefix(f.text, "\uFEFF"), 0)
	if err != nil {
		return nil
	}
	return tree
}

// bindings maps the names that the file's top level binds to their lines. A file that does not parse has none.
func (f file) bindings() map[string]int {
	tree := f.parse()
	if tree == nil {
		return nil
	}
	known := func(string) bool { return true }
	_ = resolve.File(tree, known, known) // compiling reports its mistakes
	module, lines := tree.Module.(*resolve.Module), map[string]int{}
	for _, b := range module.Globals {
		lines[b.First.Name] = int(b.First.NamePos.Line)
	}
	for _, stmt := range tree.Stmts {
		if load, ok := stmt.(*syntax.LoadStmt); ok {
			for _, name := range load.To {
				lines[name.Name] = int(name.NamePos.Line)
			}
		}
	}
	return lines
}

// freeName returns name, with a number if the file has it already.
func (f file) freeName(name string) string {
	taken, free := f.bindings(), name
	for n := 2; taken[free] > 0; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}
