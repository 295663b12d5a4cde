package plan

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/text/suggest"
)

// addTargets adds the cases under r's targets, or the project's own.
func (p *Plan) addTargets(ctx context.Context, r Request) (err error) {
	targets := r.Targets
	if len(targets) == 0 {
		if targets, err = p.defaultTargets(r.Dir); err != nil {
			return err
		}
	}
	for _, t := range targets {
		if err := p.add(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

// defaultTargets are the configured tests, else a guess, and the files that the project lists.
func (p *Plan) defaultTargets(dir string) ([]Target, error) {
	var listed []Target
	for _, f := range p.Formats {
		for _, file := range f.Listed {
			listed = append(listed, Target{given: file, path: file})
		}
	}
	paths, base := p.Tests, p.Root
	switch {
	case len(paths) > 0:
	case fsutil.IsDir(filepath.Join(dir, "tests")):
		paths, base = []string{"tests"}, dir
	case fsutil.IsDir(filepath.Join(p.Root, "tests")):
		paths = []string{"tests"}
	default:
		paths, base = []string{"."}, dir
	}
	targets, err := Locate(paths, base)
	if err == nil && len(listed) > 0 && len(p.Tests) == 0 {
		if files, _, err := p.search(targets[0]); len(files) == 0 && err == nil {
			targets = nil
		}
	}
	return append(targets, listed...), err
}

func (p *Plan) add(ctx context.Context, t Target) error {
	if !p.Outside && !fsutil.Within(p.Root, t.path) {
		return fmt.Errorf("%s is outside the project at %s; run it on its own", t.given, p.Root)
	}
	files, warnings, err := p.search(t)
	p.Warnings = append(p.Warnings, warnings...)
	if err == nil && len(files) == 0 {
		err = p.unclaimedError(t)
	}
	if err = cmp.Or(err, p.readAll(ctx, files)); err != nil {
		return err
	}
	for _, file := range files {
		entries, err := pickTest(p.files[file.Name], t.name)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if !e.allRows && e.rows == nil {
				p.Entries = append(p.Entries, e)
			}
			if t.row == "" {
				e.allRows = true
			} else {
				e.rows = append(e.rows, t.row)
			}
		}
	}
	return nil
}

// unclaimedError explains a target in which no format has found anything.
func (p *Plan) unclaimedError(t Target) error {
	var searched, all []string
	for _, f := range p.Formats {
		all = append(all, "  "+f.Definition.Name+": "+f.Definition.Claims)
		if !f.Definition.Listed {
			searched = append(searched, f.Definition.Claims)
		}
	}
	if t.isDir {
		return fmt.Errorf("%s holds no case: a case is %s", t.given, strings.Join(searched, ", or "))
	}
	return fmt.Errorf("%s is in none of the formats of test file:\n%s", t.given, strings.Join(all, "\n"))
}

// readAll reads the files that have not been read yet, on every processor.
func (p *Plan) readAll(ctx context.Context, files []claimed) error {
	const perWorker = 16 // fewer are not worth a goroutine
	entries := make([][]*Entry, len(files))
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(files) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			if entries[i] = p.files[files[i].Name]; entries[i] == nil {
				entries[i] = files[i].read()
			}
		}
	}
	var others sync.WaitGroup
	for range min(len(files)/perWorker, runtime.NumCPU()-1) {
		others.Go(work)
	}
	work()
	others.Wait()
	for i, file := range files {
		p.files[file.Name] = entries[i]
	}
	return context.Cause(ctx)
}

// entriesIn returns all the cases of the file with the given name, which need not be in the plan.
func (p *Plan) entriesIn(name string) []*Entry {
	if entries := p.files[name]; entries != nil {
		return entries
	}
	if t, err := locate(name, p.Root); err == nil {
		if files, _, _ := p.search(t); len(files) == 1 {
			return files[0].read()
		}
	}
	return nil
}

func pickTest(entries []*Entry, name string) ([]*Entry, error) {
	if name == "" || entries[0].Problem != nil {
		return entries, nil
	}
	var names []string
	for _, e := range entries {
		if e.Name == name {
			return []*Entry{e}, nil
		}
		names = append(names, e.Name)
	}
	return nil, fmt.Errorf("%s has no case %s%s", entries[0].File, name, suggest.Hint(name, names))
}
