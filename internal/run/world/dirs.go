package world

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/starcheck/starcheck/internal/sys"
	"github.com/starcheck/starcheck/internal/sys/fsutil"
	"github.com/starcheck/starcheck/internal/sys/proc"
)

// A Unix socket's path holds about 100 bytes. Below a temporary directory of
// this length, a socket in a case's $TMPDIR still has 20 for its name.
const maxTempDir = 56

// caseNameWidth is the length of each case directory's name, a count in base 36.
// It is fixed so that output which pads or wraps a path is the same in every run.
const caseNameWidth = 6

// caseDirs is the directory that holds one case's $WORK, $HOME and $TMPDIR.
type caseDirs string

func (d caseDirs) work() string { return string(d) + "/work" }
func (d caseDirs) home() string { return string(d) + "/home" }
func (d caseDirs) tmp() string  { return string(d) + "/tmp" }

func (d caseDirs) all() []string { return []string{d.work(), d.home(), d.tmp()} }

// asideSuffix ends the name of a fixture's directory while cases run.
const asideSuffix = ".fixture"

// moveAside renames d, and leaves a file in its place, below which no program can make a directory.
func (d caseDirs) moveAside() (caseDirs, error) {
	if err := sys.Rename(string(d), string(d)+asideSuffix); err != nil {
		return d, err
	}
	return d + asideSuffix, os.WriteFile(string(d), nil, 0o400)
}

func (d caseDirs) moveBack() error {
	return cmp.Or(fsutil.RemoveAll(string(d)), sys.Rename(string(d)+asideSuffix, string(d)))
}

// A dirPool hands out case directories below the run's temporary directory.
// Making and removing four directories costs about as much as running a small
// program, so those that can pass for new, once emptied, are renamed for the next case.
type dirPool struct {
	temp *proc.TempDir
	top  string // its path

	model           fsutil.DirModel
	belowRepository bool
	// noReuse is set once a process or a server may outlast the cases. It could enter one case's
	// directory, and would then be in the next case's.
	noReuse atomic.Bool

	mu    sync.Mutex
	count int64
	spare []*dirSet
}

// A dirSet is a case's directories, and how they were when new.
type dirSet struct {
	path  caseDirs
	top   fsutil.DirStamp
	inner [3]fsutil.DirStamp // in the order of all
}

func newDirPool(root, chosen string) (*dirPool, error) {
	parent, err := tempParent(root, chosen)
	if err != nil {
		return nil, fmt.Errorf("cannot use the temporary directory: %w", err)
	}
	temp, err := proc.NewTempDir(parent, "sc")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary directory: %w", err)
	}
	fsutil.DropInheritedACL(temp.Path)
	p := &dirPool{temp: temp, top: temp.Path}
	if _, err := fsutil.MakePrivateDir(p.bin()); err != nil {
		return nil, errors.Join(err, temp.Remove())
	}
	p.model = fsutil.NewDirModel(p.bin())
	p.belowRepository = fsutil.FindUp(parent, ".git", "HEAD") != "" // a bare repository has only the second
	return p, nil
}

// tempParent returns where the run's directory goes. Programs must be able to run
// there, or a search of PATH would pass over $BIN and fakes and find the real ones.
// Unless one is chosen, it prefers a place that is short, and outside the project,
// where tools such as git would find the project above a case's directory.
func tempParent(root, chosen string) (string, error) {
	configured, err := fsutil.Real(cmp.Or(chosen, os.TempDir()))
	if err != nil {
		return "", err
	}
	variable := "TEST_TMPDIR"
	if chosen == "" {
		variable = "TMPDIR"
		for _, dir := range []string{configured, "/tmp", "/var/tmp"} {
			dir, err := filepath.EvalSymlinks(dir)
			if err == nil && len(dir) <= maxTempDir && !fsutil.Within(root, dir) &&
				sys.CanWrite(dir) && !fsutil.MountedNoexec(dir) {
				return dir, nil
			}
		}
	}
	if fsutil.MountedNoexec(configured) {
		return "", fmt.Errorf("%s is mounted noexec, so programs in $BIN and fakes could not run; "+
			"set %s to a directory that allows execution", configured, variable)
	}
	return configured, nil
}

func (p *dirPool) bin() string { return p.top + "/bin" }

func (p *dirPool) take() (*dirSet, error) {
	p.mu.Lock()
	p.count++
	name := strconv.FormatInt(p.count, 36)
	dirs := caseDirs(p.top + "/" + strings.Repeat("0", max(caseNameWidth-len(name), 0)) + name)
	set := new(dirSet)
	if last := len(p.spare) - 1; last >= 0 {
		set, p.spare = p.spare[last], p.spare[:last]
	}
	p.mu.Unlock()
	return set, set.moveTo(dirs)
}

// moveTo renames the directories, or makes them if there are none that are recent.
func (s *dirSet) moveTo(dirs caseDirs) (err error) {
	previous := s.path
	s.path = dirs
	if s.top.IsRecent() {
		return cmp.Or(sys.Rename(string(previous), string(dirs)), s.top.Refresh(string(dirs)))
	}
	if previous != "" {
		_ = fsutil.RemoveAll(string(previous)) // the run's end tries again, and reports it
	}
	if s.top, err = fsutil.MakePrivateDir(string(dirs)); err != nil {
		return err
	}
	for i, dir := range dirs.all() {
		if s.inner[i], err = fsutil.MakePrivateDir(dir); err != nil {
			return err
		}
	}
	return s.top.Refresh(string(dirs)) // its entries have changed its times
}

// reset empties the directories, and reports whether they can then pass for new.
func (s *dirSet) reset(model fsutil.DirModel) bool {
	if !s.top.IsPristine(string(s.path), len(s.inner), model) {
		return false
	}
	for i, dir := range s.path.all() {
		if !s.inner[i].IsPristine(dir, 0, model) && !s.inner[i].Empty(dir, model) {
			return false
		}
	}
	return true
}

// release takes back a case's directories. With reuse, the caller vouches that
// no process still has them.
func (p *dirPool) release(set *dirSet, reuse bool) error {
	if !reuse || p.noReuse.Load() || !set.reset(p.model) {
		// A daemon may be filling them. It is gone by close, which tries again.
		hasDaemons := proc.HasDaemons()
		if err := fsutil.RemoveAll(string(set.path)); !hasDaemons {
			return err
		}
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spare = append(p.spare, set)
	return nil
}

func (p *dirPool) close() error { return p.temp.Remove() }
