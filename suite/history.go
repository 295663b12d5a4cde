package suite

import (
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/history"
)

// A past is what a plan has to do with the project's history.
type past struct {
	store   *history.Store // nil if it cannot be used
	trouble error          // why not
	gone    []event.Case   // cases to rerun that no longer exist
	timings func() map[string]time.Duration
}

func (p *plan) openHistory(cfg Config) {
	dir, _ := lookupEnv(cfg.Env, "STARCHECK_DIR")
	if dir != "" && !filepath.IsAbs(dir) {
		dir = filepath.Join(cfg.Dir, dir)
	}
	p.store, p.trouble = history.Open(p.root, dir)
	p.timings = sync.OnceValue(func() map[string]time.Duration {
		files := map[string]bool{}
		for _, u := range p.units {
			files[u.File] = true
		}
		return p.store.Timings(files)
	})
}

// record adds the recorder to the reporters. The result is to be called just before RunEnd.
func (r *runner) record() (settle func()) {
	finish := func() error { return r.plan.trouble }
	if r.plan.store != nil {
		recorder := r.plan.store.Record(r.plan.partial())
		r.reporters, finish = append(slices.Clip(r.reporters), recorder), recorder.Settle
	}
	return func() {
		if err := finish(); err != nil {
			r.emit(event.Notice{Text: "cannot record this run: " + err.Error() + " (--no-history turns recording off)", Warning: true})
		}
	}
}

// partial names the files and tables of which the plan has only some cases.
func (p *plan) partial() (ids []string) {
	planned := map[string]int{}
	for _, u := range p.units {
		if planned[u.File]++; !u.whole {
			ids = append(ids, u.ID)
		}
	}
	for file, n := range planned {
		if n < len(p.byFile[file]) {
			ids = append(ids, file)
		}
	}
	slices.Sort(ids)
	return ids
}
