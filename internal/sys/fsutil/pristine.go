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

// A DirStamp records the state of a new directory, to tell later whether it was changed.
type DirStamp struct {
	stat unix.Stat_t
	// settled says that it was found pristine so long after it was made that any
	// further change must show in its ctime, which no program can put back.
	settled bool
}

// MakePrivateDir makes a private directory, whatever the umask.
func MakePrivateDir(path string) (made DirStamp, err error) {
	if err = unix.Mkdir(path, privateDir); err == nil {
		err = unix.Lstat(path, &made.stat)
	}
	if err == nil && made.stat.Mode != unix.S_IFDIR|privateDir {
		if err = unix.Chmod(path, privateDir); err == nil {
			err = unix.Lstat(path, &made.stat)
		}
	}
	if err != nil {
		return made, &fs.PathError{Op: "mkdir", Path: path, Err: err}
	}
	return made, nil
}

// Refresh records the directory's state again, after entries were added to it.
func (d *DirStamp) Refresh(path string) error { return unix.Lstat(path, &d.stat) }

// IsRecent reports whether the directory is young enough to pass for a new one.
func (d *DirStamp) IsRecent() bool { return time.Since(time.Unix(d.stat.Mtim.Unix())) < maxReuseAge }

// IsPristine reports whether the directory at path is as it was made, with the given number of
// entries and the wanted [DirAttributes]. One with entries is a case's top directory,
// whose ctime tells nothing because it is renamed for each case.
func (d *DirStamp) IsPristine(path string, entries int, wanted string) bool {
	var now unix.Stat_t
	was := &d.stat
	if unix.Lstat(path, &now) != nil || now.Ino != was.Ino || now.Mode != was.Mode ||
		now.Uid != was.Uid || now.Gid != was.Gid || now.Mtim != was.Mtim || entries == 0 && now.Ctim != was.Ctim {
		return false
	}
	// Listing a directory moves its atime to the present.
	present := time.Now()
	if now.Atim.Nano() < was.Atim.Nano() || now.Atim.Nano() > present.UnixNano() {
		return false
	}
	if d.settled {
		return true
	}
	fd, err := openDirPath(path)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(fd) }()
	if found, known := attributes(fd); !known || found != wanted || !hasEntries(fd, entries) {
		return false
	}
	// A change within the same tick, or the same second on some file systems, would not show.
	d.settled = entries == 0 && was.Ctim.Nsec != 0 && present.Sub(time.Unix(was.Ctim.Unix())) > clockTick
	return true
}

func openDirPath(path string) (int, error) {
	return unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
}

// DirAttributes describes a directory's inode flags and extended attributes, or is "" if they cannot be read.
func DirAttributes(path string) (text string) {
	if fd, err := openDirPath(path); err == nil {
		text, _ = attributes(fd)
		_ = unix.Close(fd)
	}
	return text
}

// IsPrivateDir reports whether dir is a directory of mode 0700 with the given number of entries.
func IsPrivateDir(dir string, entries int) bool {
	fd, err := openDirPath(dir)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(fd) }()
	var stat unix.Stat_t
	return unix.Fstat(fd, &stat) == nil && stat.Mode&0o7777 == privateDir && hasEntries(fd, entries)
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
