// Package update collects the files that a run wants to change, and writes them
// at its end, when every conflict is known.
package update

import (
	"sync"

	"github.com/starcheck/starcheck/internal/text/digest"
)

// A Claim is what one case saw in a file and what it would have there.
type Claim struct {
	Case   string // the id
	Path   string // absolute
	Exists bool
	Old    string // the content seen
	New    string
}

// A Refusal says why a file that a case proposed was not written.
type Refusal struct {
	Case   string
	Path   string // the slash path from the root, as the case named it
	Reason string // a clause such as "it changed on disk after it was read"
}

// A Ledger holds the claims of one run. It is safe for concurrent use.
type Ledger struct {
	root string

	mu      sync.Mutex
	entries map[entry]struct{}
	values  map[digest.Sum]string // the proposed contents
	sources map[string]string     // by path, the files of which a part is to change
}

// An entry is a claim without its contents.
type entry struct {
	caseID, path string
	part         Part
	isPart       bool       // otherwise the whole file
	old, new     digest.Sum // zero for a file that does not exist
	oldSize      int
}

// proposes is false for a case that is content with the file as it is.
func (e entry) proposes() bool { return e.old != e.new }

// NewLedger returns an empty ledger for the project at the absolute path root.
func NewLedger(root string) *Ledger {
	return &Ledger{root: root, entries: map[entry]struct{}{}, values: map[digest.Sum]string{}, sources: map[string]string{}}
}

// Hold records a claim that will not be written. If the case is content with the
// file as it is, no other value is written there; otherwise the claim has no effect.
func (l *Ledger) Hold(c Claim) {
	if c.Exists && c.Old == c.New {
		l.Propose(c)
	}
}

// Propose records that a case which otherwise passed wants c.New in the file.
func (l *Ledger) Propose(c Claim) {
	e := entry{caseID: c.Case, path: c.Path, new: digest.Of(c.New), oldSize: len(c.Old)}
	switch {
	case c.Exists && c.Old == c.New:
		e.old = e.new
	case c.Exists:
		e.old = digest.Of(c.Old)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries[e] = struct{}{}
	if e.proposes() {
		l.values[e.new] = c.New
	}
}
