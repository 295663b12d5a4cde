package proc

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/fsutil"
)

// ledger is where a worker of [Supervise] lists what to undo should it be cut
// off. In any other process it has no file, and records nothing.
var ledger struct {
	sync.Mutex
	file *os.File
}

// The kinds of record. Each is its kind, a text and a NUL.
const (
	madeDir     = 'd'
	keptEntry   = 'k'
	removedDir  = 'r'
	rawTerminal = 't'
)

// record needs the ledger locked.
func record(kind byte, text string) {
	if ledger.file != nil {
		_, _ = ledger.file.WriteString(string(kind) + text + "\x00") // the run can go on without
	}
}

// A TempDir is a temporary directory that, under [Supervise], goes even if the
// process is killed. It is safe for concurrent use.
type TempDir struct {
	Path string
	kept []string // guarded by the ledger's lock
}

// NewTempDir makes a private directory in parent, which must be absolute.
func NewTempDir(parent, prefix string) (*TempDir, error) {
	ledger.Lock()
	defer ledger.Unlock()
	path, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	record(madeDir, path)
	return &TempDir{Path: path}, nil
}

// Keep spares path, an entry of d, from removal.
func (d *TempDir) Keep(path string) {
	ledger.Lock()
	defer ledger.Unlock()
	d.kept = append(d.kept, path)
	record(keptEntry, path)
}

// Remove removes d, or all in it that is not kept.
func (d *TempDir) Remove() error {
	ledger.Lock()
	kept := slices.Sorted(slices.Values(d.kept))
	ledger.Unlock()
	err := removeExcept(d.Path, kept)
	ledger.Lock()
	defer ledger.Unlock()
	record(removedDir, d.Path)
	return err
}

func removeExcept(dir string, sorted []string) error {
	if len(sorted) == 0 {
		return fsutil.RemoveAll(dir)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if _, kept := slices.BinarySearch(sorted, path); !kept {
			err = errors.Join(err, fsutil.RemoveAll(path))
		}
	}
	return err
}

// A modeChange is what was done to the terminal on standard input.
type modeChange struct{ From, To unix.Termios }

// GuardTerminal calls change, which sets the modes of the terminal on standard
// input. Under [Supervise] they are put back if the process is killed.
func GuardTerminal(change func() error) error {
	ledger.Lock()
	defer ledger.Unlock()
	from, fromErr := unix.IoctlGetTermios(unix.Stdin, getTermios)
	if err := change(); err != nil {
		return err
	}
	if to, err := unix.IoctlGetTermios(unix.Stdin, getTermios); err == nil && fromErr == nil {
		text, _ := json.Marshal(modeChange{*from, *to}) // numbers cannot fail
		record(rawTerminal, string(text))
	}
	return nil
}
