package history

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/starcheck/starcheck/event"
	"github.com/starcheck/starcheck/internal/store/eventjson"
	"github.com/starcheck/starcheck/internal/store/update"
)

// A Waiting is a value from a case's last run that its golden file does not hold today.
type Waiting struct {
	*Entry
	Golden   string // the file
	Rejected bool
	// Obstacle says why the value cannot be accepted. It is nil if it can.
	Obstacle error

	value value
}

// A Desk holds the latest entries, for deciding on their values.
type Desk struct {
	store   *Store
	runs    []Run
	content map[string][]user // by golden file
	// Entries are sorted by id.
	Entries []*Entry
	// Sharers, if set, lists by golden file the tests whose source names it.
	Sharers func() map[string][]event.Case
}

// A user is a case that compares with a golden file, and the digest of its last value.
type user struct {
	event.Case
	digest string
}

// Desk reads the latest entries.
func (s *Store) Desk() (*Desk, error) {
	runs, listErr := s.list()
	entries, err := s.Latest()
	d := &Desk{store: s, runs: runs, Entries: entries, content: map[string][]user{}}
	for _, e := range entries {
		for _, v := range e.values {
			d.content[v.File] = append(d.content[v.File], user{e.Case, v.New})
		}
	}
	return d, cmp.Or(listErr, err)
}

// Empty reports whether nothing has been recorded.
func (d *Desk) Empty() bool { return len(d.runs) == 0 && len(d.Entries) == 0 }

// NeedsUpdate reports whether the case has an expectation in its source that only an update can accept.
func (e *Entry) NeedsUpdate() bool { return e.rest == restLines }

var (
	errChanged      = errors.New("it changed on disk after the case ran; run the case again")
	errNeedsUpdate  = errors.New("the case also has a check_lines that fails, which only --update can accept")
	errFailsAnyway  = errors.New("the case fails for another reason too")
	errUnacceptable = errors.New("a value of the case held a secret, or the case did not run to its end")
)

// Waiting returns the entry's waiting values. A case whose file is gone has none.
func (d *Desk) Waiting(e *Entry) (waiting []Waiting) {
	var obstacle error
	switch e.rest {
	case restFine:
	case restLines:
		obstacle = errNeedsUpdate
	default:
		obstacle = errFailsAnyway
	}
	for _, v := range e.values {
		if v.matched() || !d.exists(e.File) {
			continue
		}
		today, err := d.store.golden(v.File)
		if today.digest == v.New {
			continue
		}
		if err == nil && today.digest != v.Old {
			err = errChanged
		}
		w := Waiting{Entry: e, Golden: v.File, Rejected: d.store.rejected(e.ID, v.Golden), Obstacle: err, value: v}
		if !v.acceptable && !w.Rejected {
			obstacle = cmp.Or(obstacle, errUnacceptable)
		}
		waiting = append(waiting, w)
	}
	for i := range waiting {
		waiting[i].Obstacle = cmp.Or(waiting[i].Obstacle, obstacle)
	}
	return waiting
}

func (d *Desk) exists(caseFile string) bool {
	_, err := os.Stat(filepath.Join(d.store.root, caseFile))
	return err == nil
}

// ContentWith returns the cases whose last value for a golden file was text,
// except those whose own file is gone.
func (d *Desk) ContentWith(file, text string) (cases []event.Case) {
	if len(d.content[file]) == 0 {
		return nil
	}
	sum := eventjson.Digest(text)
	for _, u := range d.content[file] {
		if u.digest == sum && d.exists(u.File) {
			cases = append(cases, u.Case)
		}
	}
	return cases
}

// Failed reports whether the case failed or did not finish when it was last
// planned, or has a value that has been rejected since.
func (d *Desk) Failed(e *Entry) bool {
	return e.Verdict == event.Fail || e.Verdict == event.NotRun || e.Unfinished || slices.ContainsFunc(d.Waiting(e), isRejected)
}

// Unclassified reports whether the case was unclassified, and still waits for a decision.
func (d *Desk) Unclassified(e *Entry) bool {
	if e.Verdict != event.Unclassified {
		return false
	}
	waiting := d.Waiting(e)
	return !d.exists(e.File) || len(waiting) > 0 && !slices.ContainsFunc(waiting, isRejected)
}

func isRejected(w Waiting) bool { return w.Rejected }

// Read returns the value beside today's golden file.
func (d *Desk) Read(w Waiting) (event.Golden, error) {
	today, text, err := d.read(w)
	return event.Golden{File: w.Golden, Exists: today.digest != "", Old: today.text, New: text}, err
}

func (d *Desk) read(w Waiting) (today goldenFile, text string, err error) {
	if today, err = d.store.golden(w.Golden); err != nil {
		return today, "", err
	}
	if today.digest != w.value.Old && today.digest != w.value.New {
		return today, "", errChanged
	}
	text, err = d.store.load(d.runs, w.Run, w.value.New)
	return today, text, err
}

// Accept makes values golden under the guards of an update, and takes back their
// rejections. If one value cannot be read or accepted, none of its case is.
func (d *Desk) Accept(values []Waiting) (written []string, refused []update.Refusal, err error) {
	claims := make([]update.Claim, len(values))
	heldBack := map[string]bool{}
	for i, w := range values {
		today, text, err := d.read(w)
		if err = cmp.Or(w.Obstacle, err); err != nil {
			refused, heldBack[w.ID] = append(refused, update.Refusal{Case: w.ID, Path: w.Golden, Reason: err.Error()}), true
		}
		claims[i] = update.Claim{Case: w.ID, Path: today.path, Exists: today.digest != "", Old: today.text, New: text}
	}
	ledger := update.NewLedger(d.store.root)
	for i, c := range claims {
		if heldBack[c.Case] {
			continue
		}
		ledger.Propose(c)
		if c.Exists && c.Old != c.New {
			others := d.ContentWith(values[i].Golden, c.Old)
			for _, other := range d.Unheard(values[i].Golden, func(event.Case) bool { return true }) {
				others = append(others, event.Case{ID: other.ID + " (which names it too; run it first)"})
			}
			for _, other := range others {
				ledger.Hold(update.Claim{Case: other.ID, Path: c.Path, Exists: true, Old: c.Old, New: c.Old})
			}
		}
	}
	written, conflicts := ledger.Commit()
	for _, w := range values {
		if !w.Rejected {
			continue
		}
		if today, _ := d.store.golden(w.Golden); today.digest == w.value.New {
			name, _ := rejection(w.ID, w.value.Golden)
			err = cmp.Or(err, d.store.change(func(dir *os.Root) error { return ignoreMissing(dir.Remove(name)) }))
		}
	}
	return written, append(refused, conflicts...), err
}

// CanReject is false for a value that is not as the case gave it, or is only a part of that.
func (w Waiting) CanReject() bool { return w.value.acceptable || w.Rejected }

// Reject remembers values as wrong for their cases.
func (d *Desk) Reject(values []Waiting) error {
	return d.store.change(func(dir *os.Root) error {
		err := dir.MkdirAll(rejectedDir, 0o700)
		for _, w := range values {
			name, text := rejection(w.ID, w.value.Golden)
			err = cmp.Or(err, write(dir, name, os.O_TRUNC, text))
		}
		return err
	})
}
