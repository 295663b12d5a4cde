package fsutil

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// MarkUnread sets a file's time of access back, for WasRead.
func MarkUnread(path string) error { return os.Chtimes(path, time.Unix(1, 0), time.Time{}) }

// WasRead reports whether a file has been read since MarkUnread. On a file system
// that keeps no times of access, it is always false.
func WasRead(path string) bool {
	var stat unix.Stat_t
	return unix.Stat(path, &stat) == nil && stat.Atim.Sec != 1
}
