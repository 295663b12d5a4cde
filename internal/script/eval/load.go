package eval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// A module is a file that scripts load. Its name is its path from the root, or
// "@library//path" for a file of a library.
type module struct {
	script  func() (*Script, error)
	cases   func() (*Script, error) // the file compiled as one of cases
	acyclic atomic.Bool

	lock    chan struct{} // held while the top level runs; a channel, so that a wait for it can be cancelled
	globals starlark.StringDict
}

// module returns the globals of the module that spec means in the running script.
func (t *thread) module(spec string) (starlark.StringDict, error) {
	from := t.run.script
	name, err := from.resolveLoad(spec)
	if err != nil {
		return nil, err
	}
	if err := from.in.checkCycles([]string{from.name}, name); err != nil {
		return nil, err
	}
	m := from.in.module(name)
	script, err := m.script()
	if err != nil {
		return nil, err
	}
	globals, err := t.evaluate(m, script)
	if err != nil {
		return nil, err
	}
	return globals, from.checkLoadedTests(script, globals)
}

// load is module for a load statement, which its errors name.
func (t *thread) load(spec string) (starlark.StringDict, error) {
	globals, err := t.module(spec)
	f, ok := errors.AsType[*event.Failure](err)
	switch {
	case ok && f.Pos.File != "":
		own := *f // a compile error is shared by all who load the module
		own.Trace = append(slices.Clip(f.Trace), event.Frame{Label: "loaded at", Pos: position(t.CallFrame(0).Pos)})
		return nil, &own
	case err != nil && !ok && t.ctx.Err() == nil:
		return nil, Mistake(fmt.Sprintf("cannot load %s: %v", spec, err), "")
	}
	return globals, err
}

// evaluate returns a module's globals, running it if nobody has yet. Since
// cycles are refused first, waiting for another case cannot deadlock.
func (t *thread) evaluate(m *module, script *Script) (starlark.StringDict, error) {
	select {
	case m.lock <- struct{}{}:
		defer func() { <-m.lock }()
	case <-t.ctx.Done():
		return nil, world.Cause(t.ctx)
	}
	var err error
	if m.globals == nil {
		r := &run{script: script, withoutWorld: "a loaded module only defines things"}
		m.globals, err = result(t.ctx, r, script.define)
	}
	return m.globals, err
}

func (in *Interpreter) module(name string) *module {
	in.mu.Lock()
	defer in.mu.Unlock()
	m := in.modules[name]
	if m == nil {
		m = &module{lock: make(chan struct{}, 1), script: sync.OnceValues(func() (*Script, error) {
			source, err := in.readModule(name)
			if err != nil {
				return nil, err
			}
			return in.newScript(name, source).compile((*Script).identifyLiterals, (*Script).inspectModule)
		})}
		m.cases = sync.OnceValues(func() (*Script, error) { return in.Open(name) })
		in.modules[name] = m
	}
	return m
}

// checkCycles looks for a cycle of loads from the module name, which was reached through chain. It ignores
// other errors: the load statement that meets one reports it with its position.
func (in *Interpreter) checkCycles(chain []string, name string) error {
	if i := slices.Index(chain, name); i >= 0 {
		return fmt.Errorf("the loads form a cycle: %s -> %s", strings.Join(chain[i:], " -> "), name)
	}
	m := in.module(name)
	script, _ := m.script()
	if script == nil || m.acyclic.Load() {
		return nil
	}
	for _, spec := range script.loadSpecs() {
		if next, err := script.resolveLoad(spec); err == nil {
			if err := in.checkCycles(append(slices.Clip(chain), name), next); err != nil {
				return err
			}
		}
	}
	m.acyclic.Store(true)
	return nil
}

// libraryFile splits the name of a module of a library.
func libraryFile(name string) (library, file string, ok bool) {
	library, file, _ = strings.Cut(strings.TrimPrefix(name, "@"), "//")
	return library, file, isLibraryFile(name)
}

