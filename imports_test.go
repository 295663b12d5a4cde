package starcheck_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/starcheck/starcheck/"

// layers lists the packages from the top down. A name stands for the packages below it too, unless
// they have one of their own.
var layers = []string{
	"cmd", "cli", "internal/cli", "suite/suitetest", "suite", "internal/run/project", "builtins", "interp", "world",
	"internal/run/audit", "internal/run/runner", "internal/run/plan", "internal/format", "internal/script", "stdlib",
	"internal/run/world", "report", "internal/report", "internal/run/repeat", "dox", "internal/store", "internal/match",
	"internal/store/golden", "internal/text/secret", "internal/sys", "internal/text", "internal/testkit", "event",
}

// layer is the place of a package in layers, or -1.
func layer(pkg string) int {
	for ; pkg != "."; pkg = filepath.Dir(pkg) {
		if i := slices.Index(layers, pkg); i >= 0 {
			return i
		}
	}
	return -1
}

type sourceFile struct {
	path, pkg string
	imports   []string
	syntax    *ast.File
}

// productFiles parses the Go files of every platform, leaving out tests and their programs.
func productFiles(t *testing.T) (files []sourceFile) {
	t.Helper()
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		name := entry.Name()
		notProduct := name[0] == '.' || name == "testdata" || path == "tests" || path == "examples" || path == "bench"
		if entry.IsDir() && notProduct {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		f := sourceFile{path: path, pkg: filepath.Dir(path)}
		if f.syntax, err = parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution); err != nil {
			return err
		}
		for _, spec := range f.syntax.Imports {
			f.imports = append(f.imports, strings.Trim(spec.Path.Value, `"`))
		}
		files = append(files, f)
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

func TestImportsPointDown(t *testing.T) {
	for _, f := range productFiles(t) {
		for _, imported := range f.imports {
			pkg, ours := strings.CutPrefix(imported, module)
			switch {
			case !ours:
			case layer(f.pkg) < 0:
				t.Errorf("%s has no place in layers", f.pkg)
			case layer(pkg) < layer(f.pkg):
				t.Errorf("%s imports %s, which is above it", f.path, pkg)
			}
		}
	}
}

func TestNothingBelowScriptKnowsStarlark(t *testing.T) {
	for _, f := range productFiles(t) {
		for _, imported := range f.imports {
			if strings.HasPrefix(imported, "go.starlark.net") && layer(f.pkg) > layer("internal/script") {
				t.Errorf("%s imports %s", f.path, imported)
			}
		}
	}
}

func TestOnlyProcStartsProcesses(t *testing.T) {
	for _, f := range productFiles(t) {
		if strings.HasPrefix(f.path, "internal/sys/proc/") {
			continue
		}
		if slices.Contains(f.imports, "os/exec") {
			t.Errorf("%s imports os/exec", f.path)
		}
		for node := range ast.Preorder(f.syntax) {
			if dot, ok := node.(*ast.SelectorExpr); ok {
				from, _ := dot.X.(*ast.Ident)
				if from != nil && slices.Contains([]string{"os", "syscall", "unix"}, from.Name) &&
					slices.Contains([]string{"StartProcess", "ForkExec", "Exec"}, dot.Sel.Name) {
					t.Errorf("%s uses %s.%s", f.path, from.Name, dot.Sel.Name)
				}
			}
		}
	}
}
