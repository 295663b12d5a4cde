package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/format/star"
	"github.com/starcheck/starcheck/internal/run/plan"
	"github.com/starcheck/starcheck/internal/run/runner"
	"github.com/starcheck/starcheck/internal/run/world"
	"github.com/starcheck/starcheck/internal/script/eval"
	"github.com/starcheck/starcheck/internal/store/golden"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

// Orphans returns the project's root and, from there, the golden files whose case
// no longer exists, or no longer gives that value. Where a script has such files or tables, the build and its
// set-up run, since only they tell its rows. A script that fails to load has none.
func Orphans(ctx context.Context, cfg Config) (root string, files []string, err error) {
	_, root, err = currentProject(cfg)
	if err != nil {
		return "", nil, err
	}
	p, err := load(ctx, cfg, root)
	if err != nil {
		return "", nil, err
	}
	s, err := p.session(&plan.Plan{Source: p.source})
	if err != nil {
		return "", nil, err
	}
	pruner := &pruner{
		project: p, session: s, ctx: ctx, build: sync.OnceValue(func() error { return s.RunBuild(ctx) }),
		stems: map[string][]string{}, hasGoTests: map[string]bool{}, hasScripts: map[string]bool{},
	}
	if p.source.History != nil {
		pruner.snapshot, _ = p.source.History.Snapshot() // what cannot be read makes no file unused
	}
	if err = fs.WalkDir(os.DirFS(root), ".", pruner.visit); err == nil {
		files, err = pruner.orphans()
	}
	return root, files, errors.Join(err, s.Close(), context.Cause(ctx))
}

type pruner struct {
	*project
	session  *runner.Session
	ctx      context.Context
	scripts  []string
	stems    map[string][]string // the golden files that may be orphans, by golden.Stem
	build    func() error        // runs it once
	unused   []string            // files of cases that exist
	snapshot *history.Snapshot   // nil if it cannot be read

	// Go tests keep files in testdata/golden too.
	hasGoTests, hasScripts map[string]bool
}

func (p *pruner) visit(name string, entry fs.DirEntry, err error) error {
	base := path.Base(name)
	switch {
	case err != nil:
		return err
	case entry.IsDir():
		if name != "." && (base[0] == '.' || base == "vendor" || base == "node_modules") {
			return fs.SkipDir
		}
	case strings.HasSuffix(base, star.Suffix):
		p.scripts, p.hasScripts[path.Dir(name)] = append(p.scripts, name), true
	case strings.HasSuffix(base, "_test.go"):
		p.hasGoTests[path.Dir(name)] = true
	case entry.Type().IsRegular():
		// Below another testdata directory, such files are somebody's fixtures.
		dir, rest, ok := strings.Cut("/"+name, "/"+golden.Dir+"/")
		if ok && !strings.Contains(dir+"/", "/testdata/") {
			if stem, ours := golden.StemOf(path.Join(".", dir, golden.Dir), rest); ours {
				p.stems[stem] = append(p.stems[stem], name)
			}
		}
	}
	return nil
}

func (p *pruner) orphans() (files []string, err error) {
	byDir := map[string][]string{}
	for stem := range p.stems {
		dir, rest, _ := strings.Cut(stem, golden.Dir+"/")
		script, _, _ := strings.Cut(rest, "/")
		byDir[dir+golden.Dir+"/"+script] = append(byDir[dir+golden.Dir+"/"+script], stem)
	}
	var sources strings.Builder
	namesFiles := regexp.MustCompile(`\bfile\s*=|\.golden`)
	for _, script := range p.scripts {
		source, _ := os.ReadFile(filepath.Join(p.Root, script)) // one that can't be read keeps its files below
		if namesFiles.Match(source) {
			sources.Write(source)
		}
		if stems := byDir[golden.ScriptDir(script)]; stems != nil {
			if err := p.keepLive(script, stems); err != nil {
				return nil, err
			}
		}
	}
	files = p.unused
	for _, names := range p.stems {
		files = append(files, names...)
	}
	slices.Sort(files)
	return slices.DeleteFunc(files, func(name string) bool {
		// A name that some script spells out may be the file= of another case.
		leaf := regexp.QuoteMeta(strings.TrimSuffix(path.Base(name), path.Ext(name)))
		spelt := regexp.MustCompile(`["'/]` + leaf + `\.golden|["']` + leaf + `["']`)
		dir, _, _ := strings.Cut(name, golden.Dir+"/")
		return spelt.MatchString(sources.String()) || p.hasGoTests[path.Clean(dir)] && !p.hasScripts[path.Clean(dir)]
	}), nil
}

// keepLive removes from p.stems those of a script's stems whose cases exist, or all of them if it cannot tell.
func (p *pruner) keepLive(file string, stems []string) error {
	keep := func(stems []string) {
		for _, stem := range stems {
			delete(p.stems, stem)
		}
	}
	script, err := p.Interpreter.Open(file)
	if err != nil {
		keep(stems)
		return nil
	}
	source := sync.OnceValue(func() *eval.Outline { return eval.ReadOutline(p.Root, file) })
	for _, c := range star.Cases(script) {
		p.markLive(caseid.ID{File: file, Name: c.Name}.Case(), source)
	}
	if !slices.ContainsFunc(stems, func(stem string) bool { return p.stems[stem] != nil }) {
		return nil
	}
	if script.CheckLoads(p.ctx) != nil {
		keep(stems)
		return nil
	}
	rowsOf := map[string][]string{} // by the stem of their table
	for _, stem := range stems {
		rowsOf[path.Dir(stem)] = append(rowsOf[path.Dir(stem)], stem)
	}
	for i, test := range script.Tests() {
		c := caseid.ID{File: file, Name: test.Name}.Case()
		if i > 0 && rowsOf[golden.Stem(c)] == nil { // the first shows whether the set-up runs at all
			continue
		}
		if err := p.build(); err != nil {
			return err
		}
		rows, known := p.session.Rows(p.ctx, c, func(w *world.World) ([]string, error) { return script.Rows(w, test) })
		if !known {
			keep(stems)
			return nil
		}
		for _, row := range rows {
			p.markLive(c.WithRow(row), source)
		}
		if source().RowsVary(test.Name) { // it may have more rows elsewhere
			keep(rowsOf[golden.Stem(c)])
		}
	}
	return nil
}

// markLive removes the stem of c from p.stems, and adds the files that c no longer uses to p.unused.
func (p *pruner) markLive(c event.Case, source func() *eval.Outline) {
	stem := golden.Stem(c)
	for _, file := range p.stems[stem] {
		isName := func(name string) bool { return golden.Path(c, name) == file }
		if p.snapshot != nil && p.snapshot.Unused(c, file) && !source().MaySkipValue(c.Name, isName) {
			p.unused = append(p.unused, file)
		}
	}
	delete(p.stems, stem)
}
