package history

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/update"
)

// A Snapshot holds each case's latest entry, and accepts or rejects their pending values.
type Snapshot struct {
	Store   *Store
	Entries []*Entry // sorted by id
	// GoldenRefs, if set, lists by golden file the tests whose source names it.
	GoldenRefs func() map[string][]event.Case

	runs   []Run
	byFile map[string][]Value // by golden file, with Entry set
}

// Snapshot reads the latest entries. With an error, it still returns what could be read.
func (s *Store) Snapshot() (*Snapshot, error) {
	runs, listErr := s.list()
	entries, err := s.Latest()
	snapshot := &Snapshot{Store: s, runs: runs, Entries: entries, byFile: map[string][]Value{}}
	for _, e := range entries {
		for _, v := range e.values {
			v.Entry = e
			snapshot.byFile[v.File] = append(snapshot.byFile[v.File], v)
		}
	}
	return snapshot, cmp.Or(listErr, err)
}

// Empty reports whether nothing has been recorded.
func (s *Snapshot) Empty() bool { return len(s.runs) == 0 && len(s.Entries) == 0 }

// NeedsUpdate reports whether the case has an expectation in its source that only an update can accept.
func (e *Entry) NeedsUpdate() bool { return e.other == otherLines }

var (
	errChanged      = errors.New("it changed on disk after the case ran; run the case again")
	errNeedsUpdate  = errors.New("the case also has a check_lines that fails, which only --update can accept")
	errFailsAnyway  = errors.New("the case fails for another reason too")
	errUnacceptable = errors.New("a value of the case held a secret or came on the other stream, " +
		"or the case did not run to its end")
)

// Pending returns the entry's values that their golden files do not hold now. A case whose file is gone has none.
func (s *Snapshot) Pending(e *Entry) (pending []Value) {
	var obstacle error
	if e.NeedsUpdate() {
		obstacle = errNeedsUpdate
	} else if e.other != otherNone {
		obstacle = errFailsAnyway
	}
	for _, v := range e.values {
		if v.matched() || !s.exists(e.File) {
			continue
		}
		_, digest, err := s.Store.readGolden(v.File)
		if digest == v.New {
			continue
		}
		if err == nil && digest != v.Old {
			err = errChanged
		}
		v.Entry, v.Rejected, v.Obstacle = e, s.Store.rejected(e.ID, v.Golden), err
		if !v.CanReject() {
			obstacle = cmp.Or(obstacle, errUnacceptable)
		}
		pending = append(pending, v)
	}
	for i := range pending {
		pending[i].Obstacle = cmp.Or(pending[i].Obstacle, obstacle)
	}
	return pending
}

func (s *Snapshot) exists(caseFile string) bool {
	_, err := os.Stat(filepath.Join(s.Store.root, caseFile))
	return err == nil
}

// Failed reports whether the case failed or did not finish when it was last
// planned, or has a value that has been rejected since.
func (s *Snapshot) Failed(e *Entry) bool {
	return e.Verdict == event.Fail || e.Verdict == event.NotRun || e.Unfinished ||
		slices.ContainsFunc(s.Pending(e), isRejected)
}

// Unclassified reports whether the case was unclassified, and still waits for a decision.
func (s *Snapshot) Unclassified(e *Entry) bool {
	if e.Verdict != event.Unclassified {
		return false
	}
	pending := s.Pending(e)
	return !s.exists(e.File) || len(pending) > 0 && !slices.ContainsFunc(pending, isRejected)
}

func isRejected(v Value) bool { return v.Rejected }

// Read returns the text of a pending value, and its golden file's current content.
func (s *Snapshot) Read(v Value) (update.Value, error) {
	loaded, digest, err := s.Store.readGolden(v.File)
	if err == nil && digest != v.Old && digest != v.New {
		err = errChanged
	}
	if err == nil {
		loaded.New, err = s.Store.load(s.runs, v.Entry.Run, v.New)
	}
	return loaded, err
}

// Accept writes pending values to their golden files, with the checks of an update, and removes
// their rejections. If one value cannot be read or accepted, no value of its case is.
func (s *Snapshot) Accept(values []Value) (written []string, refused []update.Refusal, err error) {
	loaded, blocked := make([]update.Value, len(values)), map[*Entry]bool{}
	for i, v := range values {
		var readErr error
		loaded[i], readErr = s.Read(v)
		if why := cmp.Or(v.Obstacle, readErr); why != nil {
			blocked[v.Entry] = true
			refused = append(refused, update.Refusal{Case: v.Entry.ID, Path: v.File, Reason: why.Error()})
		}
	}
	batch := update.NewBatch(s.Store.root)
	for i, v := range values {
		if !blocked[v.Entry] {
			batch.Propose(v.Entry.ID, loaded[i])
			everyCase := func(event.Case) bool { return true }
			s.Protect(batch, loaded[i].Golden(v.File), everyCase, "", " (which names it too; run it first)")
		}
	}
	written, conflicts := batch.Commit()
	for _, v := range values {
		if !v.Rejected {
			continue
		}
		if _, digest, _ := s.Store.readGolden(v.File); digest == v.New {
			name, _ := rejection(v.Entry.ID, v.Golden)
			err = cmp.Or(err, s.Store.change(func(dir *os.Root) error { return ignoreMissing(dir.Remove(name)) }))
		}
	}
	return written, append(refused, conflicts...), err
}

// CanReject is false for a value that had a secret masked, or whose case did not run to its end.
func (v Value) CanReject() bool { return v.acceptable || v.Rejected }

// Reject records pending values as wrong for their cases.
func (s *Snapshot) Reject(values []Value) error {
	return s.Store.change(func(dir *os.Root) error {
		err := dir.MkdirAll(rejectedDir, 0o700)
		for _, v := range values {
			name, text := rejection(v.Entry.ID, v.Golden)
			err = cmp.Or(err, write(dir, name, os.O_TRUNC, text))
		}
		return err
	})
}
