package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/history"
	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/text/caseid"
	"github.com/starcheck/starcheck/internal/text/secret"
)

// ErrNothingToRerun is in the error of a request for which Failed or Unclassified selects no case.
var ErrNothingToRerun = errors.New("nothing to run")

// addFromHistory adds the cases whose latest verdict r asks for. It looks under r's targets or, if there
// are none, in the whole project.
func (p *Plan) addFromHistory(ctx context.Context, r Request) error {
	if p.HistoryErr != nil {
		return p.HistoryErr
	}
	snapshot, err := p.History.Snapshot()
	if err != nil {
		return fmt.Errorf("cannot read the history: %w", err)
	}
	wanted := map[string][]event.Case{} // by file
	for _, e := range snapshot.Entries {
		if (p.Outside || filepath.IsLocal(e.File)) &&
			(r.Failed && snapshot.Failed(e) || r.Unclassified && snapshot.Unclassified(e)) {
			wanted[e.File] = append(wanted[e.File], e.Case)
		}
	}
	targets := r.Targets
	if len(targets) == 0 {
		targets = p.historyTargets(wanted)
	}
	for _, t := range targets {
		if err := p.add(ctx, t); err != nil {
			return err
		}
	}
	if err := p.checkRows(snapshot); err != nil {
		return err
	}
	var found []*Entry
	for _, e := range p.Entries {
		found = append(found, new(*e))
	}
	p.narrow(wanted)
	if err := p.filter(ctx, r); len(p.Entries) > 0 || err != nil && !errors.Is(err, errNoneSelected) {
		p.ErrIfEmpty = nil // rows that have passed since are no mistake
		return err
	}

	// A filter that leaves no case at all, whatever its verdict, is a mistake.
	filtered := r.Run != "" || r.Skip != "" || r.Tags != nil
	if p.Entries = found; filtered && len(r.Targets) == 0 {
		if err := p.addTargets(ctx, r); err != nil {
			return err
		}
		for _, e := range snapshot.Entries { // which may be anywhere
			p.Entries = append(p.Entries, &Entry{Case: e.Case}, &Entry{Case: caseid.Of(e.Case).Test().Case()})
		}
	}
	if err := p.filter(ctx, r); err != nil {
		return err
	}
	return p.nothingToRerun(r, filtered || len(r.Targets) > 0, snapshot.Empty())
}

// historyTargets returns the files of the wanted cases, and notes the cases whose file is gone.
func (p *Plan) historyTargets(wanted map[string][]event.Case) (targets []Target) {
	for _, file := range slices.Sorted(maps.Keys(wanted)) {
		t := Target{given: file, path: filepath.Join(p.Root, file)}
		info, err := os.Stat(t.path)
		gone := sys.IsMissing(err)
		if t.isDir = err == nil && info.IsDir(); t.isDir {
			files, _, _ := p.search(t)
			gone = len(files) != 1 || files[0].Name != file
		}
		if gone {
			p.Gone = append(p.Gone, wanted[file]...)
		} else {
			targets = append(targets, t)
		}
	}
	return targets
}

// checkRows refuses the id of a row that has never run, though others of its table have.
func (p *Plan) checkRows(snapshot *history.Snapshot) error {
	for _, entry := range p.Entries {
		if entry.rows == nil {
			continue
		}
		var known []string
		for _, e := range snapshot.Entries {
			if e.File == entry.File && e.Name == entry.Name && e.Row != "" {
				known = append(known, e.Row)
			}
		}
		if _, _, err := entry.ChooseRows(known, func(row string) string { return row }); err != nil && known != nil {
			return fmt.Errorf("in the history, %s %w", entry.ID, err)
		}
	}
	return nil
}

// narrow removes from the plan all but the wanted cases, and adds those that no longer exist to Gone.
func (p *Plan) narrow(wanted map[string][]event.Case) {
	rows := map[*Entry][]string{} // "" stands for all
	for _, file := range slices.Sorted(maps.Keys(wanted)) {
		entries := p.files[file]
		named := map[string][]*Entry{"": entries}
		for _, e := range entries {
			if e.Name != "" {
				named[e.Name] = []*Entry{e}
			}
		}
		for _, c := range wanted[file] {
			if len(entries) > 0 && entries[0].Problem != nil {
				c.Name, c.Row = "", ""
			}
			if len(entries) > 0 && named[c.Name] == nil {
				p.Gone = append(p.Gone, c)
			}
			for _, e := range named[c.Name] {
				rows[e] = append(rows[e], c.Row)
			}
		}
	}
	p.Entries = slices.DeleteFunc(p.Entries, func(e *Entry) bool {
		switch {
		case slices.Contains(rows[e], ""):
			return false
		case e.allRows:
			e.allRows, e.rows, e.fromHistory = false, rows[e], true
		default:
			e.rows = slices.DeleteFunc(e.rows, func(row string) bool { return !slices.Contains(rows[e], row) })
		}
		return len(e.rows) == 0
	})
}

func (p *Plan) nothingToRerun(r Request, narrowed, empty bool) error {
	var verdicts []string
	if r.Failed {
		verdicts = append(verdicts, "failed")
	}
	if r.Unclassified {
		verdicts = append(verdicts, "unclassified")
	}
	err := fmt.Errorf("%w: no %s cases", ErrNothingToRerun, strings.Join(verdicts, " or "))
	if empty {
		err = fmt.Errorf("%w, as %w", err, history.ErrEmpty)
	} else if narrowed {
		err = fmt.Errorf("%w among those selected", err)
	}
	if len(p.Gone) == 0 {
		return err
	}
	if r.Forget {
		_ = p.History.Forget(p.Gone) // else the next run has the note again
	}
	return fmt.Errorf("%s\n%w", GoneNote(p.Gone), err)
}

// GoneNote says that cases from the history are left out.
func GoneNote(gone []event.Case) string {
	lines := make([]string, len(gone))
	for i, c := range gone {
		lines[i] = c.ID + " no longer exists, and is left out"
		if secret.IsMasked(c.Row) {
			lines[i] = c.ID + " was named after a secret that is not set now, so it may have another name"
		}
	}
	return strings.Join(lines, "\n")
}
