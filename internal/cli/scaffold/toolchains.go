package scaffold

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/starcheck/starcheck/internal/sys/cmdline"
)

// Each toolchain's function returns fs.ErrNotExist for a project of another kind.

func (s detector) golang() (*project, error) {
	manifest, err := s.text("go.mod")
	if err != nil {
		return nil, err
	}
	p := &project{kind: "Go", crash: "goroutine {{number}} [running]"}
	s.keepToolDir(p, "GOCACHE", ".cache/go-build")
	s.keepToolDir(p, "GOMODCACHE", "go/pkg/mod")
	name := "main"
	if m := regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+?)(/v\d+)?"?(\s|$)`).FindStringSubmatch(manifest); m != nil {
		name = path.Base(m[1])
	}
	isMain := regexp.MustCompile(`(?m)^package main\b`)
	isIgnored := regexp.MustCompile(`(?m)^//go:build (ignore|tools)\b`)
	dirs := map[string]string{} // by program
	for _, file := range s.glob(append(scriptPackages(s.found), "cmd/*.go", "cmd/*/*.go", "*.go")...) {
		text, _ := s.text(file)
		if strings.HasSuffix(file, "_test.go") || !isMain.MatchString(text) || isIgnored.MatchString(text) {
			continue
		}
		if dir := path.Dir(file); dir != "." && dir != "cmd" {
			dirs[path.Base(dir)] = "./" + dir
		} else {
			dirs[name] = strings.TrimSuffix("./"+dir, "/.")
		}
	}
	for _, program := range sortedNames(dirs, name) {
		// go links again only if the program that it finds there is out of date.
		cached := `"$CACHE"/` + cmdline.Quote(program)
		p.addProgram(program,
			"go build ${GOCOVERDIR:+-cover} -o "+cached+" "+cmdline.Quote(dirs[program])+"; cp "+cached+` "$BIN"`)
	}
	return p, nil
}

// sortedNames sorts the names of programs, with the one named after the project first.
func sortedNames(programs map[string]string, project string) []string {
	names := slices.Sorted(maps.Keys(programs))
	if i := slices.Index(names, project); i > 0 {
		return slices.Insert(slices.Delete(names, i, i+1), 0, project)
	}
	return names
}

type cargoManifest struct {
	Package   struct{ Name string }
	Bin       []struct{ Name string }
	Workspace struct{ Members []string }
}

func (s detector) rust() (*project, error) {
	root, err := readTOML[cargoManifest](s, "Cargo.toml")
	if err != nil {
		return nil, err
	}
	p := &project{kind: "Rust", crash: "panicked at"}
	s.keepToolDir(p, "RUSTUP_HOME", ".rustup")
	s.keepToolDir(p, "CARGO_HOME", ".cargo")
	dirs := []string{"."}
	for _, member := range root.Workspace.Members {
		dirs = append(dirs, s.glob(path.Clean(member))...)
	}
	for _, dir := range dirs {
		crate, _ := readTOML[cargoManifest](s, path.Join(dir, "Cargo.toml")) // cargo explains a bad one
		for _, bin := range crate.Bin {
			p.addProgram(bin.Name)
		}
		if s.has(path.Join(dir, "src/main.rs")) {
			p.addProgram(crate.Package.Name)
		}
		for _, bin := range s.glob(path.Join(dir, "src/bin/*.rs"), path.Join(dir, "src/bin/*/main.rs")) {
			p.addProgram(path.Base(strings.TrimSuffix(strings.TrimSuffix(bin, "/main.rs"), ".rs")))
		}
	}
	if p.program != "" {
		p.build, p.path = []string{"cargo build --workspace --bins --target-dir target"}, []string{"target/debug"}
	}
	return p, nil
}

func readTOML[T any](s detector, name string) (value T, err error) {
	text, err := s.text(name)
	if err != nil {
		return value, err
	}
	err = toml.Unmarshal([]byte(text), &value)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		name = fmt.Sprintf("%s:%d", name, line)
	}
	if err != nil {
		return value, fmt.Errorf("%s: %w", name, err)
	}
	return value, nil
}

