package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/starcheck/starcheck/internal/sys/fsutil"
)

// journal lists what to undo if the run is killed. It has a file in
// a worker of [Supervise] and while there is a watchdog, and otherwise records nothing.
var journal struct {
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

// record needs the journal locked.
func record(kind byte, text string) {
	if journal.file != nil {
		_, _ = journal.file.WriteString(string(kind) + text + "\x00") // the run can go on without
	}
}

// A TempDir is a temporary directory that, on Linux, is removed even if the process is
// killed. The commands running then are killed too. It is safe for concurrent use.
type TempDir struct {
	Path string

	// These are guarded by the journal's lock.
	kept        []string
	hasWatchdog bool
}

// NewTempDir makes a private directory in parent, which must be absolute. Its
// name is prefix and eight digits. The caller must call Remove.
func NewTempDir(parent, prefix string) (*TempDir, error) {
	journal.Lock()
	defer journal.Unlock()
	d := &TempDir{hasWatchdog: acquireWatchdog()}
	var err error
	if d.Path, err = makeNumberedDir(filepath.Join(parent, prefix)); err != nil {
		d.dropWatchdog()
		return nil, err
	}
	record(madeDir, d.Path)
	noteHostUmask(d.Path)
	return d, nil
}

// makeNumberedDir is os.MkdirTemp with names of one length, and a mode that owes
// nothing to the umask or to a setgid parent.
func makeNumberedDir(stem string) (string, error) {
	const tries = 10_000
	for try := 0; ; try++ {
		path := fmt.Sprintf("%s%08d", stem, rand.IntN(1e8))
		if _, err := fsutil.MakePrivateDir(path); !errors.Is(err, fs.ErrExist) || try == tries {
			return path, err
		}
	}
}

func (d *TempDir) dropWatchdog() {
	if d.hasWatchdog {
		d.hasWatchdog = false
		releaseWatchdog()
	}
}

// Keep spares path, an entry of d, from removal.
func (d *TempDir) Keep(path string) {
	journal.Lock()
	defer journal.Unlock()
	d.kept = append(d.kept, path)
	record(keptEntry, path)
}

// Remove removes d, or all in it that is not kept.
func (d *TempDir) Remove() error {
	journal.Lock()
	kept := slices.Sorted(slices.Values(d.kept))
	journal.Unlock()
	err := removeExcept(d.Path, kept)
	journal.Lock()
	defer journal.Unlock()
	record(removedDir, d.Path)
	d.dropWatchdog()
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

// RawTerminal puts the terminal on standard input in raw mode, until restore is
// called. Under [Supervise] its modes are also put back if the process is killed.
func RawTerminal() (restore func(), err error) {
	journal.Lock()
	defer journal.Unlock()
	from, fromErr := unix.IoctlGetTermios(unix.Stdin, getTermios)
	state, err := term.MakeRaw(unix.Stdin)
	if err != nil {
		return nil, fmt.Errorf("cannot use the terminal: %w", err)
	}
	if to, err := unix.IoctlGetTermios(unix.Stdin, getTermios); err == nil && fromErr == nil {
		text, _ := json.Marshal(modeChange{*from, *to}) // numbers cannot fail
		record(rawTerminal, string(text))
	}
	return func() { _ = term.Restore(unix.Stdin, state) }, nil // it fails only if the terminal is gone
}
