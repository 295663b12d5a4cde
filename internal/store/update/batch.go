// Package update collects the files that a run wants to change, and writes them
// at its end, when every conflict is known.
package update

import (
	"sync"

	"github.com/starcheck/starcheck/internal/text/digest"
)

// A Refusal says why a file that a case proposed was not written.
type Refusal struct {
	Case   string
	Path   string // the slash path from the root, as the case named it
	Reason string // a clause such as "it changed on disk after it was read"
}

// A Batch holds the pending updates of one run. It is safe for concurrent use.
type Batch struct {
	root string

	mu      sync.Mutex
	entries map[entry]Value // the Value is zero unless the entry proposes a change
}

// An entry is a case's Value with digests for its texts, so that values which match take little memory.
type entry struct {
	Place
	caseID   string
	old, new digest.Sum // old is zero if the file does not exist
}

// proposes reports whether the entry asks for a change.
func (e entry) proposes() bool { return e.old != e.new }

// NewBatch returns an empty batch for the project at the absolute path root.
func NewBatch(root string) *Batch { return &Batch{root: root, entries: map[entry]Value{}} }

// Hold keeps a value that matches its file from being overwritten. It ignores any other value.
func (b *Batch) Hold(caseID string, v Value) {
	if v.matches() {
		b.Propose(caseID, v)
	}
}

// Propose asks for v.New to be written. The parts of one file are written together.
func (b *Batch) Propose(caseID string, v Value) {
	e := entry{Place: v.Place(), caseID: caseID, new: digest.Of(v.New)}
	if v.matches() {
		e.old, v = e.new, Value{}
	} else if v.Exists || e.isPart {
		e.old = digest.Of(v.expected())
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.entries[e] = v
}
