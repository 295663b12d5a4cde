package suite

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
	"github.com/starcheck/starcheck/internal/golden"
	"github.com/starcheck/starcheck/internal/history"
	"github.com/starcheck/starcheck/internal/literal"
)

// Orphans returns the project's root and, from there, the golden files whose case
// no longer exists, or no longer gives that value. Where a script has such files or tables, the build and its
// set-up run, since only they tell its rows. A script that fails to load has none.
func Orphans(ctx context.Context, cfg Config) (root string, files []string, err error) {
	cwd, err := realDir(cfg.Dir)
	if err != nil {
		return "", nil, err
	}
	p, err := newPlan(ctx, cfg, findRoot(cwd, cwd))
	if err != nil {
		return "", nil, err
	}
	s, err := newSession(cfg, p)
	if err != nil {
		return "", nil, err
	}
	pruner := &pruner{Session: s, ctx: ctx, stems: map[string][]string{}, hasGoTests: map[string]bool{}, hasScripts: map[string]bool{}}
	if p.store != nil {
		pruner.desk, _ = p.store.Desk() // what cannot be read makes no file unused
	}
	if err = fs.WalkDir(os.DirFS(p.root), ".", pruner.visit); err == nil {
		files, err = pruner.orphans()
	}
	return p.root, files, errors.Join(err, s.Close(), context.Cause(ctx))
}

type pruner struct {
	*Session
	ctx     context.Context
	scripts []string
	stems   map[string][]string // the golden files that may be orphans, by golden.Stem
	built   bool
	unused  []string      // files of cases that exist
	desk    *history.Desk // nil if it cannot be read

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
	case strings.HasSuffix(base, scriptSuffix):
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
		source, _ := os.ReadFile(filepath.Join(p.plan.root, script)) // one that can't be read keeps its files below
		if namesFiles.Match(source) {
			sources.Write(source)
		}
		if stems := byDir[golden.ScriptDir(script)]; stems != nil {
			if err := p.spare(script, stems); err != nil {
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

// spare strikes off those of a script's stems whose cases exist, or all of them if it cannot tell.
func (p *pruner) spare(script string, stems []string) error {
	units := p.plan.read(script)
	source := sync.OnceValue(func() *literal.Outline { return literal.ReadOutline(p.plan.root, script) })
	hasRows := map[string]bool{}
	for _, u := range units {
		p.exists(u, u.Case, source)
	}
	for _, stem := range stems {
		hasRows[path.Dir(stem)] = true
	}
	if !slices.ContainsFunc(stems, func(stem string) bool { return p.stems[stem] != nil }) {
		return nil
	}
	varying := map[string]bool{} // the tables that may have more rows elsewhere
	loads := units[0].problem == nil && units[0].script.CheckLoads(p.ctx) == nil
	for i, u := range units {
		if loads && u.Name != "" && (i == 0 || hasRows[golden.Stem(u.Case)]) {
			rows, known, err := p.rows(u)
			if err != nil {
				return err
			}
			loads, varying[golden.Stem(u.Case)] = known, source().RowsVary(u.Name)
			for _, row := range rows {
				p.exists(u, u.WithRow(row), source)
			}
		}
	}
	for _, stem := range stems {
		if !loads || varying[path.Dir(stem)] {
			delete(p.stems, stem)
		}
	}
	return nil
}

// exists strikes off the stem of c, and notes those of its files that it has stopped using.
func (p *pruner) exists(u *unit, c event.Case, source func() *literal.Outline) {
	stem := golden.Stem(c)
	for _, file := range p.stems[stem] {
		isName := func(name string) bool { return golden.Path(c, name) == file }
		if u.problem == nil && p.desk != nil && p.desk.Unused(c, file) && !source().MaySkipValue(c.Name, isName) {
			p.unused = append(p.unused, file)
		}
	}
	delete(p.stems, stem)
}

// rows runs a test's set-up, and no more.
func (p *pruner) rows(u *unit) (rows []string, known bool, err error) {
	if !p.built {
		if err := p.build(p.ctx, func(event.Event) {}); err != nil {
			return nil, false, err
		}
		p.built = true
	}
	u.rowName = p.host.RowName
	rows, ended := rowsOf(p.ctx, p.host, u)
	return rows, ended == nil, nil
}
