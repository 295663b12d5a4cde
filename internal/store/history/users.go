package history

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
)

// Unheard returns the tests that Sharers lists for file, though the history has no
// value of theirs for it, as on a fresh checkout. A table is one test. Only the values of
// cases for which counts is true are looked at.
func (d *Desk) Unheard(file string, counts func(event.Case) bool) []event.Case {
	if d.Sharers == nil {
		return nil
	}
	heard := map[[2]string]bool{}
	for _, u := range d.content[file] {
		if counts(u.Case) {
			heard[[2]string{u.File, u.Name}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(d.Sharers()[file]), func(c event.Case) bool {
		return heard[[2]string{c.File, c.Name}]
	})
}

// Unused reports whether the case last ran to its end, no case then compared a value with
// file, and neither that nor the case's script has changed since.
func (d *Desk) Unused(c event.Case, file string) bool {
	byID := func(e *Entry, id string) int { return strings.Compare(e.ID, id) }
	i, found := slices.BinarySearchFunc(d.Entries, c.ID, byID)
	if !found || len(d.content[file]) > 0 || !d.Entries[i].ranToEnd() {
		return false
	}
	run := slices.IndexFunc(d.runs, func(r Run) bool { return r.Number == d.Entries[i].Run })
	if run < 0 {
		return false
	}
	ended := modified(d.store.path(d.runs[run].file(eventsFile)))
	return !modified(d.store.root+"/"+file).After(ended) && !modified(d.store.root+"/"+c.File).After(ended)
}

func (e *Entry) ranToEnd() bool {
	onlyValuesDiffer := slices.ContainsFunc(e.values, func(v value) bool { return v.acceptable })
	return !e.Unfinished && e.rest == restFine && (e.Verdict == event.Pass || onlyValuesDiffer)
}

// modified is the zero time for a file that cannot be seen.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
