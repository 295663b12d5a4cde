package world

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/starcheck/starcheck/internal/fsutil"
	"github.com/starcheck/starcheck/internal/proc"
)

// A Unix socket's path holds about 100 bytes. Below a temporary directory of
// this length, a socket in a case's $TMPDIR still has 20 for its name.
const maxTempDir = 56

const privateDir = 0o700

// caseDirs is the directory that holds one case's $WORK, $HOME and $TMPDIR.
type caseDirs string

func (d caseDirs) work() string { return string(d) + "/work" }
func (d caseDirs) home() string { return string(d) + "/home" }
func (d caseDirs) tmp() string  { return string(d) + "/tmp" }

func (d caseDirs) all() []string { return []string{d.work(), d.home(), d.tmp()} }

// A dirPool hands out case directories below the run's temporary directory.
// Making and removing four directories costs about as much as running a small
// program, so those that a case left untouched are renamed for the next one.
type dirPool struct {
	temp *proc.TempDir
	top  string // its path

	mu     sync.Mutex
	count  int64
	spare  []caseDirs
	listed map[uint64]dirTimes // by inode, the directories that were found as they should be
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
	p := &dirPool{temp: temp, top: temp.Path, listed: map[uint64]dirTimes{}}
	if err := os.Mkdir(p.bin(), privateDir); err != nil {
		return nil, errors.Join(err, temp.Remove())
	}
	return p, nil
}

// tempParent, unless one is chosen, prefers a place that is short, and outside the project, where git
// and its kin would find the project above a case's directory.
func tempParent(root, chosen string) (string, error) {
	configured, err := filepath.Abs(cmp.Or(chosen, os.TempDir()))
	if err == nil {
		configured, err = filepath.EvalSymlinks(configured)
	}
	if err != nil || chosen != "" {
		return configured, err
	}
	for _, dir := range []string{configured, "/tmp", "/var/tmp"} {
		dir, err := filepath.EvalSymlinks(dir)
		if err == nil && len(dir) <= maxTempDir && !fsutil.Within(root, dir) && unix.Access(dir, unix.W_OK) == nil {
			return dir, nil
		}
	}
	return configured, nil
}

func (p *dirPool) bin() string { return p.top + "/bin" }

func (p *dirPool) take() (caseDirs, error) {
	p.mu.Lock()
	p.count++
	dirs := caseDirs(p.top + "/" + strconv.FormatInt(p.count, 36))
	var spare caseDirs
	if last := len(p.spare) - 1; last >= 0 {
		spare, p.spare = p.spare[last], p.spare[:last]
	}
	p.mu.Unlock()

	if spare != "" {
		return dirs, unix.Rename(string(spare), string(dirs))
	}
	for _, dir := range append([]string{string(dirs)}, dirs.all()...) {
		if err := os.Mkdir(dir, privateDir); err != nil {
			return "", err
		}
	}
	return dirs, nil
}

// release takes back a case's directories. With reuse, the caller vouches that
// no process still has them.
func (p *dirPool) release(dirs caseDirs, reuse bool) error {
	reuse = reuse && p.clean(dirs.work(), 0) && p.clean(dirs.home(), 0) && p.clean(dirs.tmp(), 0) && p.clean(string(dirs), 3)
	if !reuse {
		// A stray may be filling them. It is gone by close, which tries again.
		contested := proc.HasStrays()
		if err := fsutil.RemoveAll(string(dirs)); !contested {
			return err
		}
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spare = append(p.spare, dirs)
	return nil
}

// dirTimes tell whether a directory has changed. A program can put back the
// time of modification, as cp -a and tar do, but not that of the change.
type dirTimes struct{ modified, changed unix.Timespec }

// clockTick is more than a step of the clock that stamps files.
const clockTick = 20 * time.Millisecond

// clean is holds, without listing a directory that is as it was when last listed.
func (p *dirPool) clean(dir string, entries int) bool {
	var stat unix.Stat_t
	if unix.Lstat(dir, &stat) != nil || stat.Mode != unix.S_IFDIR|privateDir {
		return false
	}
	times, latest := dirTimes{stat.Mtim, stat.Ctim}, stat.Ctim
	if entries > 0 { // this one is renamed for each case, and is no case's to use
		times.changed, latest = unix.Timespec{}, stat.Mtim
	}
	p.mu.Lock()
	same := p.listed[stat.Ino] == times
	p.mu.Unlock()
	if same || !holds(dir, entries) {
		return same
	}
	// A change within the same tick, or the same second on some file systems, would not show.
	if latest.Nsec != 0 && time.Since(time.Unix(latest.Unix())) > clockTick {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.listed[stat.Ino] = times
	}
	return true
}

// holds reports whether dir is still a private directory, with so many entries.
func holds(dir string, entries int) bool {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&0o7777 != privateDir {
		return false
	}
	var buf [1024]byte // room for the wanted entries and one more of any length
	n, err := unix.ReadDirent(fd, buf[:])
	if err != nil {
		return false
	}
	_, found, _ := unix.ParseDirent(buf[:n], entries+1, nil)
	return found == entries
}

func (p *dirPool) keep(dirs caseDirs) { p.temp.Keep(string(dirs)) }

func (p *dirPool) close() error { return p.temp.Remove() }
