package suite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/clitest"
	"github.com/starcheck/starcheck/internal/history"
	"github.com/starcheck/starcheck/internal/secret"
)

// ErrNothingToRerun is in the error of a run for which Failed or Unclassified selects no case.
var ErrNothingToRerun = errors.New("nothing to run")

// rerun fills the plan with the cases that cfg.Failed and cfg.Unclassified ask
// for: those under targets, or with none, wherever in the project they are.
func (p *plan) rerun(ctx context.Context, cfg Config, targets []target, cwd string) error {
	desk, wanted, err := p.recall(cfg)
	if err != nil {
		return err
	}
	maps.DeleteFunc(wanted, func(file string, _ []event.Case) bool { return !filepath.IsLocal(file) })
	anywhere := len(targets) == 0
	if anywhere {
		for _, file := range slices.Sorted(maps.Keys(wanted)) {
			t := target{given: file, path: filepath.Join(p.root, file)}
			if info, err := os.Stat(t.path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && info.IsDir() && !clitest.IsCase(t.path) {
				p.gone = append(p.gone, wanted[file]...)
			} else {
				t.isDir = err == nil && info.IsDir()
				targets = append(targets, t)
			}
		}
	}
	if err := p.addAll(ctx, targets); err != nil {
		return err
	}
	if err := p.checkRows(desk); err != nil {
		return err
	}
	found := slices.Clone(p.units)
	p.narrow(wanted)
	if err := p.filter(cfg); err != nil && !errors.Is(err, errNoneSelected) {
		return err
	}
	if len(p.units) > 0 {
		return nil
	}
	// A filter that leaves no case at all, whatever its verdict, is a mistake.
	filtered := cfg.Run != "" || cfg.Skip != ""
	if p.units = found; filtered && anywhere {
		if err := p.addDefaults(ctx, cwd); err != nil {
			return err
		}
		for _, e := range desk.Entries { // which may be anywhere
			p.units = append(p.units, &unit{Case: event.Case{ID: strings.TrimSuffix(e.ID, "/"+e.Row)}})
		}
	}
	if err := p.filter(cfg); err != nil {
		return err
	}
	return p.nothingToRerun(cfg, filtered || !anywhere, desk.Empty())
}

// recall returns the history and, by file, the cases that cfg.Failed and cfg.Unclassified ask for.
func (p *plan) recall(cfg Config) (desk *history.Desk, wanted map[string][]event.Case, err error) {
	if p.trouble != nil {
		return nil, nil, p.trouble
	}
	if desk, err = p.store.Desk(); err != nil {
		return nil, nil, fmt.Errorf("cannot read the history: %w", err)
	}
	wanted = map[string][]event.Case{}
	for _, e := range desk.Entries {
		if cfg.Failed && desk.Failed(e) || cfg.Unclassified && desk.Unclassified(e) {
			wanted[e.File] = append(wanted[e.File], e.Case)
		}
	}
	return desk, wanted, nil
}

// checkRows refuses the id of a row that has never run, though others of its table have.
func (p *plan) checkRows(desk *history.Desk) error {
	for _, u := range p.units {
		if u.rows == nil {
			continue
		}
		var known []string
		for _, e := range desk.Entries {
			if e.File == u.File && e.Name == u.Name && e.Row != "" {
				known = append(known, e.Row)
			}
		}
		if _, err := u.wanted(known); err != nil && known != nil {
			return fmt.Errorf("in the history, %s %w", u.ID, err)
		}
	}
	return nil
}

// narrow leaves in the plan only what is wanted, and notes what is gone.
func (p *plan) narrow(wanted map[string][]event.Case) {
	rows := map[*unit][]string{} // "" stands for all
	for _, file := range slices.Sorted(maps.Keys(wanted)) {
		units := p.byFile[file]
		named := map[string][]*unit{"": units}
		for _, u := range units {
			if u.Name != "" {
				named[u.Name] = []*unit{u}
			}
		}
		for _, c := range wanted[file] {
			if len(units) > 0 && units[0].problem != nil {
				c.Name, c.Row = "", ""
			}
			if len(units) > 0 && named[c.Name] == nil {
				p.gone = append(p.gone, c)
			}
			for _, u := range named[c.Name] {
				rows[u] = append(rows[u], c.Row)
			}
		}
	}
	p.units = slices.DeleteFunc(p.units, func(u *unit) bool {
		switch {
		case slices.Contains(rows[u], ""):
			return false
		case u.whole:
			u.whole, u.rows, u.recalled = false, rows[u], true
		default:
			u.rows = slices.DeleteFunc(u.rows, func(row string) bool { return !slices.Contains(rows[u], row) })
		}
		return len(u.rows) == 0
	})
}

func (p *plan) nothingToRerun(cfg Config, narrowed, empty bool) error {
	var verdicts []string
	if cfg.Failed {
		verdicts = append(verdicts, "failed")
	}
	if cfg.Unclassified {
		verdicts = append(verdicts, "unclassified")
	}
	err := fmt.Errorf("%w: no %s cases", ErrNothingToRerun, strings.Join(verdicts, " or "))
	if empty {
		err = fmt.Errorf("%w, as %w", err, history.ErrEmpty)
	} else if narrowed {
		err = fmt.Errorf("%w among those selected", err)
	}
	if len(p.gone) > 0 {
		err = fmt.Errorf("%s\n%w", p.forget(cfg, p.gone), err)
	}
	return err
}

// forget drops cases from the history, and returns the note that says so.
func (p *plan) forget(cfg Config, gone []event.Case) string {
	if cfg.History {
		_ = p.store.Forget(gone) // then the next rerun has the note again
	}
	lines := make([]string, len(gone))
	for i, c := range gone {
		lines[i] = c.ID + " no longer exists, and is left out"
		if secret.IsMasked(c.Row) {
			lines[i] = c.ID + " was named after a secret that is not set now, so it may have another name"
		}
	}
	return strings.Join(lines, "\n")
}

func (r *runner) noteGone(gone []event.Case) {
	if len(gone) > 0 {
		r.emit(event.Notice{Text: r.plan.forget(r.cfg, gone), Warning: true})
	}
}

// dropGoneRows takes out of u the rows from the history that its table no longer
// has. If none is left, it closes the table. rows is nil for a plain test, which then runs.
func (r *runner) dropGoneRows(u *unit, rows []string) {
	has := make(map[string]bool, len(rows))
	for _, row := range rows {
		has[row] = true
	}
	var gone []event.Case
	u.rows = slices.DeleteFunc(slices.Clone(u.rows), func(row string) bool {
		if u.name(row) != row && r.cfg.History {
			_ = r.plan.store.Forget([]event.Case{u.WithRow(row)}) // at worst it runs once more
		}
		if !has[u.name(row)] {
			gone = append(gone, u.WithRow(row))
			u.whole = u.whole || secret.IsMasked(row) // with other secrets it has another name
		}
		return !has[u.name(row)]
	})
	r.noteGone(gone)
	if u.recalled = false; rows == nil {
		u.rows = nil
	}
	if u.emptied = len(u.rows) == 0 && rows != nil && !u.whole; u.emptied {
		r.emit(event.Table{ID: u.ID})
	}
}