func (s detector) node() (*project, error) {
	text, err := s.text("package.json")
	if err != nil {
		return nil, err
	}
	var manifest struct {
		Name    string
		Bin     json.RawMessage
		Scripts struct{ Build string }
	}
	if err := json.Unmarshal([]byte(text), &manifest); err != nil {
		if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("package.json:%d: %w", 1+strings.Count(text[:bad.Offset], "\n"), err)
		}
		return nil, fmt.Errorf("package.json: %w", err)
	}
	name := path.Base(manifest.Name) // without its scope
	var only string
	var scripts map[string]string
	if json.Unmarshal(manifest.Bin, &only) == nil && only != "" {
		scripts = map[string]string{name: only}
	} else if manifest.Bin != nil && json.Unmarshal(manifest.Bin, &scripts) != nil {
		return nil, errors.New("package.json: bin is neither a path nor an object of paths")
	}
	// A version manager's shim needs the caller's $HOME, so cases get the node that it chooses.
	p := &project{kind: "Node", crash: "Node.js v{{semver}}"}
	p.build = []string{`ln -s "$(node -p process.execPath)" "$BIN"/node`}
	if manifest.Scripts.Build != "" {
		p.build = append(p.build, "npm run build")
	}
	for _, program := range sortedNames(scripts, name) {
		p.addProgram(program, launcher(program, `node "$ROOT"/`+cmdline.Quote(path.Clean(scripts[program]))))
	}
	return p, nil
}

type pyproject struct {
	Project pyPackage
	Tool    struct {
		Poetry struct{ Scripts map[string]any }
	} // a text, or a table for a file
}

type pyPackage struct {
	Name    string
	Scripts map[string]string
}

func (s detector) python() (*project, error) {
	mains := s.glob("src/*/__main__.py", "*/__main__.py", "__main__.py")
	mains = slices.DeleteFunc(mains, func(file string) bool {
		return strings.HasPrefix(file, "test") && strings.Trim(path.Dir(file), "s") == "test"
	})
	manifest, err := readTOML[pyproject](s, "pyproject.toml")
	hasOtherSigns := len(mains) > 0 || s.glob("setup.py", "setup.cfg", "requirements.txt") != nil
	if err != nil && (!errors.Is(err, fs.ErrNotExist) || !hasOtherSigns) {
		return nil, err
	}
	// As for node, cases get the interpreter that the caller's PATH chooses. It is a script, since a link
	// would lose a virtual environment.
	const pin = `PATH="$PWD/.venv/bin:$PATH" python3 -c 'import shlex, sys; ` +
		`print("#!/bin/sh\nexec", shlex.quote(sys.executable), "\"$@\"")' ` +
		`> "$BIN"/python3; chmod +x "$BIN"/python3`
	p := &project{kind: "Python", crash: "Traceback (most recent call last)", build: []string{pin}}
	p.env = [][2]string{{"PYTHONPATH", "$ROOT"}, {"PYTHONDONTWRITEBYTECODE", "1"}}
	if s.has("src") {
		p.env[0][1] = "$ROOT/src:$ROOT"
	}
	s.keepToolDir(p, "PYTHONUSERBASE", ".local")
	scripts := map[string]string{}
	maps.Copy(scripts, manifest.Project.Scripts)
	for name, script := range manifest.Tool.Poetry.Scripts {
		scripts[name], _ = script.(string)
	}
	entryPoint := regexp.MustCompile(`^\s*([\pL\pN_.]+)\s*:\s*(([\pL\pN_]+)[\pL\pN_.]*)\s*(\[.*\])?$`)
	for _, program := range sortedNames(scripts, manifest.Project.Name) {
		if m := entryPoint.FindStringSubmatch(scripts[program]); m != nil {
			code := fmt.Sprintf("import sys; from %s import %s; del sys.argv[0]; sys.exit(%s())", m[1], m[3], m[2])
			p.addProgram(program, launcher(program, `python3 -c "`+code+`" "$0"`))
		}
	}
	for _, file := range mains {
		switch module := path.Base(path.Dir(file)); {
		case p.program != "":
		case module == ".":
			name := cmp.Or(manifest.Project.Name, "main")
			p.addProgram(name, launcher(name, `python3 "$ROOT"`))
		default:
			p.addProgram(module, launcher(module, "python3 -m "+cmdline.Quote(module)))
		}
	}
	return p, nil
}
