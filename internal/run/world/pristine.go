package world

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// clockTick is more than a step of the clock that stamps files.
	clockTick = 20 * time.Millisecond
	// maxReuseAge keeps a reused directory's times as recent as those of a new one in a slow case.
	maxReuseAge = time.Second
)

// A newDir remembers how a directory was when it was made.
type newDir struct {
	stat unix.Stat_t
	// settled says that it was found pristine so long after it was made that any
	// further change must show in its ctime, which no program can put back.
	settled bool
}

// makeDir makes a private directory, whatever the umask.
func makeDir(path string) (made newDir, err error) {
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

func (d *newDir) isRecent() bool { return time.Since(time.Unix(d.stat.Mtim.Unix())) < maxReuseAge }

// isPristine reports whether the directory at path is as it was made, with so many
// entries and the wanted attributes. One with entries is a case's top directory,
// whose ctime tells nothing because it is renamed for each case.
func (d *newDir) isPristine(path string, entries int, wanted string) bool {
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
	fd, err := openDir(path)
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

func openDir(path string) (int, error) {
	return unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
}

// holds reports whether dir is still a private directory, with so many entries.
func holds(dir string, entries int) bool {
	fd, err := openDir(dir)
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
