package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/eventjson"
	"github.com/starcheck/starcheck/internal/store/update"
	"github.com/starcheck/starcheck/internal/text/caseid"
)

// Protect keeps batch from changing the golden file g while another case, selected by among, relies on it.
// Such a case either matched g.Old in its last run, or is in GoldenRefs and has no recorded value for the
// file, as on a fresh checkout. In a refusal its id is followed by ranNote or namedNote.
func (s *Snapshot) Protect(b *update.Batch, g event.Golden, among func(event.Case) bool, ranNote, namedNote string) {
	if !g.Exists || g.Old == g.New {
		return
	}
	unchanged := update.Value{Path: filepath.Join(s.Store.root, g.File), Exists: true, Old: g.Old, New: g.Old}
	digest, recorded := eventjson.Digest(g.Old), map[caseid.ID]bool{} // by test, so a table counts once
	for _, v := range s.byFile[g.File] {
		if c := v.Entry.Case; among(c) {
			recorded[caseid.Of(c).Test()] = true
			if v.New == digest && s.exists(c.File) {
				b.Hold(c.ID+ranNote, unchanged)
			}
		}
	}
	if s.GoldenRefs == nil {
		return
	}
	for _, c := range s.GoldenRefs()[g.File] {
		if among(c) && !recorded[caseid.Of(c).Test()] {
			b.Hold(c.ID+namedNote, unchanged)
		}
	}
}

// Unused reports whether c has stopped using a golden file: its last run was complete, no case's
// last run used the file, and neither the file nor c's script has changed since.
func (s *Snapshot) Unused(c event.Case, file string) bool {
	byID := func(e *Entry, id string) int { return strings.Compare(e.ID, id) }
	i, found := slices.BinarySearchFunc(s.Entries, c.ID, byID)
	if !found || len(s.byFile[file]) > 0 || !s.Entries[i].ranToEnd() {
		return false
	}
	run := slices.IndexFunc(s.runs, func(r Run) bool { return r.Number == s.Entries[i].Run })
	if run < 0 {
		return false
	}
	ended := modified(s.Store.path(s.runs[run].file(eventsFile)))
	return !modified(s.Store.root+"/"+file).After(ended) && !modified(s.Store.root+"/"+c.File).After(ended)
}

func (e *Entry) ranToEnd() bool {
	onlyValuesDiffer := slices.ContainsFunc(e.values, func(v Value) bool { return v.acceptable })
	return !e.Unfinished && e.other == otherNone && (e.Verdict == event.Pass || onlyValuesDiffer)
}

// modified is the zero time for a file that cannot be seen.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
