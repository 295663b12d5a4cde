//go:build !linux

package fsutil

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// hasNoLinks returns false: only a walk can tell here.
func hasNoLinks(string) bool { return false }

// unlockDir gives a directory mode 0700, and does not follow a link.
func unlockDir(parent int, name string) error {
	return unix.Fchmodat(parent, name, 0o700, unix.AT_SYMLINK_NOFOLLOW)
}

// createUnnamed returns nil: only Linux has files without a name.
func createUnnamed(string, fs.FileMode) *os.File { return nil }

func linkUnnamed(*os.File, string) error { return errors.ErrUnsupported }
