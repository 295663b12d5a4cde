package fsutil

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

const (
	privateDir = 0o700
	// clockTick is more than a step of the clock that stamps files.
	clockTick = 20 * time.Millisecond
	// maxReuseAge keeps a reused directory's times as recent as those of a new one in a slow case.
	maxReuseAge = time.Second
)

// A DirModel describes the new directories of one place, to tell whether a used one can pass for new.
type DirModel struct {
	attributes string // inode flags and extended attributes
	// FineTimes says that every change after a stat moves the ctime, as since Linux 6.13.
	// Otherwise one within the same tick of the clock does not show.
	FineTimes bool
}

// NewDirModel examines a directory that [MakePrivateDir] has just made.
func NewDirModel(path string) (m DirModel) {
	fd, err := openDir(unix.AT_FDCWD, path)
	if err != nil {
		return m
	}
	defer unix.Close(fd)
	var known bool
	m.attributes, known = attributes(fd)
	var stamps [3]unix.Stat_t // the first may be a coarse one
	for i := range stamps {
		known = known && unix.Fchmod(fd, privateDir) == nil && unix.Fstat(fd, &stamps[i]) == nil
	}
	step := time.Duration(stamps[2].Ctim.Nano() - stamps[1].Ctim.Nano())
	m.FineTimes = known && step > 0 && step < time.Millisecond/2 // no coarse clock ticks that often
	return m
}

// A DirStamp records the state of a new directory, to tell later whether it was changed.
type DirStamp struct {
	stat unix.Stat_t
	made time.Time
	// settled says that it was found pristine so long after it was stamped that any
	// further change must show in its ctime, which no program can put back.
	settled bool
}

// MakePrivateDir makes a private directory, whatever the umask.
func MakePrivateDir(path string) (d DirStamp, err error) {
	if d.made, err = time.Now(), unix.Mkdir(path, privateDir); err == nil {
		err = d.Refresh(path)
	}
	if err == nil && d.stat.Mode != unix.S_IFDIR|privateDir {
		if err = unix.Chmod(path, privateDir); err == nil {
			err = d.Refresh(path)
		}
	}
	if err != nil {
		return d, &fs.PathError{Op: "mkdir", Path: path, Err: err}
	}
	return d, nil
}

// Refresh records the directory's state again, after the caller has changed it.
func (d *DirStamp) Refresh(path string) error {
	d.settled = false
	return unix.Lstat(path, &d.stat)
}

// IsRecent reports whether the directory is young enough to pass for a new one.
func (d *DirStamp) IsRecent() bool { return time.Since(d.made) < maxReuseAge }

// same returns the status of path, and whether it is still d's directory with its owner and mode.
func (d *DirStamp) same(path string) (now unix.Stat_t, ok bool) {
	was := &d.stat
	ok = unix.Lstat(path, &now) == nil && now.Dev == was.Dev && now.Ino == was.Ino && now.Mode == was.Mode &&
		now.Uid == was.Uid && now.Gid == was.Gid
	return now, ok
}

// IsPristine reports whether the directory at path is as it was stamped, with the given number of entries.
func (d *DirStamp) IsPristine(path string, entries int, m DirModel) bool {
	now, ok := d.same(path)
	was, present := &d.stat, time.Now()
	if !ok || now.Mtim != was.Mtim || now.Ctim != was.Ctim ||
		now.Atim.Nano() < was.Atim.Nano() || now.Atim.Nano() > present.UnixNano() { // a listing moves it to the present
		return false
	}
	if d.settled || m.FineTimes {
		return true
	}
	if !m.fits(path, entries) {
		return false
	}
	// Some file systems stamp whole seconds.
	d.settled = was.Ctim.Nsec != 0 && present.Sub(time.Unix(was.Ctim.Unix())) > clockTick
	return true
}

// Empty removes what an empty directory has gained, and reports whether it can then pass for new.
// That is much cheaper than removing the directory and making another.
func (d *DirStamp) Empty(path string, m DirModel) bool {
	size := d.stat.Size
	if _, ok := d.same(path); !ok {
		return false
	}
	return empty(unix.AT_FDCWD, path, path) == nil && m.fits(path, 0) && unix.Utimes(path, nil) == nil &&
		d.Refresh(path) == nil && d.stat.Size == size
}

// fits reports whether a directory has the model's attributes, and the given number of entries.
func (m DirModel) fits(path string, entries int) bool {
	fd, err := openDir(unix.AT_FDCWD, path)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	found, known := attributes(fd)
	return known && found == m.attributes && hasEntries(fd, entries)
}

func hasEntries(fd, entries int) bool {
	var buf [1024]byte // room for the wanted entries and one more of any length
	n, err := unix.ReadDirent(fd, buf[:])
	if err != nil {
		return false
	}
	_, found, _ := unix.ParseDirent(buf[:n], entries+1, nil)
	return found == entries
}