func isLibraryFile(name string) bool {
	return strings.HasPrefix(name, "@") && strings.Contains(name, "//")
}

// resolveLoad returns the name of the module that spec means in this script.
func (s *Script) resolveLoad(spec string) (string, error) {
	if library, file, ok := libraryFile(spec); ok {
		return s.resolveInLibrary(library, path.Clean(file))
	}
	if file, ok := strings.CutPrefix(spec, "//"); ok {
		return s.in.projectFile(file)
	}
	if library, own, ok := libraryFile(s.name); ok {
		return "@" + library + "//" + path.Join(path.Dir(own), spec), nil
	}
	if filepath.IsAbs(spec) {
		return "", errors.New(`a path is from the loading file, or from the project root after "//"`)
	}
	return s.in.projectFile(path.Dir(s.name) + "/" + spec)
}

func (s *Script) resolveInLibrary(library, file string) (string, error) {
	libraries := s.in.options.Libraries
	if libraries[library] == nil {
		return "", fmt.Errorf("there is no library @%s%s",
			library, suggest.Hint(library, slices.Collect(maps.Keys(libraries))))
	}
	own, err := s.in.projectFile(library + "/" + file)
	if err != nil {
		return "", err
	}
	// A project's file that loads its own name extends the library's.
	if own != s.name && fsutil.Exists(filepath.Join(s.in.options.Root, own)) {
		return own, nil
	}
	return "@" + library + "//" + file, nil
}

func (in *Interpreter) projectFile(file string) (string, error) {
	root := in.options.Root
	resolved, err := fsutil.ResolveIn(root, in.options.LinkedProject, root+"/"+file)
	if err != nil {
		return "", err
	}
	if !fsutil.Within(root, resolved) {
		return "", fmt.Errorf("%s is outside the sandbox: a script loads only from the project", resolved)
	}
	return filepath.Rel(root, resolved)
}

func (in *Interpreter) readModule(name string) (string, error) {
	files, file := os.DirFS(in.options.Root), name
	library, inLibrary, ok := libraryFile(name)
	if ok {
		files, file = in.options.Libraries[library], inLibrary
	}
	if _, err := fs.Stat(files, file); errors.Is(err, fs.ErrNotExist) {
		entries, _ := fs.ReadDir(files, path.Dir(file)) // without them there is no suggestion
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return "", fmt.Errorf("there is no file %s%s", name, suggest.Hint(path.Base(file), names))
	}
	if ok {
		source, err := fs.ReadFile(files, file)
		return string(source), err
	}
	return in.readSource(name)
}

// CheckLoads loads the script's modules, and runs nothing of its own.
func (s *Script) CheckLoads(ctx context.Context) error {
	return (&run{script: s}).do(ctx, func(t *thread) error {
		for _, spec := range s.loadSpecs() {
			if _, err := t.module(spec); err != nil {
				return err
			}
		}
		return nil
	})
}

// loadSpecs lists what the script's load statements name, in order.
func (s *Script) loadSpecs() []string {
	specs := make([]string, s.program.NumLoads())
	for i := range specs {
		specs[i], _ = s.program.Load(i)
	}
	return specs
}

// findLoads returns the module that each of loadSpecs means, or nil for one that cannot be loaded.
func (s *Script) findLoads() map[string]*Script {
	loads := map[string]*Script{}
	for _, spec := range s.loadSpecs() {
		if name, err := s.resolveLoad(spec); err == nil {
			loads[spec], _ = s.in.module(name).script()
		}
	}
	return loads
}

// withModules lists s and every module that it loads, directly or not.
func (s *Script) withModules() []*Script {
	return reachable([]*Script{s}, func(from *Script) (modules []*Script) {
		for _, spec := range from.loadSpecs() {
			if module := from.loads()[spec]; module != nil {
				modules = append(modules, module)
			}
		}
		return modules
	})
}
